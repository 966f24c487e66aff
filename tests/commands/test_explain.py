import pytest

from rigc.formats.codes import catalogue
from support.project import workspace

here = pytest.fixture(workspace)


def test_it_gives_meaning_reason_and_fix_in_any_spelling(here):
    text = " ".join(here.run("explain", "budget-influences").stdout.split())
    assert text.startswith("BUDGET_INFLUENCES (error) What it means A vertex follows more joints")
    assert "Why it matters" in text
    assert "Limit Total" in text


def test_it_lists_every_code(here):
    assert [line.split()[0] for line in here.run("explain").stdout.splitlines()] == sorted(catalogue())


def test_an_unknown_code_gets_the_nearest(here):
    assert "did you mean 'OUTPUT_STALE'" in here.run("explain", "OUTPUT_STAL", status=2).stderr
