"""Content to feature vectors, on ONNX Runtime."""
