"""glTF in, model out: source reading, checks, repairs, and the geometry and clip passes."""
