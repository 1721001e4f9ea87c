"""Our figures beside a peer's or a paper's. Run each as `python -m benchmarks.NAME`."""
