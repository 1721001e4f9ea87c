"""Training in 16 bits, on the processors and GPUs that multiply them faster."""

import torch


def mixed_precision(
    device: torch.device, *, is_training: bool, is_recurrent: bool = False
) -> torch.autocast:
    """Return a context for 16-bit training. Weights and later predictions stay in 32 bits.

    Wrap only layers whose inputs come in few shapes: on a CPU a kernel is compiled for each.
    """
    if device.type == "cuda":
        # cuDNN may run recurrent layers in float16, whose small gradients would need scaling.
        helps = not is_recurrent and torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.autocast("cuda", torch.bfloat16 if helps else None, is_training and helps)
    helps = device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16", False))
    return torch.autocast("cpu", torch.bfloat16, is_training and helps)
