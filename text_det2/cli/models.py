"""`text-det2 models`."""

import click

from ..model_zoo import DEFAULT_MODEL, MODELS


@click.command
def models() -> None:
    """List the shipped models."""
    for name, model in MODELS.items():
        default = " (default)" if name == DEFAULT_MODEL else ""
        print(f"{name}{default}: {model.summary}; {model.config}")
    print("The weights were trained on data with terms of its own: see the NOTICE file.")
