"""A trained model's stages as ONNX files."""
