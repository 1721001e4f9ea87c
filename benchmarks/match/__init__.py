"""Product matching. `python -m benchmarks.match [PART]...` runs some parts, or all of them."""
