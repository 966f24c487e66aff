"""What a pass is given besides the draft, and the one signature of a pass."""

from collections.abc import Callable, Sequence

from ..formats.arrays import Floats
from ..formats.findings import Finding
from ..formats.model import Model, Nodes
from ..runtime.transforms import rest_worlds
from .bodies import Body
from .draft import Draft
from .options import CompileOptions


class Context:
    def __init__(
        self,
        options: CompileOptions,
        clips: Sequence[Model],
        findings: list[Finding],
        *,
        added_clips: Sequence[Draft] = (),
        bodies: Sequence[Body] = (),
    ) -> None:
        self.options = options
        self.clips = clips  # The files of --clips, on whose clips losses are measured too.
        self.added_clips = added_clips  # The files of --add-clips.
        self.bodies = bodies  # Those that play this model's clips.
        self.lent_clips: Sequence[Model] = ()  # Clips that an edit has left to a library.
        self.findings = findings  # Passes add to it.
        self._posed: tuple[Nodes, Floats] | None = None

    @property
    def played_clips(self) -> list[Model]:
        """All that the model will play besides its own, for which rounding must leave room."""
        return [*self.clips, *self.lent_clips]

    def rest_worlds(self, nodes: Nodes) -> Floats:
        """Worked out once for as long as no pass changes the nodes."""
        if self._posed is None or self._posed[0] is not nodes:
            self._posed = nodes, rest_worlds(nodes)
        return self._posed[1]


# A pass that only checks returns the draft that it was given. One that cannot go on raises Refusal or Stop.
Pass = Callable[[Draft, Context], Draft]
