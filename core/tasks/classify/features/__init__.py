"""Texts as hashed words and n-grams, and the cache in which all the models share them."""
