"""The views of a matching run."""
