"""Decoding: by beam search, which with a beam of one is greedy search, or by sampling."""

import torch
from torch import Tensor

from core.tasks.translate.models.bpe import END, PAD, START
from core.tasks.translate.models.network import DecoderState, Encoded, EncoderDecoder


@torch.no_grad()
def beam_search(
    network: EncoderDecoder, source: Tensor, limits: Tensor, beam: int
) -> list[list[int]]:
    """Find each input's output with the best mean log-probability. One that has ended stays in
    its beam, and writes padding at no cost. One that reaches its limit has no end token."""
    inputs = torch.arange(len(source), device=source.device)  # Those that are not done.
    encoded, state = network.encode(source)
    rows = inputs.repeat_interleave(beam)
    encoded, state = encoded.rows(rows), _rows(state, rows)
    tokens = source.new_full((len(rows), 1), START)  # (inputs × beam, steps)
    totals = torch.full((len(source), beam), -torch.inf, device=source.device)
    totals[:, 0] = 0
    best: dict[int, list[int]] = {}
    while len(inputs):
        log_p, state = _step(network, tokens, encoded, state)
        totals, chosen = (totals.view(-1, 1) + log_p).view(len(inputs), -1).topk(beam)
        firsts = beam * torch.arange(len(inputs), device=source.device)[:, None]
        rows = (firsts + chosen // log_p.shape[1]).flatten()
        tokens = torch.cat([tokens[rows], chosen.view(-1, 1) % log_p.shape[1]], dim=1)
        state = _rows(state, rows)

        outputs = tokens[:, 1:].view(len(inputs), beam, -1)
        has_ended = (outputs[:, :, -1] <= END) & totals.isfinite()
        is_done = (has_ended | totals.isinf()).all(dim=1) | (outputs.shape[2] >= limits[inputs])
        if is_done.any():
            means = totals / (outputs != PAD).sum(dim=2).clamp(min=1) - 1e4 * ~has_ended
            for n in is_done.nonzero()[:, 0].tolist():
                output = outputs[n, means[n].argmax()]
                best[int(inputs[n])] = output[output != PAD].tolist()
            rows = (~is_done).repeat_interleave(beam)
            inputs, totals, tokens = inputs[~is_done], totals[~is_done], tokens[rows]
            encoded, state = encoded.rows(rows), _rows(state, rows)
    return [best[n] for n in range(len(source))]


@torch.no_grad()
def sample(network: EncoderDecoder, source: Tensor, longest: int) -> Tensor:
    """Return (inputs, steps) tokens, each drawn with the probability that the network gives it."""
    encoded, state = network.encode(source)
    tokens = source.new_full((len(source), 1), START)
    for _ in range(longest):
        log_p, state = _step(network, tokens, encoded, state)
        tokens = torch.cat([tokens, torch.multinomial(log_p.exp(), 1)], dim=1)
        if (tokens[:, -1] <= END).all():
            break
    return tokens[:, 1:]


def output_log_probs(logits: Tensor) -> Tensor:
    """Return log-probabilities over the tokens that can be written: real ones and the end."""
    reserved = torch.arange(END, device=logits.device)
    return logits.index_fill(-1, reserved, -torch.inf).log_softmax(dim=-1)


def _step(
    network: EncoderDecoder, tokens: Tensor, encoded: Encoded, state: DecoderState
) -> tuple[Tensor, DecoderState]:
    last = tokens[:, -1:]
    logits, state, _ = network.decode(last, encoded, state)
    log_p, has_ended = output_log_probs(logits[:, 0]), (last[:, 0] == END) | (last[:, 0] == PAD)
    log_p[has_ended] = -torch.inf
    log_p[has_ended, PAD] = 0
    return log_p, state


def _rows(state: DecoderState, rows: Tensor) -> DecoderState:
    return [(h[:, rows], c[:, rows]) for h, c in state]
