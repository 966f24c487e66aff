"""The headless wgpu renderer. Mesh code loads only when a catalog is admitted."""

from .renderer import Renderer

__all__ = ["Renderer"]
