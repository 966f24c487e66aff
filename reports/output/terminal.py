"""Colour and line wrapping for a terminal, both off for a pipe or a file."""

import os
import sys
from typing import NamedTuple

_CODES = {"bold": "1", "dim": "2", "error": "1;31", "warning": "1;33", "info": "1;36", "good": "1;32"}
_STD_OUTPUT_HANDLE, _ENABLE_VIRTUAL_TERMINAL_PROCESSING = -11, 4  # Of Windows' console API.
_WIDEST = 120  # Longer lines are hard to follow.


class Style(NamedTuple):
    colour: bool = False
    width: int | None = None  # None leaves each message on one line, for grep.

    def paint(self, text: str, look: str) -> str:
        return f"\x1b[{_CODES[look]}m{text}\x1b[0m" if self.colour and text else text

    def wrap(self, text: str, indent: int, *, hanging: int = 0) -> str:
        margin = " " * indent
        if self.width is None or len(text) + indent <= min(self.width, _WIDEST):
            return margin + text
        from textwrap import fill

        return fill(
            text,
            min(self.width, _WIDEST),
            initial_indent=margin,
            subsequent_indent=margin + " " * hanging,
            break_long_words=False,
            break_on_hyphens=False,
        )


PLAIN = Style()


def stdout_style() -> Style:
    """Follows https://no-color.org and https://force-color.org."""
    terminal = sys.stdout.isatty()
    wanted = (terminal and os.environ.get("TERM") != "dumb" and _takes_colour()) or bool(os.environ.get("FORCE_COLOR"))
    width = None
    if terminal:
        from shutil import get_terminal_size

        width = max(get_terminal_size().columns, 40)
    return Style(wanted and not os.environ.get("NO_COLOR"), width)


def _takes_colour() -> bool:
    """A Windows console prints escapes as text until it is told otherwise, and before Windows 10 it cannot be told."""
    if sys.platform == "win32":
        import ctypes

        windows, mode = ctypes.WinDLL("kernel32"), ctypes.c_uint32()
        windows.GetStdHandle.restype = ctypes.c_void_p
        console = ctypes.c_void_p(windows.GetStdHandle(_STD_OUTPUT_HANDLE))
        wanted = _ENABLE_VIRTUAL_TERMINAL_PROCESSING
        return bool(
            windows.GetConsoleMode(console, ctypes.byref(mode)) and windows.SetConsoleMode(console, mode.value | wanted)
        )
    return True
