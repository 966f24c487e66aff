"""Text for messages: plurals, and keeping text from a user's file from acting on a terminal."""

# C0 and C1 controls, line and paragraph separators, bidirectional overrides and lone surrogates.
_ACTIVE = (range(0x20), range(0x7F, 0xA0), range(0x2028, 0x202F), range(0x2066, 0x206A), range(0xD800, 0xE000))


def printable(text: str, *, keep_newlines: bool = False) -> str:
    """Return the text with each control character spelled out as an escape."""
    if text.isprintable():
        return text
    return "".join(
        char.encode("unicode_escape").decode("ascii")
        if any(ord(char) in block for block in _ACTIVE) and not (keep_newlines and char == "\n")
        else char
        for char in text
    )


def counted(amount: int, one: str, many: str = "") -> str:
    return f"1 {one}" if amount == 1 else f"{amount:,} {many or one + 's'}"
