"""`python -m benchmarks.vectors [word2vec] [methods] [scale] [shifts]`"""
