"""The analyses of a finished run, each of which takes more training."""
