"""A transformer that reads a query and a passage together, trained on MS MARCO's English."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import torch
from tokenizers import Tokenizer

from core.pretrained import hub

_NAME = "cross-encoder/ms-marco-MiniLM-L6-v2"


@cache
def loaded() -> tuple[Tokenizer, hub.Transformer]:
    tokenizer = hub.load_tokenizer(_NAME)
    tokenizer.enable_truncation(hub.MOST_PIECES)
    return tokenizer, hub.load_model(_NAME, "AutoModelForSequenceClassification")


@torch.inference_mode()
def relevance(query: str, passages: Sequence[str], device: str = "cpu") -> np.ndarray:
    """Return each passage's log-odds. None is batched: on a CPU, padding costs too much."""
    tokenizer, model = loaded()
    model.to(device)
    scores = []
    for pair in tokenizer.encode_batch([(query, passage) for passage in passages]):
        ids, sides = torch.tensor([[pair.ids], [pair.type_ids]], device=device)
        scores.append(model(ids, token_type_ids=sides).logits.item())
    return np.array(scores)
