"""Searching documents, comparing rankers on judged queries, and answering questions.

A ranker gives every passage a score as a sum of named parts, which is what a page takes apart. One
that is built from others gets them from `fitted`, so a run indexes and encodes its passages once.
The three term rankers share one sparse `index` by field; bm25s, which has neither fields nor parts,
is their test.

A run stores its rankings of the judged queries. `results` scores those against the files and the
journal afresh, so a mark counts at once.
"""
