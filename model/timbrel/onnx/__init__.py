"""A model as ONNX graphs of standard operators, in integers and in floating point."""
