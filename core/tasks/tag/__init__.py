"""A tag for each word: word classes, or spans such as names, brands and sizes."""
