"""`python -m benchmarks.vectors [word2vec] [engines] [methods] [glove] [scale]`"""
