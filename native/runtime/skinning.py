"""Linear blend skinning of points. See skinning.h."""

from ..kernels import Floats, Ints, Kernel, require

_skin_points = Kernel(
    "skin_points",
    "out f64 posed[poses, count, 3]",
    "f64 table[poses, matrices, 3, 4]",
    "f64 points[shapes, count, 3]",
    "i64 followed[count, lanes] in 0..matrices",
    "f32 influences[count, lanes]",
    *(f"size {name}" for name in ("poses", "matrices", "shapes", "count", "lanes")),
)


def skin_points(table: Floats, points: Floats, followed: Ints, influences: Floats) -> Floats:
    require(len(points) in (1, len(table)), "the points are for one pose or for all")
    posed: Floats = _skin_points(table=table, points=points, followed=followed, influences=influences)
    return posed
