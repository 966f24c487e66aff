"""glTF objects leave out what they do not have."""

from ..records import Json


def present(**fields: Json) -> dict[str, Json]:
    """Without None and without empty lists, which glTF forbids. Extras may be anything, so they stay."""
    return {key: value for key, value in fields.items() if value is not None and (key == "extras" or value != [])}
