"""The views of the classifiers' page."""
