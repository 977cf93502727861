"""Training with batch norm's statistics frozen, while its scales and shifts still learn."""

from functools import partial
from itertools import pairwise

from timm.layers import BatchNormAct2d, ConvNormAct
from timm.models import MobileNetV3Features
from timm.models._efficientnet_blocks import ConvBnAct
from torch import Tensor, nn
from torch.nn.modules.batchnorm import _BatchNorm

# In these, a norm that is listed after a convolution is all that reads its output.
_CHAINS = (nn.Sequential, ConvNormAct, ConvBnAct, MobileNetV3Features)


def freeze_norms(model: nn.Module, *, only_fixed: bool = False) -> None:
    """Checkpoints keep their form. A norm moves into its convolution where it can, for speed.

    With `only_fixed`, the norms whose own weights train are left as they are.
    """
    norms = {layer for layer in model.modules() if isinstance(layer, _BatchNorm)}
    if only_fixed:
        norms = {norm for norm in norms if norm.affine and not norm.weight.requires_grad}
    for norm in norms:
        norm.eval().train = partial(_stay, norm)
    for module in model.modules():
        for conv, norm in pairwise(module.children() if type(module) in _CHAINS else ()):
            is_plain = type(conv) is nn.Conv2d and type(norm) in (nn.BatchNorm2d, BatchNormAct2d)
            if is_plain and norm in norms:
                conv.forward = partial(_folded, conv, norm)
                # All that is left to do is the activation, which timm's norms hold.
                norm.forward = nn.Sequential(*norm.children()).forward


def _stay(norm: nn.Module, mode: bool = True) -> nn.Module:
    return norm


def _folded(conv: nn.Conv2d, norm: nn.BatchNorm2d, features: Tensor) -> Tensor:
    scale = norm.weight * (norm.running_var + norm.eps).rsqrt()
    mean = norm.running_mean if conv.bias is None else norm.running_mean - conv.bias
    weight = conv.weight * scale[:, None, None, None]
    return conv._conv_forward(features, weight, norm.bias - mean * scale)
