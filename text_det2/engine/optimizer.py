"""The optimisers that `SOLVER.OPTIMIZER` can name."""

from collections import defaultdict
from typing import Any

import torch
from detectron2 import solver
from detectron2.config import CfgNode
from torch import Tensor, nn

_MUON_MOMENTUM = 0.9
# A quintic that drives every singular value towards 1 (Jordan and colleagues' coefficients).
_QUINTIC = (3.4445, -4.7750, 2.0315)


def orthogonalised(matrices: list[Tensor]) -> list[Tensor]:
    """Wide matrices of one height, with the same singular vectors, and singular values near 1."""
    a, b, c = _QUINTIC
    # Each step multiplies by a polynomial of the small Gram matrix, so only that is iterated.
    gram = torch.stack([matrix @ matrix.T for matrix in matrices])
    squared_norms = gram.diagonal(dim1=1, dim2=2).sum(dim=1)[:, None, None] + 1e-24
    identity = torch.eye(gram.shape[1], device=gram.device)
    gram, product = gram / squared_norms, identity * squared_norms.rsqrt()
    for _ in range(5):
        step = torch.baddbmm(a * identity + b * gram, gram, gram, alpha=c)
        product, gram = step @ product, step @ gram @ step
    return [left @ matrix for left, matrix in zip(product, matrices, strict=True)]


class Muon(torch.optim.AdamW):
    """Orthogonalised momentum for groups marked `muon`, at AdamW's step size. AdamW for the rest.

    PyTorch's own Muon takes no convolutions and works in bfloat16, which most CPUs emulate.
    """

    @torch.no_grad()
    def step(self, closure: None = None) -> None:
        for group in self.param_groups:
            by_rank = defaultdict(list)  # a GPU takes those of one rank together
            for weight in group["params"] if group.get("muon") else ():
                if weight.grad is not None:
                    by_rank[min(len(weight), weight.numel() // len(weight))].append(weight)
            for weights in by_rank.values():
                with torch.autocast(weights[0].device.type, enabled=False):
                    self._move(weights, group["lr"], group["weight_decay"])
        super().step()

    def _move(self, weights: list[Tensor], rate: float, decay: float) -> None:
        for weight in weights:
            if not self.state[weight]:
                self.state[weight].update(step=torch.zeros(()), momentum=torch.zeros_like(weight))
        momenta = [self.state[weight]["momentum"] for weight in weights]
        gradients = [weight.grad for weight in weights]
        torch._foreach_lerp_(momenta, gradients, 1 - _MUON_MOMENTUM)
        torch._foreach_lerp_(gradients, momenta, _MUON_MOMENTUM)
        torch._foreach_mul_(weights, 1 - rate * decay)
        matrices = [gradient.flatten(1) for gradient in gradients]
        updates = orthogonalised([m.T if len(m) > m.shape[1] else m for m in matrices])
        for weight, update in zip(weights, updates, strict=True):
            size = 0.2 * update.shape[1] ** 0.5
            update = update.T if len(weight) > len(update) else update
            weight.sub_(update.reshape(weight.shape), alpha=rate * size)
            weight.grad = None  # AdamW passes over weights without a gradient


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
