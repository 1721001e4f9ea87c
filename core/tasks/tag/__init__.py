"""Tagging each word: with its part of speech, or as part of a span such as a name or a size."""
