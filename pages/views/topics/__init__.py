"""The views of the topics page."""
