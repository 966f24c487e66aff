"""The renderer: admits a catalog, then draws presentations that refer to it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Self, TypeVar

from ...formats.arrays import Array
from ...formats.errors import OptionError
from ...formats.findings import Finding
from ...formats.limits import WIDE, Profile
from ...runtime.scene.presentation import Camera, Presentation
from ...runtime.scene.presentation_checks import check_camera, check_presentation
from .device import Gpu, adapter_errors, describe, is_lost, open_device
from .origin import near_origin
from .passes import FramePasses, FrameStats, Target
from .pipelines import Pipelines
from .resources import FrameStore

if TYPE_CHECKING:
    from .assets import Asset, Vertices
    from .catalog import Catalog

T = TypeVar("T")

MAX_FRAME_SIDE = 8_192  # The texture size that every adapter has.
_SHADOW_SIDES = range(64, MAX_FRAME_SIDE + 1)


class Renderer:
    """Draws without a window, and returns each frame when it is finished. Not for use by two threads at once.

    `profile` sets the palette and GPU limits. `shadow_size` is the side of a shadow map, and `texture_limit` the
    longest side that an image keeps on the GPU. Raises SetupError if the machine has no adapter.
    """

    def __init__(self, profile: Profile = WIDE, *, shadow_size: int = 1024, texture_limit: int | None = None) -> None:
        if shadow_size not in _SHADOW_SIDES:
            raise OptionError(f"a shadow map's side must be {_SHADOW_SIDES[0]} to {MAX_FRAME_SIDE}, not {shadow_size}")
        if texture_limit is not None and texture_limit < 1:
            raise OptionError(f"a texture limit must be at least 1 pixel, not {texture_limit}")
        self.profile = profile
        self.shadow_size = shadow_size
        self.texture_limit = min(texture_limit or MAX_FRAME_SIDE, MAX_FRAME_SIDE)
        self.presentation: Presentation | None = None  # The last one that was accepted.
        self.stats = FrameStats()  # Of that presentation.
        self.device: Gpu = None
        self._assets: Mapping[str, Asset] = {}
        self._catalog: Catalog | None = None
        self._pipelines: Pipelines | None = None
        self._store = FrameStore(None)
        self._target: Target | None = None
        self._closed = False
        self.adapter = ""  # Its name, driver and graphics API.
        self._rebuild()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @property
    def catalog_bytes(self) -> int:
        """The count on which the catalog was admitted. For one model it is the census's `gpu_bytes`."""
        return self._catalog.bytes if self._catalog else 0

    def resource_counts(self) -> Counter[str]:
        """The GPU objects that the renderer owns, by kind, and under "bytes" the size of its buffers and textures."""
        counts = self._store.counts
        for holder in (self._pipelines, self._catalog):
            counts.update(holder.owner.counts if holder else {})
        return counts

    def admit(self, assets: "Mapping[str, Asset]", *, cancelled: Callable[[], bool] | None = None) -> list[Finding]:
        """Replace the catalog, and return a warning for each image or material that cannot be drawn.

        `cancelled` is asked before each allocation. On any exception the accepted catalog stays as it was.
        """
        from .catalog import check_budget

        assets = dict(assets)
        check_budget(assets, self.catalog_bytes, self.profile)
        candidate = self._guarded(lambda: self._make_catalog(assets, cancelled))
        replaced, self._catalog, self._assets = self._catalog, candidate, assets
        if replaced is not None:
            replaced.owner.free()
        return list(candidate.findings) if candidate else []

    def render(
        self,
        presentation: Presentation,
        size: tuple[int, int] = (512, 512),
        *,
        vertices: "Mapping[str, Vertices] | None" = None,
        cpu_skinning: bool = False,
    ) -> Array:
        """Return sRGB bytes, (height, width, 3) for a `size` of (width, height).

        `vertices` replaces the geometry of objects, by id, for this frame. An invalid presentation raises
        PresentationError before anything on the GPU is touched.
        """
        cameras = [presentation.camera]
        return self.render_views(presentation, cameras, size, vertices=vertices, cpu_skinning=cpu_skinning)[0]

    def render_views(
        self,
        presentation: Presentation,
        cameras: Sequence[Camera],
        size: tuple[int, int] = (512, 512),
        *,
        vertices: "Mapping[str, Vertices] | None" = None,
        cpu_skinning: bool = False,
    ) -> list[Array]:
        """`render` from each of the cameras, with the uploads and the shadow maps done once."""
        if not all(1 <= side <= MAX_FRAME_SIDE for side in size):
            raise OptionError(f"a frame's sides must be 1 to {MAX_FRAME_SIDE} pixels, not {size[0]}×{size[1]}")
        if not cameras:
            raise OptionError("at least one camera is needed")
        return self._guarded(lambda: self._draw(presentation, cameras, size, vertices or {}, cpu_skinning))

    def read_frame(self) -> Array | None:
        """The last frame, read from the GPU again. None if there is none, or it was lost with the device."""

        def read() -> Array | None:
            return self._target and self._target.read(self.device, self.device.create_command_encoder())

        return self._guarded(read)

    def close(self) -> None:
        """Free everything. Closing twice is harmless."""
        self._closed = True
        self._assets, self.presentation = {}, None
        self._release()

    def _draw(
        self,
        presentation: Presentation,
        cameras: Sequence[Camera],
        size: tuple[int, int],
        vertices: "Mapping[str, Vertices]",
        cpu_skinning: bool,
    ) -> list[Array]:
        assert self._pipelines is not None
        check_presentation(presentation, self._catalog.needs if self._catalog else {}, self.profile)
        for camera in cameras:
            check_camera(camera)
        scene, cameras = near_origin(presentation, cameras)
        batch = None
        with self._store.frame():
            if self._catalog is not None and (scene.objects or vertices):
                from .objects import Batch, check_objects

                check_objects(scene.objects, vertices, self._catalog, self.profile)
                batch = Batch(scene.objects, vertices, self._catalog, self._store, cpu_skinning)
            target = self._store.get(("target", *size), lambda owner: Target.create(owner, *size))
            passes = FramePasses(self._store, self._pipelines, scene, batch)
            frames = passes.draw(cameras, target, self.shadow_size)
        self.presentation, self.stats, self._target = presentation, passes.stats, target
        return frames

    def _make_catalog(self, assets: "Mapping[str, Asset]", cancelled: Callable[[], bool] | None) -> "Catalog | None":
        if not assets:
            return None
        from .catalog import Catalog

        assert self._pipelines is not None
        return Catalog(assets, self.profile, self._pipelines, self.texture_limit, cancelled)

    def _guarded(self, work: Callable[[], T]) -> T:
        """Do the work on a live device, rebuilding everything first if the last one was lost."""
        if self._closed:
            raise OptionError("this renderer is closed")
        if self.device is None or is_lost(self.device):
            self._rebuild()
        with adapter_errors():
            return work()

    def _rebuild(self) -> None:
        self._release()
        self.device = open_device()
        self.adapter = describe(self.device.adapter)
        self._store = FrameStore(self.device)
        try:
            with adapter_errors():
                self._pipelines = Pipelines(self.device)
                self._catalog = self._make_catalog(self._assets, None)
        except BaseException:
            self._release()
            raise

    def _release(self) -> None:
        if self.device is None:
            return
        self._store.free()
        for holder in (self._catalog, self._pipelines):
            if holder is not None:
                holder.owner.free()
        self.device.destroy()
        self._store = FrameStore(None)
        self.device = self._catalog = self._pipelines = self._target = None
