"""A stored model's folder, and the description that an export keeps inside its first stage."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..errors import InputError
from .backend import Settings
from .family import FAMILIES, Family

MANIFEST_KEY = "text_det2"
FORMAT_VERSION = 3


def is_run_folder(folder: Path) -> bool:
    return (folder / "config.yaml").is_file()


def stage_file(folder: Path, stage: str, int8: bool = False) -> Path:
    return folder / (f"{stage}.int8.onnx" if int8 else f"{stage}.onnx")


def write_manifest(settings: Settings, family: Any) -> str:
    names = {"format_version": FORMAT_VERSION, "family": family.name}
    return json.dumps(names | {"settings": asdict(settings), "options": asdict(family)})


def read_manifest(text: str, outputs: Sequence[str]) -> tuple[Settings, Family]:
    """`outputs` are the names of those of the first stage."""
    manifest = json.loads(text)
    if (version := manifest["format_version"]) > FORMAT_VERSION:
        raise InputError(
            f"it is in export format {version}, and this text_det2 reads up to {FORMAT_VERSION}. "
            "Upgrade text_det2."
        )
    if version < 3:
        manifest |= _family_of_older(manifest, outputs)
    if (name := manifest["family"]) not in FAMILIES:
        raise InputError(f"its family {name!r} is not registered. Name its module with --import.")
    return Settings(**manifest["settings"]), FAMILIES[name].from_options(manifest["options"])


def _family_of_older(manifest: dict[str, Any], outputs: Sequence[str]) -> dict[str, Any]:
    """Formats 1 and 2 name no family, and format 1 has no text map."""
    manifest["settings"]["most_enlarged"] = 1.5
    has_text_map = manifest["settings"].pop("has_text_map", False)
    if "blocks" in manifest["decoder"]:
        return {"family": "cascade", "options": manifest["decoder"]}
    switched_off = dict.fromkeys(["straight_fill", "text_weight", "page_margin", "rescued_fit"], 0)
    options = {
        "decoder": switched_off | {"page_power": 1} | manifest["decoder"],
        "limit": manifest["proposals"],
        "levels": [name for name in outputs[2:] if name != "text_map"],
        "has_text_map": has_text_map,
        "has_refiner": manifest.get("has_refiner", False),
        "has_masks": manifest["has_masks"],
    }
    return {"family": "pan", "options": options}
