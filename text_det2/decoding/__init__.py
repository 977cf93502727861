"""From the outputs of a network's stages to words, in NumPy, for every backend."""
