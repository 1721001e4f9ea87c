"""Word vectors: trained from text or imported, then queried and scored.

A model is a `Space`. A trainable one needs only a `TokenFile`, so studies retrain it on resamples.

`windows` draws each chunk's subsampling, window sizes and noise words in NumPy, and either engine
learns from that. `kernel` is the CPU's: it shares one set of noise words across a window, scores
six outputs in one pass, and uses explicit 16-float lanes from `simd`. `batched` does the same in
torch, and damps the summed updates of frequent words. The full softmax, the two-level one and the
Huffman tree are one `softmax_kernel`, over the paths that `trees` lays out.

numba caches a kernel by its own file's date, so touch `kernel.py` after changing `simd.py`, and
`softmax_kernel.py` after changing either.
"""
