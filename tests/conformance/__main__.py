"""Write golden/conformance again. Run from the repository's root: PYTHONPATH=tests python -m conformance"""

from . import stored
from .forged import forged
from .recording import recorded
from .valid import valid

stored.write([*valid(), *recorded(), *forged()])
print(f"{len(stored.cases())} cases, {(stored.FOLDER / 'data.zst').stat().st_size:,} bytes")
