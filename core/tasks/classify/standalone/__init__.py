"""A classifier that runs without Wordbench: `runtime.py` is shipped, and `packing.py` ships it."""
