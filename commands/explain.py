"""rigc explain"""

import click

from .reporting import emit


@click.command("explain", short_help="Say what a finding's code means, and how to fix it.")
@click.argument("codes", metavar="[CODE]...", nargs=-1)
def command(codes: tuple[str, ...]) -> None:
    """Say what a finding's code means, why it matters and how to fix it.

    Without a CODE, list them all.

    \b
    Example:
      rigc explain SKIN_JOINT_LIMIT
    """
    from ..reports.output.explanations import code_list, explanation
    from ..reports.output.terminal import stdout_style

    style = stdout_style()
    emit("\n".join(explanation(code, style) for code in codes) if codes else code_list(style))
