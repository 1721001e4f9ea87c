"""Reading and writing files of tokens: CoNLL, CoNLL-U and tables."""
