"""The tagging page's own tabs."""
