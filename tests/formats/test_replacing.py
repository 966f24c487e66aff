from dataclasses import FrozenInstanceError, dataclass
from functools import cached_property

import pytest

from rigc.formats.replacing import replace


@dataclass(frozen=True)
class Box:
    width: int
    height: int = 3

    @cached_property
    def area(self):
        return self.width * self.height


def test_the_copy_works_out_its_cached_properties_anew():
    box = Box(2)
    assert box.area == 6
    wider = replace(box, width=5)
    assert (wider, wider.area, box) == (Box(5, 3), 15, Box(2, 3))


def test_the_copy_is_frozen():
    with pytest.raises(FrozenInstanceError):
        replace(Box(2), height=4).width = 1


def test_a_name_that_is_no_field_is_refused():
    with pytest.raises(TypeError, match="Box has no field area"):
        replace(Box(2), area=1)
