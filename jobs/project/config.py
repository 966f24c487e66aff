"""rigc.toml: where it is, and what it says about each source. Imports nothing heavy."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ...compiler.option_kinds import NONE
from ...compiler.option_table import FILE_OPTIONS, OPTIONS, FurtherFiles
from ...compiler.options import DEFAULT_OPTIONS, CompileOptions
from ...compiler.presets import PRESET, with_preset
from ...formats.errors import OptionError
from ...formats.units import Distance, parse_distance
from ...reports.budgets import MEASURES
from ...reports.output.sizes import parse_size
from .globs import Globs, Names, SourceFolders

if TYPE_CHECKING:
    from ...schemas import Passed

CONFIG_NAME = "rigc.toml"
DEFAULT_SKELETON_TOLERANCE = "0.1mm"

Table = Mapping[str, Any]


class ModelRules(NamedTuple):
    """The rules that a census cannot answer, for which the artifact must be read."""

    required_clips: tuple[str, ...] = ()
    required_joints: tuple[str, ...] = ()
    skeleton: Path | None = None
    skeleton_tolerance: float = 0.0  # Metres.
    relative_error: float | None = None  # The budget for measured error, as a fraction of the model's size.


class Settings(NamedTuple):
    """What the file says about one source, with its overrides applied."""

    options: Table  # Fields of CompileOptions, and PRESET.
    limits: dict[str, float]
    severity: Mapping[str, str]
    model_rules: ModelRules | None
    files: Mapping[str, tuple[str, ...]]  # Fields of FurtherFiles.
    lifted: frozenset[str]  # The options that are set to NONE, which takes them out of a preset too.

    def asked(self, flags: Table) -> dict[str, Any]:
        """Fields of CompileOptions: flags over keys, and both over the preset that either names."""
        asked = with_preset({**self.options, **flags})
        return {name: value for name, value in asked.items() if name in flags or name not in self.lifted}

    def kept_nodes(self, options: Table) -> tuple[str, ...]:
        """Where nodes might go, required joints join --keep-nodes, and so reach the job and its cache key."""
        named = CompileOptions(keep_nodes=options.get("keep_nodes", ())).keep_nodes
        if not self.model_rules or not (options.get("prune_nodes") or options.get("merge_draws")):
            return named
        return (*named, *(name for name in self.model_rules.required_joints if name not in named))


class ChosenOptions(NamedTuple):
    options: CompileOptions
    configured: tuple[str, ...]  # The fields that have left their defaults because of the file.


class ChosenFiles(NamedTuple):
    further: FurtherFiles
    configured: tuple[str, ...]


class Config:
    """A checked rigc.toml; `Config()` is the lack of one. Its paths lead from the working folder."""

    def __init__(self, document: Table | None = None, path: Path | None = None, passed: "Passed | None" = None) -> None:
        self._document = document = document or {}
        self.path = path
        self.passed = passed  # For the other documents of the project.
        sources = {source: _locate(path, source) for source in _listed(document.get("sources", []))}
        self.sources = tuple(sources.values())
        self.output = self._optional_path("output")
        self.asset_root = self._optional_path("asset_root")
        self.cache = self._optional_path("cache")
        self.baseline = self._optional_path("baseline")
        self.warnings_as_errors: bool = document.get("warnings_as_errors", False)
        self.folder_limits = _limits(document.get("folder_budget", {}))
        self.severity: Mapping[str, str] = document.get("severity", {})
        self.names = SourceFolders(sources).names
        self._excluded = Globs(_listed(document.get("exclude", [])))
        self._overrides: list[Table] = document.get("override", [])
        self.override_globs = [Globs(_listed(override["match"])) for override in self._overrides]
        self._settings: dict[tuple[int, ...], Settings] = {}
        self._options: dict[object, ChosenOptions] = {}

    def excludes(self, source: str, path: str | None = None) -> bool:
        """Whether a search leaves a file out. Here and below, the arguments are those of `SourceFolders.names`."""
        if not self._excluded.globs:
            return False
        names = self.names(source, path)
        searched = Names(*(name.removesuffix(source) for name in names))
        # Whoever names an excluded folder wants it after all.
        return self._excluded.match(Names(source) if searched.inner and self._excluded.match(searched) else names)

    def overrides_for(self, source: str, path: str | None = None) -> tuple[int, ...]:
        if not self.override_globs:
            return ()
        names = self.names(source, path)
        return tuple(index for index, globs in enumerate(self.override_globs) if globs.match(names))

    def settings_for(self, source: str, path: str | None = None) -> Settings:
        return self._merged(self.overrides_for(source, path))

    def options_for(self, source: str, flags: Table, path: str | None = None) -> ChosenOptions:
        """`flags` holds the fields that were typed, which win. Equal results are shared."""
        matches = self.overrides_for(source, path)
        key = (matches, *flags.items())
        if key not in self._options:
            settings = self._merged(matches)
            chosen = settings.asked(flags)
            given = settings.options if PRESET in flags else chosen
            changed = (name for name in chosen if name in given and chosen[name] != DEFAULT_OPTIONS[name])
            configured = sorted(name for name in changed if name not in flags)
            chosen["keep_nodes"] = settings.kept_nodes(chosen)
            self._options[key] = ChosenOptions(CompileOptions(**chosen), tuple(configured))
        return self._options[key]

    def files_for(self, source: str, typed: Mapping[str, tuple[str, ...]], path: str | None = None) -> ChosenFiles:
        """`typed` holds the fields that flags gave, which win."""
        given = self.settings_for(source, path).files
        configured = tuple(name for name in given if given[name] and name not in typed)
        return ChosenFiles(FurtherFiles(**{**given, **typed}), configured)

    def further_files(self) -> list[str]:
        """Those that any table names."""
        tables = [layer.get("options", {}) for layer in (self._document, *self._overrides)]
        return [path for table in tables for paths in self._files(table).values() for path in paths]

    def check(self) -> None:
        """Raise OptionError for what the schema cannot see, whether or not a source matches the table."""
        for matches in [(), *((index,) for index in range(len(self._overrides)))]:
            place = f"override[{matches[0]}]." if matches else ""
            try:
                settings = self._merged(matches)
                CompileOptions(**settings.asked({}))
            except OptionError as error:
                raise OptionError(f"{place.removesuffix('.') or 'options'}: {error}") from error
            _check_codes(settings.severity, place)

    def _merged(self, matches: tuple[int, ...]) -> Settings:
        if matches not in self._settings:
            layers = [self._document, *(self._overrides[index] for index in matches)]
            options, budget, severity = (
                {key: value for layer in layers for key, value in layer.get(table, {}).items()}
                for table in ("options", "budget", "severity")
            )
            rules = self._model_rules({key: value for layer in layers for key, value in layer.items()}, budget)
            self._settings[matches] = Settings(
                _options(options), _limits(budget), severity, rules, self._files(options), _lifted(options)
            )
        return self._settings[matches]

    def _files(self, options: Table) -> dict[str, tuple[str, ...]]:
        written = {row.name: options[row.name] for row in FILE_OPTIONS if row.name in options}
        return {
            name: () if value == NONE else tuple(os.fspath(_locate(self.path, path)) for path in _listed(value))
            for name, value in written.items()
        }

    def _model_rules(self, table: Table, budget: Table) -> ModelRules | None:
        error = _distance(budget.get("measured_error", NONE))
        rules = ModelRules(
            tuple(budget.get("required_clips", ())),
            tuple(budget.get("required_joints", ())),
            relative_error=error.value if error and error.relative else None,
        )
        if table.get("skeleton", NONE) != NONE:
            tolerance = _distance(table.get("skeleton_tolerance", DEFAULT_SKELETON_TOLERANCE))
            metres = tolerance.value if tolerance else float("inf")
            rules = rules._replace(skeleton=_locate(self.path, table["skeleton"]), skeleton_tolerance=metres)
        return None if rules == ModelRules() else rules

    def _optional_path(self, key: str) -> Path | None:
        return _locate(self.path, self._document[key]) if key in self._document else None


def _locate(config: Path | None, written: str) -> Path:
    folder = config.parent if config else Path()
    return folder / os.path.expanduser(written.replace("\\", "/"))


def find_config() -> Path | None:
    """The nearest rigc.toml in the working folder or above it, as a path from the working folder."""
    for depth in range(len(Path.cwd().parts)):
        if (path := Path(*[".."] * depth, CONFIG_NAME)).is_file():
            return path
    return None


def load_config(path: Path | None = None, output: str | None = None) -> Config:
    """Read the given file, else the nearest one; without any, the defaults. Raises OptionError.

    A file that passed its schema before the last build into `output`, or into its own, is not held to it again.
    """
    path = path or find_config()
    if path is None:
        return Config()
    from ...schemas import DocumentError, check_document, read_document
    from .passed import read_passed

    try:
        document = read_document(path)
        own = document.get("output") if isinstance(document, dict) else None
        passed = read_passed(output or (_locate(path, own) if isinstance(own, str) and own.isprintable() else None))
        check_document(document, "config", str(path), passed)
        config = Config(document, path, passed)
        config.check()
    except DocumentError as error:
        raise OptionError(str(error)) from error
    except OptionError as error:
        raise OptionError(f"{path}: {error}") from error
    return config


def _listed(value: str | list[str]) -> list[str]:
    return [value] if isinstance(value, str) else value


def _distance(text: str) -> Distance | None:
    return None if text == NONE else parse_distance(text)


def _lifted(table: Table) -> frozenset[str]:
    return frozenset(option.name for option in OPTIONS if option.kind.liftable and table.get(option.name) == NONE)


def _options(table: Table) -> Table:
    named = table.keys() - _lifted(table)
    options = {option.name: option.kind.from_config(table[option.name]) for option in OPTIONS if option.name in named}
    return options if table.get(PRESET, NONE) == NONE else options | {PRESET: table[PRESET]}


def _limits(budget: Table) -> dict[str, float]:
    limits = {}
    for key, value in budget.items():
        if key not in MEASURES or value == NONE:
            continue
        if key != "measured_error":
            limits[key] = parse_size(value) if isinstance(value, str) else value
        elif not (distance := parse_distance(value)).relative:
            limits[key] = distance.value
    return limits


def _check_codes(severity: Table, place: str) -> None:
    if not severity:
        return
    from ...formats.codes import catalogue
    from ...schemas import suggestion

    for code in severity:
        if code not in catalogue():
            raise OptionError(f"{place}severity: unknown code {code!r}{suggestion(code, catalogue())}")
