"""Published weights to int8 ONNX graphs, without PyTorch. Imported only while a model is built."""
