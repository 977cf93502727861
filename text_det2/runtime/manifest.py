"""An exported model's files, and the description that is stored inside the first of them."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from ..errors import InputError

PAN_STAGES = "proposals.onnx", "quads.onnx", "refiner.onnx", "masks.onnx"
PROPOSAL_STAGE, QUAD_STAGE, REFINE_STAGE, MASK_STAGE = PAN_STAGES
CASCADE_STAGES = "blocks.onnx", "lines.onnx", "instances.onnx", "english.onnx"
FIRST_STAGES = PAN_STAGES[0], CASCADE_STAGES[0]
MANIFEST_KEY = "text_det2"
TEXT_MAP = "text_map"  # an output of the proposal stage, if the model has one
FORMAT_VERSION = 2  # 1 had no text map, and reads as a model without one


@dataclass(frozen=True)
class Manifest:
    settings: dict[str, Any]  # the fields of Settings
    decoder: dict[str, Any]  # of QuadDecoder or CascadeDecoder
    proposals: dict[str, Any] = field(default_factory=dict)  # of ProposalLimit
    has_masks: bool = False
    has_refiner: bool = False
    format_version: int = FORMAT_VERSION

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Manifest":
        fields = json.loads(text)
        if fields["format_version"] > FORMAT_VERSION:
            raise InputError(
                f"it is in export format {fields['format_version']}, and this text_det2 reads up "
                f"to {FORMAT_VERSION}. Upgrade text_det2."
            )
        return cls(**fields)
