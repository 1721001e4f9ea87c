"""The file formats of search: queries, judgements, links and SQuAD's questions."""
