"""Training in 16 bits, on the processors that multiply them about twice as fast."""

import torch


def mixed_precision(device: torch.device, *, is_training: bool) -> torch.autocast:
    """Weights, and whatever is predicted afterwards, stay in 32 bits.

    Wrap only layers whose inputs come in few shapes: a kernel is compiled for each.
    """
    has_instructions = torch.cpu.get_capabilities().get("avx512_bf16", False)
    helps = is_training and device.type == "cpu" and bool(has_instructions)
    return torch.autocast("cpu", torch.bfloat16, enabled=helps)
