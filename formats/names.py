"""File names in either Unicode form. macOS gives an accent as two characters, and git composes them into one."""

import os
import unicodedata


def composed(name: str) -> str:
    """The form in which names are compared."""
    return name if name.isascii() else unicodedata.normalize("NFC", name)


def on_disk(path: str) -> str:
    """The path as the disk spells it. A part that is there in neither form stays as it is."""
    if path.isascii() or os.path.lexists(path):
        return path
    name = os.path.basename(path)
    lead = path[: len(path) - len(name)]
    folder = lead.rstrip("/" + os.sep)
    if folder == path:  # A Windows share that is not there.
        return path
    lead = on_disk(folder) + lead[len(folder) :]
    spellings = (lead + unicodedata.normalize(form, name) for form in ("NFC", "NFD"))
    return next(filter(os.path.lexists, (lead + name, *spellings)), lead + name)
