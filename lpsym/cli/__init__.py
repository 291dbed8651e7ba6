"""The `lpsym` command."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, NoReturn

import click

from lpsym.judge.collector import rare_collections

# Each is the function of that name in the module of that name, which is imported only if it runs.
COMMANDS = ["check", "verify", "report", "example"]
_CLOSED_PIPE = 141
"""What a shell reports for a program that SIGPIPE ends."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return getattr(import_module(f"lpsym.cli.{cmd_name}"), cmd_name) if cmd_name in COMMANDS else None

    def main(self, *args: Any, **options: Any) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        # Like Ctrl-C, this unwinds the stack, which ends the workers.
        previous = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
        try:
            with _with_its_own_status(), rare_collections():
                return super().main(*args, **options)
        finally:
            signal.signal(signal.SIGTERM, previous)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _with_its_own_status():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _with_its_own_status():
            return super().invoke(ctx)


@contextmanager
def _with_its_own_status() -> Iterator[None]:
    """Click and Python end a run that is cut short with status 1, which here means that a claim failed."""
    try:
        yield
    except (click.ClickException, click.exceptions.Exit):
        raise
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except BrokenPipeError:
        _give_up(_CLOSED_PIPE)
    except OSError as error:
        _give_up(2, f"lpsym could not finish: {error.strerror or error}")
    except MemoryError:
        _give_up(2, "lpsym could not finish: it ran out of memory")
    except Exception as error:
        _give_up(2, f"lpsym failed, which is a bug to report: {error!r}")


def _give_up(status: int, message: str = "") -> NoReturn:
    with suppress(OSError):
        click.echo(message, nl=bool(message), err=True)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            # Python would try again as it exits, and then change the status.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="lpsym")
def main() -> None:
    """Check claims about statistical experiments exactly."""
    # Python's last collection would take a sixth of a short run.
    atexit.register(gc.freeze)
