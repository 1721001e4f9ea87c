"""Grouping many sellers' offers into products, and products into families of variants.

`terms` reads the offers, `statistics` learns from them what each term is worth, `evidence` compares
two groups of offers, and `merging` joins the groups whose evidence is strong enough.
"""
