"""A damaged optional section with a true hash is refused with ArtifactError, or else can be played and exported."""

import contextlib
import functools
import hashlib

import rigc
from support import golden
from support.compiling import compiled
from support.forgery import Forgery

from .mutation import Script, edit_bytes
from .sources import play


@functools.cache
def seeds():
    """Exact artifacts with levels of detail and with root motion."""
    return [
        compiled(golden.source_path("laden_limb"), lods=("1%", "10%")).artifact,
        compiled(golden.source_path("walker"), in_place="walk", lods=("10%",)).artifact,
    ]


def run(data):
    script = Script(data)
    forgery = Forgery(script.choose(seeds()))
    for kind in script.edits():
        at = script.number(len(forgery.unknown))
        tag, codec, flags, plain = forgery.unknown[at]
        edit_bytes(edited := bytearray(plain), script, resize=kind >= 224)
        forgery.unknown[at] = tag, codec, flags, bytes(edited)
        forgery.meta["optional_sections"][tag] = hashlib.sha256(edited).hexdigest()
    try:
        artifact = rigc.read_artifact(forgery.sealed())
    except rigc.ArtifactError:
        return
    play(artifact)
    with contextlib.suppress(rigc.RigcError):
        rigc.export_glb(artifact)
