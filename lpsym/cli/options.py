"""The options that several commands share."""

import os

import click

from lpsym.processes import DEFAULT_MEGABYTES, DEFAULT_SECONDS, Limits, processors

_MOST_JOBS = 8


def _positive(_context: click.Context, _option: click.Parameter, amount: float) -> float:
    if not amount > 0:
        raise click.BadParameter("give a number above 0")
    return amount


def default_jobs(limits: Limits) -> int:
    """One for each processor, so long as all of them at their limit would fill at most half of the memory."""
    if not hasattr(os, "sysconf"):
        return min(processors(), _MOST_JOBS)
    megabytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e6
    return max(1, min(processors(), _MOST_JOBS, int(megabytes / 2 / limits.megabytes)))


force_option = click.option("--force", is_flag=True, help="Replace a file that lpsym did not write, or that is edited.")
require_kernel_option = click.option(
    "--require-kernel", is_flag=True, help="Accept only the verdicts that the kernel has checked."
)
timeout_option = click.option(
    "--timeout",
    type=float,
    default=DEFAULT_SECONDS,
    callback=_positive,
    metavar="SECONDS",
    help=f"The time for each claim, after which it is undecided (default {DEFAULT_SECONDS:g}).",
)
memory_option = click.option(
    "--memory",
    type=float,
    default=DEFAULT_MEGABYTES,
    callback=_positive,
    metavar="MB",
    help=f"The megabytes for each claim, past which it is undecided (default {DEFAULT_MEGABYTES:g}).",
)
jobs_option = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(min=1),
    metavar="N",
    help=f"How many claims to check at once (default: one for each processor, up to {_MOST_JOBS}, as memory allows).",
)
