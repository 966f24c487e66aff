"""The root of the exception family. The command line maps each kind to an exit status."""


class RigcError(Exception):
    """Something is wrong with a user's data. Exit status 1."""


class OptionError(RigcError, ValueError):
    """An option or argument has a value that cannot be used. Exit status 2."""


class SetupError(RigcError):
    """The machine lacks something, such as a graphics adapter or an optional package. Exit status 2."""


class CodedError(RigcError):
    """An error that can become a finding: `code` is a finding code."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


class ArtifactError(CodedError):
    """The bytes are not a valid artifact. `code` is a finding code."""
