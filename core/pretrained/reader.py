"""An extractive reader of English. It was trained on SQuAD 2.0, so it can find no answer."""

from dataclasses import dataclass
from functools import cache

import torch
from tokenizers import Encoding, Tokenizer

from core.errors import InputError
from core.pretrained import hub

_NAME = "deepset/tinyroberta-squad2"
_WINDOW, _OVERLAP = 384, 128  # In word pieces, as it was trained.
_LONGEST_ANSWER = 30
_LONGEST_QUESTION = 250  # Bytes. Even at a piece each, they leave more room than the overlap.


@dataclass(frozen=True)
class Span:
    start: int  # In the passage's characters.
    end: int
    margin: float  # Log-odds against there being no answer.


@cache
def _loaded() -> tuple[Tokenizer, hub.Transformer]:
    tokenizer = hub.load_tokenizer(_NAME)
    tokenizer.enable_truncation(_WINDOW, stride=_OVERLAP, strategy="only_second")
    return tokenizer, hub.load_model(_NAME, "AutoModelForQuestionAnswering")


def best_span(question: str, passage: str) -> Span:
    """Find the likeliest answer. A long passage is read in windows that overlap."""
    if len(question.encode()) > _LONGEST_QUESTION:
        raise InputError("The question", "it is too long", "Ask it in about 40 words or fewer.")
    tokenizer, model = _loaded()
    first = tokenizer.encode(question, passage)
    spans = [_in_window(model, window) for window in (first, *first.overflowing)]
    return max(spans, key=lambda span: span.margin)


@torch.inference_mode()
def _in_window(model: hub.Transformer, window: Encoding) -> Span:
    output = model(torch.tensor([window.ids]))
    starts, ends = output.start_logits[0], output.end_logits[0]
    is_passage = torch.tensor([side == 1 for side in window.sequence_ids])
    is_allowed = (is_passage[:, None] & is_passage).triu().tril(_LONGEST_ANSWER)
    scores = (starts[:, None] + ends).masked_fill(~is_allowed, -torch.inf)  # (first, last)
    first, last = divmod(int(scores.argmax()), len(scores))
    no_answer = starts[0] + ends[0]
    return Span(window.offsets[first][0], window.offsets[last][1], float(scores.max() - no_answer))
