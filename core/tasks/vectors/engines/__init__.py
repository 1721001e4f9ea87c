"""word2vec's updates: `kernel` makes them on the CPU and `batched` on a GPU, from `windows`."""
