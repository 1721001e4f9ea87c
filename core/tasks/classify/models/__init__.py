"""The classifiers. The catalogue names them by strings, so reading it imports none."""
