"""Errors that the commands show as a message, without a traceback."""

from importlib.util import find_spec


class InputError(ValueError):
    """Something the user supplied is missing or wrong. The message names it and says why."""


class MissingPackageError(ImportError):
    """The job needs packages that a plain install lacks. The message says how to get them."""


def require_training_stack() -> None:
    """Stop, saying what to install, unless PyTorch, Detectron2 and timm are all here."""
    missing = [name for name in ("torch", "detectron2", "timm") if find_spec(name) is None]
    if missing:
        raise MissingPackageError(
            f"Training, exporting and opening a run folder need {', '.join(missing)}. "
            "In a clone of text_det2, `make env` installs everything into .conda/. By hand: "
            "`conda install -c conda-forge python=3.12 detectron2`, then "
            "`pip install '.[train]'` in the clone."
        )
