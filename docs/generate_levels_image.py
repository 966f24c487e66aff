"""Draws docs/images/levels.png. Run `python -m docs.generate_levels_image`."""

from pathlib import Path

import rigc
from rigc.verifier.image_files import contact_sheet, encode_still
from rigc.verifier.look import Look
from rigc.verifier.renderer import Renderer
from rigc.verifier.studio import Studio

DOCS = Path(__file__).parent
LOOK = Look((260, 340), azimuth=55, samples=3)

if __name__ == "__main__":
    result = rigc.compile_model(DOCS.parent / "examples" / "explorer.glb", {"lods": ["0.2%", "0.5%", "2%"]})
    player, frames, labels = rigc.ModelSkeletonPlayer.create(result.artifact), [], []
    with Renderer() as renderer:
        for level, error in enumerate(player.level_errors):
            model = player.at_level(level).model
            frames += Studio(renderer, model).frames(LOOK, "walk", [0.2 * player.duration("walk")])
            labels.append(f"{len(model.geometry.triangles):,} triangles" + f", {error / model.size:.1%}" * (level > 0))
    (DOCS / "images" / "levels.png").write_bytes(encode_still(contact_sheet(frames, labels)))
