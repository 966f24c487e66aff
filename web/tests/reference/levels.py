"""A walking limb with two levels of detail, and a rigid part that has none to lose."""

import rigc
from support import rigs, shapes
from support.compiling import compiled
from support.gltf_builder import Track

from .output import finish, keep

limb = rigs.limb(rings=30, sides=20)
limb.node("hat", 1, mesh=limb.mesh(limb.primitive(**shapes.box(0.2))))
limb.clip("approach", Track(0, "translation", [0, 1], [[0, 0, 0], [0, 0, 997]]))
simplified = compiled(limb, simplify="1%").artifact
finish(
    {
        "limb": keep(compiled(limb, lods=("0.5%", "3%")).artifact),
        "simplified": keep(simplified),
        "simplifiedErrors": rigc.ModelSkeletonPlayer(rigc.read_artifact(simplified).model).level_errors,
    }
)
