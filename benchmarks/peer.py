"""RapidOCR's default detector, with the command line and the output of `text-det2 detect`.

PEER_PYTHON benchmarks/peer.py onnxruntime|openvino PICTURE_OR_FOLDER

PEER_PYTHON has an environment of its own, with `pip install rapidocr onnxruntime openvino`.
"""

import json
import os
import sys
from pathlib import Path

os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def open_peer(runtime="onnxruntime"):
    from rapidocr import EngineType, RapidOCR

    engine = RapidOCR(params={"Global.log_level": "error", "Det.engine_type": EngineType(runtime)})
    return lambda path: engine(path, use_det=True, use_cls=False, use_rec=False)


if __name__ == "__main__":
    detect, given = open_peer(sys.argv[1]), Path(sys.argv[2])
    for path in sorted(given.iterdir()) if given.is_dir() else [given]:
        result = detect(path)
        found = (
            [] if result.boxes is None else zip(result.boxes.tolist(), result.scores, strict=True)
        )
        instances = [{"polygon": box, "quad": box, "score": float(score)} for box, score in found]
        print(json.dumps({"image": str(path), "instances": instances}))
