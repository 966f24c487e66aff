"""Fails unless two output folders have the same content ids and finding codes. usage: compare_builds.py ONE OTHER"""

import sys

from rigc.formats.manifest import read_manifest


def results(output: str) -> dict[str, tuple[str | None, list[str]]]:
    entries = read_manifest(output).assets
    return {entry.source: (entry.content_id, [finding.code for finding in entry.findings]) for entry in entries}


one, other = map(results, sys.argv[1:])
differing = [name for name in sorted(one | other) if one.get(name) != other.get(name)]
for name in differing:
    print(f"{name}: {one.get(name)} against {other.get(name)}", file=sys.stderr)
compiled = sum(content_id is not None for content_id, _ in one.values())
if differing or not compiled:
    sys.exit(f"{len(differing)} of {len(one)} models differ, and {compiled} were compiled")
print(f"{compiled} content ids are equal, and {len(one) - compiled} refusals")
