"""The optimisers that `SOLVER.OPTIMIZER` can name."""

from typing import Any

import torch
from detectron2 import solver
from detectron2.config import CfgNode
from torch import Tensor, nn

_MUON_MOMENTUM = 0.9
# A quintic that drives every singular value towards 1 (Jordan and colleagues' coefficients).
_QUINTIC = (3.4445, -4.7750, 2.0315)


def orthogonalised(matrix: Tensor) -> Tensor:
    """`matrix` with the same singular vectors, and all singular values near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    a, b, c = _QUINTIC
    # Each step multiplies by a polynomial of the small Gram matrix, so only that is iterated.
    matrix = matrix / (matrix.norm() + 1e-12)
    gram = matrix @ matrix.T
    product = identity = torch.eye(len(gram), device=gram.device)
    for _ in range(5):
        step = torch.addmm(a * identity + b * gram, gram, gram, alpha=c)
        product, gram = step @ product, step @ gram @ step
    return product @ matrix


class Muon(torch.optim.AdamW):
    """Orthogonalised momentum for groups marked `muon`, at AdamW's step size. AdamW for the rest.

    PyTorch's own Muon takes no convolutions and works in bfloat16, which most CPUs emulate.
    """

    @torch.no_grad()
    @torch.autocast("cpu", enabled=False)
    def step(self, closure: None = None) -> None:
        for group in self.param_groups:
            for weight in group["params"] if group.get("muon") else ():
                if weight.grad is not None:
                    self._move(weight, group["lr"], group["weight_decay"])
                    weight.grad = None  # AdamW passes over weights without a gradient
        super().step()

    def _move(self, weight: Tensor, rate: float, decay: float) -> None:
        state = self.state[weight]
        if not state:
            state.update(step=torch.zeros(()), momentum=torch.zeros_like(weight))
        momentum = state["momentum"].lerp_(weight.grad, 1 - _MUON_MOMENTUM)
        update = orthogonalised(weight.grad.lerp(momentum, _MUON_MOMENTUM).flatten(1))
        size = 0.2 * max(update.shape) ** 0.5
        weight.mul_(1 - rate * decay).sub_(update.reshape(weight.shape), alpha=rate * size)


def _is_hidden_matrix(weight: Tensor) -> bool:
    """Not a norm's scale, a bias, a depthwise filter or a small output layer."""
    return weight.ndim >= 2 and min(weight.shape[:2]) >= 16


def build_optimizer(cfg: CfgNode, model: nn.Module) -> torch.optim.Optimizer:
    weights = [weight for weight in model.parameters() if weight.requires_grad]
    if cfg.SOLVER.OPTIMIZER == "SGD":
        optimizer = solver.build_optimizer(cfg, model)
    else:
        is_muon = cfg.SOLVER.OPTIMIZER == "Muon"
        groups: list[dict[str, Any]] = [
            {"params": [w for w in weights if _is_hidden_matrix(w)], "muon": is_muon},
            {"params": [w for w in weights if w.ndim >= 2 and not _is_hidden_matrix(w)]},
            {"params": [w for w in weights if w.ndim < 2], "weight_decay": 0.0},
        ]
        optimizer = (Muon if is_muon else torch.optim.AdamW)(
            groups, lr=cfg.SOLVER.BASE_LR, weight_decay=cfg.SOLVER.WEIGHT_DECAY, foreach=True
        )

    def clip(*_: Any) -> None:
        nn.utils.clip_grad_norm_(weights, cfg.SOLVER.MAX_GRADIENT_NORM, foreach=True)

    if cfg.SOLVER.MAX_GRADIENT_NORM:
        optimizer.register_step_pre_hook(clip)
    return optimizer
