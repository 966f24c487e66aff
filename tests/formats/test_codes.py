import ast
import re
from collections import Counter

from rigc.formats.codes import catalogue, codes_by_area
from rigc.reports.output.explanations import codes_page
from support.outside import ROOT

PACKAGES = ("commands", "compiler", "formats", "jobs", "reports", "runtime", "verifier")
CODE = re.compile(r"[A-Z]{2,}(_[A-Z][A-Z0-9]*)+")
# Other names that are written like codes.
NOT_CODES = re.compile(
    r"(MALLOC|OPENBLAS|WGPU|WGPUPY|VK|XDG|LP|MESA|EGL|RIGC|RUST|NPY|GITHUB)_.*"  # The environment's.
    r"|(NO|FORCE)_COLOR|ID_LIKE"
    r"|MAP_READ|READ_NOSYNC|RENDER_ATTACHMENT"  # wgpu's.
)


def codes_in_source():
    found = {}
    for path in (path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            text = node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else ""
            if CODE.fullmatch(text) and not NOT_CODES.fullmatch(text):
                found[text] = str(path.relative_to(ROOT))
    return found


def test_the_source_and_the_catalogue_have_the_same_codes():
    raised = codes_in_source()
    assert {code: path for code, path in raised.items() if code not in catalogue()} == {}
    assert catalogue().keys() - raised.keys() == set()


def test_each_code_is_explained_once_and_in_full():
    counts = Counter(code for entries in codes_by_area().values() for code in entries)
    assert [code for code, count in counts.items() if count > 1] == []
    assert [code for code, entry in catalogue().items() if not (entry.summary and entry.why and entry.fix)] == []


def test_the_manual_is_current():
    page = (ROOT / "docs" / "codes.md").read_text(encoding="utf-8")
    assert page == codes_page(), "run `python -m docs.generate_codes`"
