"""The one map: its controls, its figure, and what a selection on it shows."""
