"""How far `--tolerance` may move the vertex data that is not a position. The bounds do not depend on the tolerance."""

NORMAL_ERROR = 0.0175  # Length of the difference of two unit vectors: 1°.
TANGENT_ERROR = 0.035  # Likewise: 2°. The sign is exact.
UV_ERROR = 1 / 8192  # In each component. Large textures and texture transforms make it smaller.
COLOR_ERROR = 1 / 2040  # In each linear component.
MORPH_DIRECTION_ERROR = 1 / 256  # In each component of a morph target's normal or tangent delta.

# Of the model's size: how far along each of a node's axes, at rest, lies a point that the tolerance holds.
AXIS_LEVER = 0.03
