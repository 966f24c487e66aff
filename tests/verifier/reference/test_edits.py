import pytest

from rigc.formats.records import Edit
from rigc.verifier.reference.edits import apply_edits
from rigc.verifier.reference.errors import SourceError
from support import rigs
from support.verifying import source_of


def test_an_edit_of_a_later_release_is_refused_by_name():
    with pytest.raises(SourceError, match="'shave'") as refusal:
        apply_edits(source_of(rigs.limb()), [Edit("shave", True)])
    assert refusal.value.code == "VERIFY_OPTIONS"
