"""The records to match, and what is parsed from their text."""
