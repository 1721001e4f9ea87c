"""Labelling a new file, and setting it beside the one that the model learnt from."""
