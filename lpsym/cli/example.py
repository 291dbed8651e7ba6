"""`lpsym example`."""

from importlib.resources import files
from pathlib import Path

import click

from lpsym.cli.options import force_option
from lpsym.saving import save
from lpsym.statements.errors import InvalidInput


@click.command()
@click.argument("path", type=Path, default="example.claims")
@force_option
def example(path: Path, force: bool) -> None:
    """Write a short claims file to start from (example.claims by default)."""
    try:
        # It is the user's to edit, so it gets no stamp.
        save(path, (files("lpsym.cli") / "example.claims").read_bytes(), force=force)
    except InvalidInput as error:
        raise click.UsageError(error.message) from None
    click.echo(f"Wrote {path}. Next: lpsym check {path}")
