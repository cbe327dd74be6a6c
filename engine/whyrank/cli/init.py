"""`whyrank init`: a first model file, drafted from a table."""

from pathlib import Path

import click


@click.command()
@click.argument("table", type=click.Path(path_type=Path))
def init(table: Path) -> None:
    """Draft a model file from a table."""
    raise click.UsageError("drafting is not written yet.")
