import numpy as np
import pytest
from numpy.testing import assert_array_equal

import rigc
from support import rigs
from support.compiling import compiled

TAKERS = {
    "create": lambda source: rigc.ModelSkeletonPlayer.create(source).sample(0, 0.5).positions(),
    "clip_bounds": rigc.clip_bounds,
    "export_glb": lambda source: np.frombuffer(rigc.export_glb(source), np.uint8),
}


@pytest.mark.parametrize("name", TAKERS)
def test_every_form_of_an_artifact_is_taken_and_nothing_else(name, tmp_path):
    take, result, path = TAKERS[name], compiled(rigs.limb()), tmp_path / "limb.rig"
    path.write_bytes(result.artifact)
    for source in (path, str(path), bytearray(result.artifact), rigc.read_artifact(path)):
        assert_array_equal(take(source), take(result.artifact))
    with pytest.raises(rigc.OptionError, match="not CompileResult"):
        take(result)


def test_the_constructor_points_to_create():
    with pytest.raises(rigc.OptionError, match="create"):
        rigc.ModelSkeletonPlayer(compiled(rigs.limb()).artifact)
