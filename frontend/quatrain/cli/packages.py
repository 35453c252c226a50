"""`fetch`."""

from __future__ import annotations

from pathlib import Path

import click

import quatrain
from quatrain.cli.console import Console
from quatrain.cli.options import PATH, command


@command()
@click.argument("folder", type=PATH, default=".")
def fetch(console: Console, folder: Path) -> None:
    """Download the git dependencies of quatrain.toml."""
    with console.working("fetching"):
        fetched = quatrain.fetch(folder)
    for dependency in fetched:
        console.status(f"fetched {dependency.name} at {dependency.rev}")
    if not fetched:
        console.status("every dependency is here")
