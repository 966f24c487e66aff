"""A limb with every vertex attribute, at three tolerances."""

import numpy as np

from support import rigs, shapes
from support.compiling import compiled

from .output import finish, keep

uvs = shapes.tube(3, 0.25, 20, 11)["TEXCOORD_0"]
colors = np.random.default_rng(0).random((len(uvs), 4))
limb = rigs.limb(3, rings=20, sides=11, normal_map=True, COLOR_0=colors, TEXCOORD_1=uvs * 3)
tolerances = {"exact": None, "tight": "0.01%", "lossy": "0.05%"}
finish({name: keep(compiled(limb, tolerance=tolerance).artifact) for name, tolerance in tolerances.items()})
