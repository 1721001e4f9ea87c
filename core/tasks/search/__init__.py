"""Searching documents, comparing rankers on judged queries, and answering questions."""
