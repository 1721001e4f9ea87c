"""The views of the search page."""
