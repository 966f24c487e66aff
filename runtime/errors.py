"""What playing an artifact can raise."""

from ..formats.errors import OptionError, RigcError


class PoseError(RigcError):
    """An instant that the artifact's profile cannot draw. `code` is a finding code."""

    def __init__(self, code: str, message: str, node: int, joint: str | None, clip: int | None, seconds: float) -> None:
        super().__init__(code, message, node, joint, clip, seconds)
        self.code = code
        self.message = message
        self.node = node  # The joint's node id.
        self.joint = joint  # Its name, if it has one.
        self.clip = clip  # None for the rest pose or a blend.
        self.seconds = seconds

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


class SelectionError(OptionError, IndexError):
    """No clip, node, skin or draw answers to an index or a name, or several share the name."""


class RestPoseWarning(UserWarning):
    """Clips will play on a rig, but wrongly. `joints` names those that rest another way than in the clips' file."""

    def __init__(self, message: str, joints: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.joints = joints


class RigMismatchError(RigcError):
    """Clips cannot play on a rig. `joints` names those that have no single partner."""

    def __init__(self, message: str, joints: tuple[str, ...]) -> None:
        super().__init__(message, joints)
        self.message = message
        self.joints = joints

    def __str__(self) -> str:
        return self.message
