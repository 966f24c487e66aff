"""rigc selftest: the renderer's reference frames, on this machine's adapter."""

from pathlib import Path

import click

from ..formats.text import printable


@click.command("selftest", short_help="Check that this machine's graphics adapter skins and shadows correctly.")
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False, path_type=Path),
    help="Also write each pair into this folder, as NAME.skinned.png and NAME.reference.png.",
)
def command(output: Path | None) -> None:
    """Compare nine pairs of frames on this machine's graphics adapter.

    In each pair a two-joint panel is skinned on the GPU, and drawn again as static geometry worked out in closed form.
    Each pair with shadows also has a control, whose shadow is broken on purpose and must be seen to differ.

    \b
    Example:
      rigc selftest
      rigc selftest -o frames
    """
    from PIL import Image

    from ..formats.limits import PORTABLE
    from ..jobs.files.atomic import write_atomically
    from ..verifier.image_files import encode_still
    from ..verifier.renderer import Renderer
    from ..verifier.renderer.pipelines import SHADER_SET
    from ..verifier.selftest import CASES, run_selftest

    passed = 0
    with Renderer(PORTABLE) as renderer:
        click.echo(printable(f"{SHADER_SET} on {renderer.adapter}"))
        for pair in run_selftest(renderer):
            passed += pair.fault is None
            line = f"{'FAILED' if pair.fault else 'passed'}  {pair.name:22} max channel error {pair.max_error}"
            if pair.control is not None:
                line += f"; broken-shadow control changes {pair.control:,} pixels"
            click.echo(f"{line}: {pair.fault}" if pair.fault else line)
            if output is not None:
                for side, frame in (("skinned", pair.skinned), ("reference", pair.reference)):
                    write_atomically(output / f"{pair.name}.{side}.png", encode_still(Image.fromarray(frame)))
    click.echo(f"{passed} of {len(CASES)} pairs passed")
    click.get_current_context().exit(0 if passed == len(CASES) else 1)
