"""Holds an output folder to its manifest, and the manifest to the sources: missing, unlisted and stale artifacts."""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from msgspec.structs import replace

from ...compiler.option_table import FurtherFiles
from ...compiler.options import DEFAULT_OPTIONS, as_stored
from ...compiler.presets import with_preset
from ...formats.findings import Finding, Severity, error, warning
from ...formats.manifest import Entry, glb_beside, relative
from ...formats.names import composed, on_disk
from ...formats.results import AssetResult
from ..builds.build import not_converted
from ..builds.stale import Freshness
from ..files.discovery import FoundFile, discover, is_inside
from ..files.glb_places import Inputs
from ..files.line_ends import hint_for
from ..files.ownership import is_built_glb
from ..project.config import Config
from .targets import Output, shown_path

_RECOMPILE = "Run `rigc compile` again."


class OutputCheck:
    """`assets` gives the folder's results, and leaves in `findings` those about the folder as a whole.

    A source that the build refused has no artifact to be wrong, so it is a warning, unless the run stands for the
    whole `project`. `source_root` is where the sources are now, if they have moved.
    """

    def __init__(
        self, output: Output, config: Config, flags: Mapping[str, Any], *, project: bool, source_root: str | None
    ) -> None:
        self.output = output
        self.config = config
        self.flags = flags
        self.project = project
        self.source_root = source_root and os.path.realpath(source_root)
        self.freshness = Freshness(output.path)
        self.is_configured = config.output is not None and os.path.realpath(config.output) == self.freshness.output
        # A file that names no output speaks for whichever folder of its project the builds are told to use.
        project_folder = os.path.realpath(config.path.parent) if config.path and not config.output else None
        self.takes_options = self.is_configured or bool(
            project_folder and is_inside(self.freshness.output, project_folder)
        )
        self.findings: list[Finding] = [output.problem] if output.problem else []
        self._present = cache(self._is_present)
        self._shown = cache(shown_path)

    def assets(self, results: Sequence[AssetResult]) -> list[AssetResult]:
        """`results` are those of reading `output.files`."""
        if self.output.problem:
            return list(results)
        by_name = {result.artifact: result for result in results}
        entries = self.output.entries
        sources = [(os.path.join(self._root(e), e.source), e.content.size) for e in entries if e.content]
        self.freshness.hashes.prefetch(sources)
        assets = [asset for entry in entries if (asset := self._listed(entry, by_name.pop(entry.artifact, None)))]
        for name, result in by_name.items():
            if str(name).startswith(tuple(self.output.searched)):
                hint = "Delete it, or compile its source into this folder."
                finding = error("OUTPUT_UNLISTED", "", "the manifest does not list this artifact", hint)
                result = replace(result, findings=(*result.findings, finding))
            assets.append(result)
        for source in self._uncompiled():
            finding = error("OUTPUT_MISSING", "", f"this source was not compiled into {self.output.path}", _RECOMPILE)
            assets.append(AssetResult(source.name, None, "failed", (finding,), path=self._shown_source(*source[:2])))
        return sorted(assets, key=lambda asset: asset.source or asset.artifact or "")

    def _listed(self, entry: Entry, result: AssetResult | None) -> AssetResult | None:
        root = self._root(entry)
        findings = [*self._staleness(entry, root)]
        if entry.artifact is None and not (self.project or findings):
            codes = ", ".join(dict.fromkeys(f.code for f in entry.findings if f.severity is Severity.ERROR))
            message = f"{entry.source} has no artifact, because the build refused it ({codes})"
            hint = "`rigc validate` on a source gives the details."
            self.findings.append(warning("OUTPUT_SOURCE_REFUSED", "", message, hint, name=entry.source))
            return None
        if not findings:  # What the build said about a source that has since changed is no longer known to hold.
            findings += entry.findings
        if result is None and entry.artifact:
            findings.append(missing_artifact(entry))
        elif result and result.content_id not in (None, entry.content_id):
            findings.append(error("OUTPUT_STALE", "", "the artifact is not the one that the build wrote", _RECOMPILE))
        findings += self._glb_faults(entry)
        result = result or AssetResult(entry.source, entry.artifact, "failed", rescued_by=entry.rescued_by)
        # A reviewer acts on the source, unless it is the artifact's own file that is at fault.
        damaged = result.path is not None and result.census is None
        known = self._present(root) or self.is_configured
        path = self._shown_source(root, entry.source) if known and not damaged else result.path
        source_sha256 = entry.content.sha256 if entry.content else None
        return replace(result, findings=(*result.findings, *findings), path=path, source_sha256=source_sha256)

    def _glb_faults(self, entry: Entry) -> Iterator[Finding]:
        if entry.artifact is None:
            return
        name = glb_beside(entry.artifact)
        path = on_disk(os.path.join(self.freshness.output, name))
        if not self.freshness.has_glb(entry):
            if os.path.lexists(path):
                yield error("OUTPUT_STALE", "", f"the GLB {name} is not the one that the build wrote", _RECOMPILE)
            else:
                yield error("OUTPUT_MISSING", "", f"the GLB {name} is missing", _RECOMPILE)
        elif not entry.glb and is_built_glb(path) and path not in Inputs([entry.source_path(self.output.path)]):
            hint = "Delete it, or compile with --glb."
            yield error("OUTPUT_UNLISTED", "", f"the manifest does not list the GLB {name}", hint)

    def _staleness(self, entry: Entry, root: str) -> Iterator[Finding]:
        path = os.path.join(root, entry.source)
        if entry.content and self._present(root) and (change := self.freshness.source_change(entry, root)):
            message = change if change.endswith("missing") else f"{change} since the build"
            yield error("OUTPUT_STALE", "", message, hint_for(change, _RECOMPILE))
        elif self.is_configured and not entry.named and self.config.excludes(entry.source, path):
            yield error("OUTPUT_STALE", "", f"{self.config.path} now excludes the source", _RECOMPILE)
        # What the build had from a flag alone is no concern of the file's.
        in_file = {name: DEFAULT_OPTIONS[name] for name in entry.configured if name in DEFAULT_OPTIONS}
        settings = self.config.settings_for(entry.source, path)
        asked = in_file | settings.asked(self.flags) if self.takes_options else with_preset(self.flags)
        if "keep_nodes" in asked:
            asked["keep_nodes"] = settings.kept_nodes({**entry.options, **asked})
        built = {name: entry.options.get(name, DEFAULT_OPTIONS[name]) for name in asked}
        if differing := [name for name in asked if as_stored(asked[name]) != as_stored(built[name])]:
            was, now = (", ".join(f"{name} = {_toml(side[name])}" for name in differing) for side in (built, asked))
            hint = "Run `rigc compile` again, or give `rigc validate` the flags that the build had."
            yield error("OUTPUT_STALE", "", f"it was compiled with {was}, not {now}", hint, name="options")
        elif self.takes_options and not self.source_root and (change := self._other_files(entry, path)):
            yield error("OUTPUT_STALE", "", change, _RECOMPILE, name="options")

    def _other_files(self, entry: Entry, path: str) -> str | None:
        """How the further files that rigc.toml names differ from those of the build, in words."""
        given = self.config.settings_for(entry.source, path).files
        for name in FurtherFiles._fields:
            built = [model.path for model in getattr(entry, name)]
            if name in entry.configured or (name in given and not built):
                asked = [relative(self.freshness.output, file) for file in given.get(name, ())]
                if [*map(composed, asked)] != [*map(composed, built)]:
                    was, now = ([shown_path(self.freshness.resolve(file)) for file in side] for side in (built, asked))
                    return f"it was compiled with {name} = {_toml(was)}, not {_toml(now)}"
        return None

    def _uncompiled(self) -> list[FoundFile]:
        if not self.output.searched:
            return []
        roots = {self._root(entry) for entry in self.output.entries if not entry.named}
        if self.is_configured and not self.source_root:
            roots.update(os.path.realpath(path) for path in self.config.sources)
        listed = {(self._root(entry), composed(entry.source)) for entry in self.output.entries}
        found = discover(
            sorted(filter(self._present, roots)),
            skip=[self.output.path],
            excluded=lambda source: self.config.excludes(source.name, source.location),
        )
        if self.project:
            self.findings += not_converted(found.unconverted)
        wanted = tuple(map(composed, self.output.searched))
        named = ((source, composed(source.name)) for source in found.sources)
        return [source for source, name in named if name.startswith(wanted) and (source.root, name) not in listed]

    def _root(self, entry: Entry) -> str:
        return self.source_root or self.freshness.resolve(entry.root)

    def _shown_source(self, root: str, name: str) -> str:
        return on_disk(os.path.normpath(os.path.join(self._shown(root), name)))

    def _is_present(self, root: str) -> bool:
        """An output folder is often shipped without its sources, which is no fault of its artifacts."""
        if os.path.exists(root):
            return True
        message = f"the sources of {self.output.path} are not at {shown_path(root)}, so staleness was not checked"
        hint = "If they have moved, name their folder with --source."
        make = error if self.project else warning
        self.findings.append(make("OUTPUT_SOURCES_ABSENT", "", message, hint, name=self.output.path))
        return False


def missing_artifact(entry: Entry) -> Finding:
    return error("OUTPUT_MISSING", "", f"the artifact {entry.artifact} is missing", _RECOMPILE)


def _toml(value: object) -> str:
    return json.dumps("none" if value is None else value, ensure_ascii=False)
