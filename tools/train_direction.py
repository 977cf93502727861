"""Trains the classifier that tells which side of a word is its top, and exports it as ONNX.

    DETECTRON2_DATASETS=... python tools/train_direction.py WORK [--steps N] [--overfit]

WORK keeps the strips for later runs, a sheet of them to look at, and the result, direction.onnx,
which ships in text_det2/model_zoo/direction/. It takes about nine minutes on one core.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import torch
from direction_samples import REAL_SETS, Sample, generated_samples, real_samples
from torch import nn
from torch.nn import functional

from text_det2.layout.strips import HEIGHT, WIDTH

BATCH = 128
PENS = 7000
WINDOW = 64  # of a strip's width, in training: it is quicker, and leaves the network modest


class Classifier(nn.Module):
    """(N, HEIGHT, WIDTH) grey levels to (N, 4) log-probabilities of top, right, bottom, left."""

    def __init__(self) -> None:
        super().__init__()

        def layer(inputs: int, outputs: int, kernel: int, stride: int, pad: tuple) -> list:
            convolution = nn.Conv2d(inputs, outputs, kernel, stride, pad, bias=False)
            return [convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)]

        self.layers = nn.Sequential(
            *layer(1, 16, 4, 2, (1, 1)),
            *layer(16, 32, 3, 2, (1, 1)),
            *layer(32, 48, 3, 1, (1, 1)),
            *layer(48, 64, 3, 2, (1, 1)),
            *layer(64, 96, 3, 1, (0, 1)),
        )
        self.sides = nn.Linear(96, 4)

    def forward(self, strips: torch.Tensor) -> torch.Tensor:
        centred = strips[:, None] - strips[:, None].mean((2, 3), keepdim=True)
        scaled = centred / (centred.square().mean((2, 3), keepdim=True) + 4).sqrt()
        return self.sides(self.layers(scaled).mean((2, 3))).float().log_softmax(1)


def cached(path: Path, samples: Callable[..., Iterator[Sample]]) -> tuple[torch.Tensor, ...]:
    if not path.exists():
        strips, sides = zip(*samples(np.random.default_rng(list(path.stem.encode()))), strict=True)
        np.savez(path, strips=strips, sides=sides)
        print(f"{path.stem}: {len(sides)} strips, {time.process_time():.0f} s", flush=True)
    with np.load(path) as arrays:
        return torch.from_numpy(arrays["strips"]), torch.from_numpy(arrays["sides"])


def load_sets(work: Path, part: str) -> dict[str, tuple[torch.Tensor, ...]]:
    makers = {"generated": partial(generated_samples, pens=PENS if part == "fit" else PENS // 20)}
    for name, (pictures, words) in REAL_SETS.items():
        makers[name] = partial(real_samples, name=f"{name}_{part}", pictures=pictures, words=words)
    return {name: cached(work / f"{name}_{part}.npz", make) for name, make in makers.items()}


def augmented(strips: torch.Tensor, sides: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """A window of each strip, slanted and stretched a little. Half are turned over."""
    count = len(strips)
    is_turned = torch.rand(count) < 0.5
    spread = torch.tensor([[0.05, 0.025, 0.15], [0.035, 0.05, 0.05]])
    matrices = torch.tensor([[WINDOW / WIDTH, 0, 0], [0, 1, 0]]) + torch.randn(count, 2, 3) * spread
    matrices[is_turned] *= -1
    grid = functional.affine_grid(matrices, [count, 1, HEIGHT, WINDOW], align_corners=False)
    moved = functional.grid_sample(strips[:, None].float(), grid, "bilinear", "border", False)[:, 0]
    moved[torch.rand(count) < 0.35] *= -1  # light on dark
    return moved, (sides + 2 * is_turned) % 4


def train(model: Classifier, strips: torch.Tensor, sides: torch.Tensor, steps: int) -> None:
    optimizer = torch.optim.AdamW(model.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, steps, pct_start=0.1)
    model.train().to(memory_format=torch.channels_last)
    losses = []
    for step in range(1, steps + 1):
        chosen = torch.randint(len(sides), (BATCH,))
        inputs, targets = augmented(strips[chosen], sides[chosen])
        with torch.autocast("cpu", torch.bfloat16):
            loss = functional.nll_loss(model(inputs), targets)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
        losses.append(loss.item())
        if step % (steps // 10) == 0:
            recent = np.mean(losses[-steps // 10 :])
            print(f"step {step}: loss {recent:.3f}, {time.process_time():.0f} s", flush=True)
    model.eval()


@torch.no_grad()
def report(model: Classifier, name: str, strips: torch.Tensor, sides: torch.Tensor) -> None:
    scores = torch.cat([model(batch.float()) for batch in strips.split(BATCH)])
    lead = scores.max(1).values - scores[torch.arange(len(sides)), sides]
    print(f"{name}: {(lead == 0).float().mean():.1%} of {len(sides)} right,", end=" ")
    print(f"{(lead > 5).sum()} wrong at odds of 150 to 1")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--steps", type=int, default=10_000)
    parser.add_argument("--overfit", action="store_true", help="learn 64 strips, as a check")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    torch.manual_seed(0)
    strips, sides = map(torch.cat, zip(*load_sets(arguments.work, "fit").values(), strict=True))
    few = torch.randperm(len(sides))[:64]
    shown = [strips[sides == side][:: (sides == side).sum() // 120][:120] for side in (0, 3)]
    sheet = functional.pad(torch.cat(shown), (2, 2, 2, 2)).unflatten(0, (-1, 10))
    cv2.imwrite(
        arguments.work / "sheet.png", sheet.transpose(1, 2).flatten(2).flatten(0, 1).numpy()
    )

    model = Classifier()
    if arguments.overfit:
        train(model, strips[few], sides[few], 100)
        return report(model, "the same strips", strips[few], sides[few])
    train(model, strips, sides, arguments.steps)
    torch.save(model.state_dict(), arguments.work / "direction.pth")
    torch.onnx.export(
        model,
        (strips[:2].float(),),
        arguments.work / "direction.onnx",
        input_names=["strips"],
        output_names=["sides"],
        dynamic_axes={"strips": {0: "words"}, "sides": {0: "words"}},
        dynamo=False,
    )
    for name, held_out in load_sets(arguments.work, "val").items():
        report(model, name, *held_out)


if __name__ == "__main__":
    main()
