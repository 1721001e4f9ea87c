"""Which words a network's answer is most sensitive to."""

from collections.abc import Callable

import torch
from torch import Tensor


def gradients(score: Callable[..., Tensor], *embedded: Tensor) -> tuple[Tensor, ...]:
    """Return ∂ score / ∂ embedding for each of the embedded inputs, in their shapes."""
    inputs = [x.detach().requires_grad_() for x in embedded]
    with torch.enable_grad():
        return torch.autograd.grad(score(*inputs).sum(), inputs)


def gradient_norms(score: Callable[..., Tensor], *embedded: Tensor) -> list[Tensor]:
    """Return each word's ‖∂ score / ∂ embedding‖: how much it matters, but not in which way."""
    return [gradient.norm(dim=-1) for gradient in gradients(score, *embedded)]


def gradient_times_input(score: Callable[[Tensor], Tensor], embedded: Tensor) -> Tensor:
    """Return, to first order, what the score would lose without each word."""
    return (gradients(score, embedded)[0] * embedded.detach()).sum(dim=-1)
