"""Runs lpsym and its peers on the same inputs, confirms that they agree, and prints a table.

uv run --group peers python -m benchmarks.peers [--only WORD] [--patience SECONDS]
"""

import multiprocessing
import os
import resource
import sys
import time
from importlib import import_module

import click

from benchmarks import linear_programs, polynomials, processes, sequential, sufficiency

JOBS = [
    *polynomials.RISKS,
    *sequential.JOBS,
    *processes.JOBS,
    *sufficiency.JOBS,
    *polynomials.SIGNS,
    *linear_programs.JOBS,
]
REPEATS = 3


def processor_seconds():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def measure(number, name, pipe):
    """In a process of its own, so that nothing is cached. Imports and the making of inputs are not timed."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    job = JOBS[number]
    contender = job.contenders[name]
    for module in contender.imports:
        import_module(module)
    inputs = job.inputs()
    start = processor_seconds()
    found = contender(*inputs)
    seconds = processor_seconds() - start
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    pipe.send((seconds, peak / 1024, str(found() if callable(found) else found)))


def once(number, name, patience):
    """Seconds, megabytes and the answer, or None after the patience runs out."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=measure, args=(number, name, theirs))
    process.start()
    theirs.close()
    try:
        return ours.recv() if ours.poll(patience + 3) else None
    except EOFError:
        sys.exit(f"{name} failed on {JOBS[number].title}")
    finally:
        process.kill()


def best(number, name, patience):
    runs = [once(number, name, patience)]
    while runs[0] and runs[0][0] < 2 and len(runs) < REPEATS:
        runs.append(once(number, name, patience))
    return min(filter(None, runs), default=None)


@click.command()
@click.option("--only", default="", help="Run the jobs whose title has this in it.")
@click.option("--patience", default=30, help="Seconds after which a peer is stopped.")
def main(only, patience):
    # SymPy would otherwise borrow lpsym's own FLINT, and one BLAS thread keeps processor time honest.
    os.environ.update(SYMPY_GROUND_TYPES="gmpy", OPENBLAS_NUM_THREADS="1", PYTHONINTMAXSTRDIGITS="0")
    print("| job | lpsym, s | MB | peer | s | MB | ratio | target |\n|---|--:|--:|---|--:|--:|--:|--:|")
    for number, job in enumerate(JOBS):
        if only not in job.title:
            continue
        seconds, memory, answer = best(number, "lpsym", 600)
        for name in list(job.contenders)[1:]:
            peer = best(number, name, patience)
            if peer and peer[2] != answer:
                sys.exit(f"{job.title}: lpsym has {answer[:200]} and {name} has {peer[2][:200]}")
            figures = f"{peer[0]:.2f} | {peer[1]:.0f} | {peer[0] / seconds:.1f}" if peer else None
            figures = figures or f"over {patience} | | over {patience / seconds:.0f}"
            print(f"| {job.title} | {seconds:.3f} | {memory:.0f} | {name} | {figures} | {job.target} |", flush=True)


if __name__ == "__main__":
    main()
