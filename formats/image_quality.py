"""What `--texture-quality` promises, as docs/textures.md states it. The compiler and the verifier each measure it."""

from typing import NamedTuple

DEFAULT_QUALITY = 75
LOSSLESS = "lossless"

LEAST_MARGIN = 4  # Texels around those that a triangle touches, which filtering and the first mips blend in.
MARGIN_SHARE = 256  # A large image has this part of its longest side instead.
NUDGE = 1e-4  # Texels, right and down, so that rounding does not decide about a corner that lies on a texel's edge.
SWATCH_SHARE = 1 / 20_000  # Of a primitive's surface. A texel that colours so much, in whole faces, is a swatch.
OUTLIERS = 1_000  # One texel in so many may pass the wider of a pair of bounds.
BACKGROUNDS = (0.1, 0.9)  # Blended colour is scored over each of these sRGB greys.
SMALLEST_SCORED = 8  # Texels a side. SSIMULACRA 2 is not defined below it, so all texels count as swatches.
MOST_SHORTFALL = 2  # Times the loss asked for. UASTC is the best that KTX2 has, and may lose that much with a warning.


class Bounds(NamedTuple):
    """A pair is the mean error, and that which only OUTLIERS pass. Levels are of 255."""

    degrees: tuple[float, float]  # Of a normal.
    levels: tuple[float, float]  # Of red, green or blue, where it holds data.
    alpha_levels: tuple[float, float]  # Wider, since it steps from clear to solid within a block.
    swatch_levels: float
    crossed_share: float  # Of the texels, for those whose alpha crosses a cutoff.

    def of_channel(self, band: int) -> tuple[float, float]:
        return self.alpha_levels if band == 3 else self.levels


def bounds_for(quality: int) -> Bounds:
    loss = (100 - quality) / (100 - DEFAULT_QUALITY)
    return Bounds((1.5 * loss, 12 * loss), (3 * loss, 24 * loss), (3 * loss, 48 * loss), 2 * loss, 0.005 * loss)


# The published constants of SSIMULACRA 2.1 (Jon Sneyers, Cloudinary). A row for each of six scales of X, then of Y and
# of B: the 1-norms of dissimilarity, added edges and lost edges, then their 4-norms.
SCORE_WEIGHTS = (
    (0, 0.0007376607, 0, 0, 0.0007793482, 0),
    (0, 0.0004371156, 0, 1.104173, 0.0006628483, 0.0001523163),
    (0, 0.001640644, 0, 1.842246, 11.44117, 0),
    (0.0007989109, 0.0001768164, 0, 1.878759, 10.94907, 0),
    (0.0007289347, 0.9677937, 0, 0.0001400342, 0.9981767, 0.0003194976),
    (0.0004550992, 0, 0, 0.001364877, 0, 0),
    (0, 0, 0, 7.46689, 0, 17.44583),
    (0.0006235602, 0, 0, 6.683678, 0.0003772441, 1.02789),
    (225.2052, 0, 0, 19.21324, 0.001140152, 0.001237756),
    (176.3932, 0, 0, 24.43301, 0.285208, 0.0004485437),
    (0, 0, 0, 34.77906, 44.83563, 0),
    (0, 0, 0, 0, 0, 0),
    (0, 0.0008680557, 0, 0, 0, 0),
    (0, 0.0005313192, 0, 0.0001653381, 0, 0),
    (0, 0, 0, 0.0004179172, 0.001729083, 0),
    (0.002082701, 0, 0, 8.826983, 23.19243, 0),
    (95.10805, 0.9863978, 0.9834383, 0.001228641, 171.2667, 0.9807859),
    (0, 0, 0, 0.0005130065, 0, 0.0001085406),
)
SCORE_SCALE = 0.9562382616834844
SCORE_CUBIC = (2.326765642916932, -0.020884521182843837, 6.248496625763138e-05)  # Of x, x² and x³.
SCORE_POWER = 0.6276336467831387
