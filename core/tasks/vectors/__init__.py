"""Word vectors: trained from text or imported, then queried and scored."""
