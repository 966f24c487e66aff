"""--textures: finds for each image the fewest bytes that reach the quality asked for."""
