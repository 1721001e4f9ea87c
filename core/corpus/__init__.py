"""Reading a corpus: every use of a word, what sets groups apart, and how words change.

`corpus.py` holds the texts, and `groups.py` and `periods.py` divide them. `concordance.py`,
`keyness.py`, `usage.py` and `shifts.py` each answer one question, which `reader.py` puts in words.
"""
