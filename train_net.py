#!/usr/bin/env python
"""Train or evaluate a text detector."""

import argparse

from text_det2.errors import MissingPackageError, hide_future_warnings, require_training_stack

EXAMPLES = """examples:
  %(prog)s --config-file configs/General/pan_rcnn_lite.yaml \\
      --train labels.json pictures/ OUTPUT_DIR output/mine
  %(prog)s --config-file configs/ICDAR2015/pan_rcnn_X_50.yaml --num-gpus 4
  %(prog)s --config-file configs/General/pan_rcnn_lite.yaml --eval-only MODEL.WEIGHTS model.pth
"""


def argument_parser() -> argparse.ArgumentParser:
    from detectron2.engine import default_argument_parser

    parser = default_argument_parser(epilog=EXAMPLES)
    for option, purpose in [("--train", "train on"), ("--val", "evaluate on")]:
        parser.add_argument(
            option,
            nargs=2,
            action="append",
            metavar=("LABELS", "IMAGES"),
            help=f"{purpose} these labels and pictures, not on the config's sets; may be repeated",
        )
    parser.add_argument(
        "--classes",
        action="append",
        metavar="NAME,...",
        help="the classes that are text, in the labels of --train and --val",
    )
    parser.add_argument(
        "--import",
        dest="imports",
        action="append",
        default=[],
        metavar="MODULE",
        help="first import this module or .py file, which registers your trunk or data set",
    )
    return parser


if __name__ == "__main__":
    hide_future_warnings()
    try:
        require_training_stack()
    except MissingPackageError as error:
        raise SystemExit(f"error: {error}") from None

    from text_det2.engine.launch import main

    parser = argument_parser()
    args = parser.parse_args()
    if not args.config_file:
        parser.error("--config-file is required")
    main(args)
