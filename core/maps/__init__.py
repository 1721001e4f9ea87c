"""One map for words, texts, products and passages.

A task describes its `points`, and gives vectors for them. A job lays those out and finds their
`clusters`. A `view` joins that stored layout to the points as they stand now, for a page to draw.
"""
