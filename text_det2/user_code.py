"""`--import`: the only way in which a user's own code gets run."""

import sys
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from .errors import InputError


def import_user_modules(modules: Iterable[str]) -> None:
    """Import each module, given by name or as a `.py` file, for what it registers."""
    for module in modules:
        path = Path(module)
        folder, name = (path.parent, path.stem) if path.suffix == ".py" else (Path(), module)
        sys.path.insert(0, str(folder.resolve()))
        try:
            import_module(name)
        except ModuleNotFoundError as error:
            raise InputError(f"--import {module}: {error}") from error
