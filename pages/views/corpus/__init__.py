"""The corpus page's own tabs."""
