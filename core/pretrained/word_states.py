"""A transformer's states for whole words, from sentences that are already split into them."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from core.compute.cores import sharing_the_cores
from core.pretrained.hub import MOST_PIECES

_PIECES_OF_A_WORD, _PIECES_AT_ONCE = 8, 1024

Read = Callable[[Tensor, Tensor], Tensor]  # From ids and a mask, to (rows, pieces, width).
Window = tuple[int, list[list[int]]]  # A sentence's number, and the pieces of some of its words.


def word_states(
    read: Read,
    tokenizer: Tokenizer,
    sentences: Sequence[Sequence[str]],
    report: Callable[[float], None] = lambda done: None,
    *,
    first_piece_only: bool = False,
) -> list[np.ndarray]:
    """Return a (words, width) array in 16 bits for each sentence, none of which may be empty.
    A word's state is the mean of its pieces'."""
    opening, closing = tokenizer.encode("").ids
    windows = list(_windows(tokenizer, sentences))
    lengths = np.array([2 + sum(map(len, words)) for _, words in windows])
    states: dict[int, np.ndarray] = {}
    with sharing_the_cores(), torch.inference_mode():
        for numbers in _batches(lengths):
            rows = [[opening, *chain(*windows[n][1]), closing] for n in numbers]
            ids = pad_sequence(list(map(torch.tensor, rows)), batch_first=True, padding_value=-1)
            pieces = read(ids.clamp(min=0), ids >= 0).cpu().numpy()
            for n, own in zip(numbers, pieces, strict=True):
                sizes = np.array(list(map(len, windows[n][1])))
                starts, own = sizes.cumsum() - sizes, own[1 : lengths[n] - 1]
                means = np.add.reduceat(own, starts) / sizes[:, None]
                states[n] = (own[starts] if first_piece_only else means).astype(np.float16)
            report(lengths[list(states)].sum() / lengths.sum())
    by_sentence: list[list[np.ndarray]] = [[] for _ in sentences]
    for n, (sentence, _) in enumerate(windows):
        by_sentence[sentence].append(states.pop(n))
    return list(map(np.concatenate, by_sentence))


def _windows(tokenizer: Tokenizer, sentences: Sequence[Sequence[str]]) -> Iterator[Window]:
    """Cut a sentence that is too long for the transformer. A word with no piece reads as a dash."""
    distinct = list({word for sentence in sentences for word in sentence} | {"-"})
    encoded = tokenizer.encode_batch(
        [f" {word[:100]}" for word in distinct], add_special_tokens=False
    )
    pieces = {
        word: own.ids[:_PIECES_OF_A_WORD] for word, own in zip(distinct, encoded, strict=True)
    }
    for number, sentence in enumerate(sentences):
        words, size = list[list[int]](), 0
        for own in (pieces[word] or pieces["-"] for word in sentence):
            if size + len(own) > MOST_PIECES - 2:
                yield number, words
                words, size = [], 0
            words.append(own)
            size += len(own)
        yield number, words


def _batches(lengths: np.ndarray) -> Iterator[list[int]]:
    order = np.argsort(-lengths, kind="stable").tolist()
    while order:
        count = max(_PIECES_AT_ONCE // lengths[order[0]], 1)
        yield order[:count]
        del order[:count]
