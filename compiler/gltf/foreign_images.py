"""Images in a format that an artifact does not hold, such as GIF, BMP, TGA, TIFF or DDS."""

import io
import warnings
from collections.abc import Callable

from PIL import Image

_NEED_A_PROGRAM = {"EPS", "WMF"}  # Pillow hands these to Ghostscript or to Windows.


def as_png(data: bytes, admit: Callable[[int, int], None]) -> tuple[bytes, str] | None:
    """The first frame as a PNG file, and the name of the format; None if Pillow cannot decode it.

    `admit` is given the width and height before any pixel is decoded, and may raise.
    """
    Image.init()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Pillow warns of large images, and of faults in their metadata.
        try:
            picture = Image.open(io.BytesIO(data), formats=[name for name in Image.ID if name not in _NEED_A_PROGRAM])
        except Exception:  # Its many decoders share no narrower class of error.
            return None
        admit(*picture.size)
        try:
            deep = picture.mode.startswith("I")
            plain = picture.convert("I" if deep else "RGBA" if picture.has_transparency_data else "RGB")
            plain.info.clear()  # glTF has colour profiles ignored.
            (plain.convert("I;16") if deep else plain).save(file := io.BytesIO(), "PNG")
        except MemoryError:
            raise
        except Exception:
            return None
    return file.getvalue(), picture.format or "unknown"
