"""Models and vectors that others trained, downloaded on first use."""
