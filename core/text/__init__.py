"""Text into words, and words into ids."""
