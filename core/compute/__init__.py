"""Where work runs: the cores, the GPU, or a cluster."""
