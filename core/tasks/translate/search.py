"""Writing outputs: by beam search, of which greedy search is the narrowest, or at random."""

import torch
from torch import Tensor

from core.tasks.translate.network import Encoded, EncoderDecoder, Memory
from core.tasks.translate.units import END, PAD, START


@torch.no_grad()
def beam_search(
    network: EncoderDecoder, source: Tensor, limits: Tensor, beam: int
) -> list[list[int]]:
    """For each input, the output with the best mean log-probability. One that has ended stays in
    its beam, and writes padding at no cost. One that reaches its limit has no end mark."""
    inputs = torch.arange(len(source), device=source.device)  # Those that are not done.
    encoded, memory = network.encode(source)
    rows = inputs.repeat_interleave(beam)
    encoded, memory = encoded.rows(rows), _rows(memory, rows)
    written = source.new_full((len(rows), 1), START)  # (inputs × beam, steps)
    totals = torch.full((len(source), beam), -torch.inf, device=source.device)
    totals[:, 0] = 0
    best: dict[int, list[int]] = {}
    while len(inputs):
        logs, memory = _next_logs(network, written, encoded, memory)
        totals, chosen = (totals.view(-1, 1) + logs).view(len(inputs), -1).topk(beam)
        firsts = beam * torch.arange(len(inputs), device=source.device)[:, None]
        rows = (firsts + chosen // logs.shape[1]).flatten()
        written = torch.cat([written[rows], chosen.view(-1, 1) % logs.shape[1]], dim=1)
        memory = _rows(memory, rows)

        outputs = written[:, 1:].view(len(inputs), beam, -1)
        has_ended = (outputs[:, :, -1] <= END) & totals.isfinite()
        is_done = (has_ended | totals.isinf()).all(dim=1) | (outputs.shape[2] >= limits[inputs])
        if is_done.any():
            means = totals / (outputs != PAD).sum(dim=2).clamp(min=1) - 1e4 * ~has_ended
            for n in is_done.nonzero()[:, 0].tolist():
                output = outputs[n, means[n].argmax()]
                best[int(inputs[n])] = output[output != PAD].tolist()
            rows = (~is_done).repeat_interleave(beam)
            inputs, totals, written = inputs[~is_done], totals[~is_done], written[rows]
            encoded, memory = encoded.rows(rows), _rows(memory, rows)
    return [best[n] for n in range(len(source))]


@torch.no_grad()
def sample(network: EncoderDecoder, source: Tensor, longest: int) -> Tensor:
    """(inputs, steps): each unit is drawn with the network's own probability."""
    encoded, memory = network.encode(source)
    written = source.new_full((len(source), 1), START)
    for _ in range(longest):
        logs, memory = _next_logs(network, written, encoded, memory)
        written = torch.cat([written, torch.multinomial(logs.exp(), 1)], dim=1)
        if (written[:, -1] <= END).all():
            break
    return written[:, 1:]


def writable(scores: Tensor) -> Tensor:
    """Log-probabilities over the end mark and the real units."""
    reserved = torch.arange(END, device=scores.device)
    return scores.index_fill(-1, reserved, -torch.inf).log_softmax(dim=-1)


def _next_logs(
    network: EncoderDecoder, written: Tensor, encoded: Encoded, memory: Memory
) -> tuple[Tensor, Memory]:
    last = written[:, -1:]
    scores, memory, _ = network.decode(last, encoded, memory)
    logs, has_ended = writable(scores[:, 0]), (last[:, 0] == END) | (last[:, 0] == PAD)
    logs[has_ended] = -torch.inf
    logs[has_ended, PAD] = 0
    return logs, memory


def _rows(memory: Memory, rows: Tensor) -> Memory:
    return [(h[:, rows], c[:, rows]) for h, c in memory]
