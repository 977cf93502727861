"""Time and peak memory beside RapidOCR's default detector, from file to polygons.

python benchmarks/speed.py DATASETS --peer PEER_PYTHON [--models M...]
    [--runtimes onnxruntime openvino] [--keep FOLDER] [--only CASE...]

Run it with the Python of a plain `pip install .`, on an idle machine. peer.py says what
PEER_PYTHON is. The sides take turns, and a case that is repeated gives its median.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent

# Prints the mean time of a call, over pictures that are each given once.
WARM = """
import sys, time
from pathlib import Path
{setup}
first, *rest = sorted(Path(sys.argv[1]).iterdir())[:41]
detect(first)
start = time.perf_counter()
for path in rest:
    detect(path)
print((time.perf_counter() - start) / len(rest))
"""


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def ours(model: str, warm: bool) -> list:
    setup = f"from text_det2 import TextDetector; detect = TextDetector({model!r})"
    cold = ["-m", "text_det2", "detect", "--model", model]
    return [sys.executable, *(["-c", WARM.format(setup=setup)] if warm else cold)]


def theirs(python: str, runtime: str, warm: bool) -> list:
    setup = f"sys.path.append({str(HERE)!r}); import peer; detect = peer.open_peer({runtime!r})"
    return [python, *(["-c", WARM.format(setup=setup)] if warm else [HERE / "peer.py", runtime])]


def measure(command: list, output: Path, times_itself: bool = False) -> Cost:
    with output.open("w") as stream:
        start = time.perf_counter()
        _, status, usage = os.wait4(subprocess.Popen(command, stdout=stream).pid, 0)
        seconds = time.perf_counter() - start
    if status:
        sys.exit(f"{command} failed")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Cost(float(output.read_text()) if times_itself else seconds, megabytes)


def medians(commands: list[list], outputs: list[Path], repeats: int, warm: bool) -> list[Cost]:
    rounds = [
        [measure(*run, warm) for run in zip(commands, outputs, strict=True)] for _ in range(repeats)
    ]
    return [
        Cost(*map(statistics.median, zip(*side, strict=True))) for side in zip(*rounds, strict=True)
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", type=Path)
    parser.add_argument("--peer", required=True)
    parser.add_argument("--keep", type=Path, help="leave the pictures and detections here")
    parser.add_argument("--only", nargs="+", metavar="CASE")
    parser.add_argument("--models", nargs="+", default=["pan", "cascade"])
    parser.add_argument("--runtimes", nargs="+", default=["onnxruntime"], help="of the peer")
    arguments = parser.parse_args()
    scratch = tempfile.TemporaryDirectory()
    folder = arguments.keep or Path(scratch.name)
    street = arguments.datasets / "icdar2015/ch4_test_images"
    signs = arguments.datasets / "total_text/test_images"
    receipts = arguments.datasets / "sroie/train_images"
    # In another process, since a child's peak memory starts from its parent's.
    subprocess.run(
        [sys.executable, HERE / "speed_inputs.py", street, signs, receipts, folder], check=True
    )

    beside_peer = {  # the input, repeats, and whether the process is warm
        "icdar2015": (street, 1, False),
        "total_text": (signs, 1, False),
        "photos": (folder / "photos", 1, False),
        "photos_warm": (folder / "photos", 1, True),
        "receipts": (folder / "receipts", 1, False),
        "pages": (folder / "pages", 1, False),
        "pages_warm": (folder / "pages", 3, True),
        "warm": (street, 3, True),
        "cold": (street / "img_1.jpg", 7, False),
    }
    for case, (path, repeats, warm) in beside_peer.items():
        if case in (arguments.only or beside_peer):
            commands = [[*ours(model, warm), path] for model in arguments.models]
            commands += [[*theirs(arguments.peer, r, warm), path] for r in arguments.runtimes]
            sides = [Path(side).name for side in arguments.models + arguments.runtimes]
            outputs = [folder / f"{case}_{side}.jsonl" for side in sides]
            costs = list(zip(sides, medians(commands, outputs, repeats, warm), strict=True))
            count = len(arguments.models)
            for (model, cost), (runtime, peer) in product(costs[:count], costs[count:]):
                print(
                    f"{model}, {case}: {cost.seconds:.3f} s against {peer.seconds:.3f} s "
                    f"on {runtime}, {peer.seconds / cost.seconds:.2f} times the speed; "
                    f"{cost.megabytes:.0f} MB against {peer.megabytes:.0f} MB",
                    flush=True,
                )
    for model, case in product(arguments.models, ("pixels", "words", "files")):
        if case in (arguments.only or [case]):
            warm = case != "files"
            commands = [[*ours(model, warm), folder / f"{case}_{factor}"] for factor in (1, 10)]
            small, large = medians(commands, [folder / "growth.jsonl"] * 2, 3, warm)
            print(
                f"{model}, ten times the {case}: {large.seconds / small.seconds:.1f} times the "
                f"time; {small.megabytes:.0f} MB to {large.megabytes:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
