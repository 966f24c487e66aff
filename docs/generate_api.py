"""Writes docs/api.md from the signatures and docstrings of `rigc.__all__`. Run `python -m docs.generate_api`."""

import ast
import builtins
import inspect
from itertools import takewhile
from pathlib import Path

import rigc
from rigc.compiler.option_table import OPTIONS

PAGE = Path(__file__).parent / "api.md"
LINE_LENGTH = 100
HELP = {option.name: option.help for option in OPTIONS}

# A name goes under the first topic that has the start of its module.
TOPICS = {
    "[Compiling](options.md)": ("compiler", "formats.findings", "formats.census", "formats.manifest"),
    "[Reading](format.md) and [exporting](export.md)": ("formats.model", "formats.reader", "runtime.export"),
    "Errors": ("formats.errors", "runtime.errors"),
    "[Scenes](scenes.md)": ("runtime.scene", "jobs.worlds"),
    "[Playing](playing.md)": ("runtime",),
    "[Rendering](rendering.md)": ("verifier",),
}

HEAD = """\
# Python API

<!-- Written by `python -m docs.generate_api`. -->

Every public name of the package `rigc`. Each keeps working in later releases, and all other modules are internal.
`Floats` and `Ints` are numpy arrays. Lengths are in metres and times in seconds.

"""


def _definition(value):
    """The syntax tree, which has annotations as they were written, and the lines that it came from."""
    source = inspect.getsource(value)
    return ast.parse(source).body[0], source.splitlines()


def _docstring(name, node) -> str:
    text = ast.get_docstring(node)
    if not text:
        raise SystemExit(f"{name} is public, and needs a docstring")
    return text


def _type(annotation) -> str:
    """Without the quotes of a forward reference."""
    quoted = isinstance(annotation, ast.Constant) and isinstance(annotation.value, str)
    return annotation.value if quoted else ast.unparse(annotation)


def _typed(name, annotation, default) -> str:
    return f"{name}: {_type(annotation)}" + (f" = {ast.unparse(default)}" if default else "")


def _signature(name, node) -> str:
    given = node.args
    defaults = [None] * (len(given.args) - len(given.defaults)) + given.defaults
    pairs = [*zip(given.args, defaults, strict=True), *zip(given.kwonlyargs, given.kw_defaults, strict=True)]
    listed = [_typed(each.arg, each.annotation, default) for each, default in pairs if each.annotation]  # Not `self`.
    if given.kwonlyargs:
        listed.insert(-len(given.kwonlyargs), "*")
    if given.kwarg:
        listed.append(f"**{given.kwarg.arg}")
    result = "" if node.name == "__init__" else f" -> {_type(node.returns)}"
    if len(line := f"{name}({', '.join(listed)}){result}") <= LINE_LENGTH:
        return line
    return f"{name}(\n" + "".join(f"    {each},\n" for each in listed) + f"){result}"


def _row(*cells: str) -> str:
    return "| `{}` | {} |".format(*(" ".join(cell.split()).replace("|", "\\|") for cell in cells))


def _field(owner, node, lines) -> str:
    """Its note is the comment beside it or above it, or an option's help."""
    above = takewhile(lambda line: line.lstrip().startswith("#"), reversed(lines[: node.lineno - 1]))
    note = lines[node.end_lineno - 1].partition("  # ")[2] or " ".join(line.lstrip("# ") for line in [*above][::-1])
    if isinstance(node, ast.Assign):
        return _row(ast.unparse(node), note)
    name, default = node.target.id, node.value
    if isinstance(default, ast.Call):  # dataclasses.field
        default = next((each.value for each in default.keywords if each.arg == "default"), None)
    return _row(_typed(name, node.annotation, default), HELP[name] if owner == "CompileOptions" else note)


def _members(name, kind):
    """Table rows for the fields and properties, and a paragraph for each method."""
    rows, methods = [], []
    for base in (each for each in reversed(kind.__mro__) if each.__module__.startswith("rigc.")):
        tree, lines = _definition(base)
        for node in tree.body:
            if isinstance(node, ast.AnnAssign | ast.Assign) and not ast.unparse(node).startswith("_"):
                rows.append(_field(name, node, lines))
            if not isinstance(node, ast.FunctionDef):
                continue
            decorators = " ".join(map(ast.unparse, node.decorator_list))
            if node.name == "__init__" and not issubclass(kind, BaseException):
                methods.append(f"```python\n{_signature(name, node)}\n```\n\n{ast.get_docstring(node) or ''}".strip())
            if node.name.startswith("_") or "overload" in decorators or "setter" in decorators:
                continue
            text = _docstring(f"{name}.{node.name}", node)
            if "property" in decorators:
                rows.append(_row(_typed(node.name, node.returns, None), text))
            else:
                methods.append(f"```python\n{_signature(f'{name}.{node.name}', node)}\n```\n\n{text}")
    return rows, methods


def _entry(name: str) -> str:
    value = getattr(rigc, name)
    node, _ = _definition(value)
    parts = [f"### {name}", _docstring(name, node)]
    if not inspect.isclass(value):
        parts.insert(1, f"```python\n{_signature(name, node)}\n```")
        return "\n\n".join(parts)
    if issubclass(value, BaseException):
        known = {*rigc.__all__, *dir(builtins)} - {name, "Exception", "BaseException", "object"}
        bases = [f"`{base.__name__}`" for base in value.__mro__ if base.__name__ in known]
        parts[1] += f"\nIt is also caught as {', '.join(bases)}." if bases else ""
    rows, methods = _members(name, value)
    table = ["\n".join(["| Member | Note |", "|---|---|", *rows])] if rows else []
    return "\n\n".join([*parts, *table, *methods])


def page() -> str:
    grouped = {topic: [] for topic in TOPICS}
    for name in rigc.__all__:
        module = getattr(rigc, name).__module__.removeprefix("rigc.")
        grouped[next(topic for topic, starts in TOPICS.items() if module.startswith(starts))].append(name)
    text = HEAD + "| Topic | Names |\n|---|---|\n"
    for topic, names in grouped.items():
        text += f"| {topic} | {', '.join(f'[`{name}`](#{name.lower()})' for name in names)} |\n"
    for topic, names in grouped.items():
        text += f"\n## {topic}\n\n" + "\n\n".join(map(_entry, names)) + "\n"
    return text


if __name__ == "__main__":
    PAGE.write_bytes(page().encode())
