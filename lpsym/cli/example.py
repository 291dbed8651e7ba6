"""`lpsym example`."""

from importlib.resources import files
from pathlib import Path

import click


@click.command()
@click.argument("path", type=Path, default="example.claims")
def example(path: Path) -> None:
    """Write a short claims file to start from (example.claims by default)."""
    try:
        with path.open("xb") as file:
            file.write((files("lpsym.cli") / "example.claims").read_bytes())
    except OSError as error:
        raise click.UsageError(f"{path} cannot be written ({error.strerror}): choose another name") from None
    click.echo(f"Wrote {path}. Next: lpsym check {path}")
