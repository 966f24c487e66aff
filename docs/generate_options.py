"""Writes the options and presets into the schemas and docs/options.md. Run `python -m docs.generate_options`."""

import json
import re
from pathlib import Path

from rigc.compiler.option_kinds import NONE
from rigc.compiler.option_table import FILE_OPTIONS, OPTIONS
from rigc.compiler.options import DEFAULT_OPTIONS
from rigc.compiler.presets import PRESET, PRESETS

ROOT = Path(__file__).parent.parent
FLAGS = {option.name: option.flag for option in OPTIONS}

# The options that each page explains.
TOPICS = {
    "[Sources](sources.md)": "scene unit_scale collision",
    "[Repairs](fit.md)": "fit profile max_repair_error",
    "[Compression](tolerance.md)": "tolerance",
    "[Textures](textures.md)": "textures texture_quality max_texture external_images",
    "[Pruning](pruning.md)": "prune merge_draws prune_nodes keep_nodes",
    "[Fewer triangles](simplify.md)": "simplify max_triangles lods",
    "[Clips](clips.md)": "clips only_clips cut_clips rename_clips keep_clips drop_clips in_place in_place_turn",
    "[Retargeting](retargeting.md)": "add_clips joint_map",
    "[Standard glTF](glb.md)": "glb",
}

HEAD = """\
# Presets and options

<!-- Written by `python -m docs.generate_options`. -->

An option shapes an artifact. Each is a flag of `rigc compile`, a key under `[options]` in [rigc.toml](config.md), and,
but for `clips` and `add_clips`, a field of [`CompileOptions`](api.md#compileoptions). Without any, an artifact has its
source's exact values.

## Presets

```sh
rigc compile examples -o out --preset web
rigc compile examples -o out --preset web --tolerance 0.2mm --no-prune
```

| Preset | For | Options |
|---|---|---|
{presets}

A preset is only a name for its options. In rigc.toml it is `preset = "web"` under `[options]` or in an override, and in
Python `CompileOptions.from_preset("web")`.

- Flags win over keys, and both win over a preset, wherever that was named. `--preset none` lifts the one of rigc.toml.
- Manifests, jobs and cache keys have the options and not the name, so typing them out gives the same files.
- A released preset keeps its options in every later release.

The [levels](simplify.md#levels) of `mobile` are for a model whose diagonal spans at most 500, 200 and 50 pixels. At the
last, hair may tint a few pixels of a helmet; `--lods 0.2%,0.5%` leaves it out. In three.js only
[`RigLoader`](web.md#levels-of-detail) uses levels, and either loader needs a `KTX2Loader` for the images.

## Values

A *distance* is text with a unit: `m`, `cm`, `mm`, `um`, or `%` of the [model's size](terms.md#words). `--no-fit` and
the like undo a switch. The value `none` undoes a distance, a count, a list or `glb`.
"""


def _properties(place: str) -> str:
    schemas = {option.name: getattr(option.kind, place) | {"description": option.help} for option in OPTIONS}
    if place == "in_config":  # A job has these files among its inputs, and a preset's options in its place.
        schemas |= {row.name: {"$ref": "#/$defs/paths", "description": row.help} for row in FILE_OPTIONS}
        schemas[PRESET] = {"enum": [*PRESETS, NONE], "description": "A named set of options. Others win over it."}
    return ",\n".join(f'        "{name}": {json.dumps(schema)}' for name, schema in schemas.items())


def _schema(path: Path, place: str) -> str:
    text = path.read_text(encoding="utf-8")
    found = re.search(r'(\n    "options": \{\n.*?"properties": \{\n).*?(\n      \})', text, re.DOTALL)
    return text[: found.end(1)] + _properties(place) + text[found.start(2) :]


def _as_flags(options) -> str:
    values = {name: ",".join(value) if isinstance(value, tuple) else value for name, value in options.items()}
    return " ".join(FLAGS[name] if value is True else f"{FLAGS[name]} {value}" for name, value in values.items())


def _row(option) -> str:
    value = "FILE" if option in FILE_OPTIONS else "|".join(option.kind.choices) or option.kind.metavar
    usage = f"{option.flag} {value}".strip().replace("|", "\\|")
    default = DEFAULT_OPTIONS.get(option.name) or ""
    return f"| `{usage}` | `{option.name} = {option.example}` | {default} | {option.help} |\n"


def _manual() -> str:
    presets = (f"| `{name}` | {each.purpose} | `{_as_flags(each.options)}` |" for name, each in PRESETS.items())
    text = HEAD.format(presets="\n".join(presets))
    rows = {option.name: _row(option) for option in (*OPTIONS, *FILE_OPTIONS)}
    for topic, names in TOPICS.items():
        text += f"\n## {topic}\n\n| Flag | In rigc.toml | Default | Effect |\n|---|---|---|---|\n"
        text += "".join(rows.pop(name) for name in names.split())
    if rows:
        raise SystemExit(f"give {', '.join(rows)} a place in TOPICS")
    return text


def pages() -> dict[Path, str]:
    """Each file as it should be."""
    config, job = ROOT / "schemas/config.json", ROOT / "schemas/job.json"
    return {config: _schema(config, "in_config"), job: _schema(job, "in_job"), ROOT / "docs/options.md": _manual()}


if __name__ == "__main__":
    for path, page in pages().items():
        path.write_bytes(page.encode())
