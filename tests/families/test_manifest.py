"""Format 1 is tested by the exports in tests/stored."""

import json

import pytest

from text_det2 import InputError
from text_det2.families import FAMILIES
from text_det2.families.manifest import FORMAT_VERSION, read_manifest, write_manifest
from text_det2.families.pan.family import ProposalLimit

FORMAT_2 = """{
"settings": {"threshold": 0.68, "sizing": "pyramid", "short_side": 720, "max_side": 1600,
    "shape": "", "size_multiple": 16, "fill": [124, 116, 104], "has_text_map": true},
"decoder": {"nms_threshold": 0.3, "mask_frame": "quad", "mask_margin": 0.2,
    "mask_min_thickness": 16.0, "straight_fill": 0.85, "refined_scores": [0.25, 0.8],
    "refiner_nms_threshold": 0.6, "refiner_passes": 2, "refiner_weight": 0.5, "text_weight": 0.5,
    "page_power": 0.6, "rescued_fit": 0.6},
"proposals": {"least": 300, "per_megapixel": 5000},
"has_masks": true, "has_refiner": true, "format_version": 2}"""


def test_format_2_keeps_its_text_map_and_is_written_again_whole():
    settings, family = read_manifest(FORMAT_2, ["boxes", "logits", "p2", "p3", "p4", "text_map"])
    assert (family.name, family.levels) == ("pan", ["p2", "p3", "p4"])
    assert family.has_text_map and family.has_refiner and family.has_masks
    assert vars(family.decoder) == json.loads(FORMAT_2)["decoder"] | {"page_margin": 0}
    assert (settings.threshold, family.limit) == (0.68, ProposalLimit(300, 5000))
    assert read_manifest(write_manifest(settings, family), []) == (settings, family)


def test_a_manifest_of_an_unknown_family_says_how_to_register_it():
    assert "nobody" not in FAMILIES
    with pytest.raises(InputError, match=r"'nobody' is not registered.*--import"):
        read_manifest(json.dumps({"format_version": FORMAT_VERSION, "family": "nobody"}), [])
