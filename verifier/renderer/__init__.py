"""The headless wgpu renderer, forward-shaders.6."""
