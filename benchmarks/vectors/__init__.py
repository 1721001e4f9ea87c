"""`python -m benchmarks.vectors [word2vec] [engines] [methods] [scale] [shifts] [small-shifts]`"""
