"""Writes docs/images/verify-failure.png: the example character with one wrong key, as `rigc verify` shows it.

python -m docs.generate_verify_image
"""

import io
from pathlib import Path

from PIL import Image

import rigc
from rigc.verifier.compare.frames import verifying_renderer
from rigc.verifier.image_files import encode_still
from rigc.verifier.reference.source import read_reference
from rigc.verifier.verification import verify_model
from tests.support.planted import spoil_key

DOCS = Path(__file__).parent


def main():
    source = DOCS.parent / "examples" / "explorer.glb"
    model = rigc.read_artifact(rigc.compile_model(source).artifact).model
    with verifying_renderer() as renderer:
        verdict = verify_model(read_reference(source), spoil_key(model, degrees=35), renderer=renderer)
    frames = [Image.open(io.BytesIO(data)) for data in verdict.images.values()]
    strip = Image.new("RGB", (frames[0].width * len(frames), frames[0].height))
    for place, frame in enumerate(frames):
        strip.paste(frame, (place * frame.width, 0))
    (DOCS / "images").mkdir(exist_ok=True)
    (DOCS / "images" / "verify-failure.png").write_bytes(encode_still(strip))


if __name__ == "__main__":
    main()
