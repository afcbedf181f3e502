"""The neural networks: fetching them, building their graphs and running them in onnxruntime."""
