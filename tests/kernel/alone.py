"""The kernel in a folder of its own, run by a Python that can import only it, python-flint and the standard library."""

import shutil
import subprocess
import sys
from pathlib import Path

import flint

import lpsym.kernel


def copy_kernel(folder):
    shutil.copytree(Path(lpsym.kernel.__file__).parent, folder / "lpsym" / "kernel")
    (folder / "flint").symlink_to(Path(flint.__file__).parent, target_is_directory=True)
    return folder


def run_python(folder, *arguments):
    """-S leaves out the installed packages, and -E the paths in the environment."""
    command = [sys.executable, "-S", "-E", "-X", "utf8", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)


def run_kernel(folder, *certificates):
    """The exit status and the output."""
    finished = run_python(folder, "-m", "lpsym.kernel", *certificates)
    assert finished.stderr == ""
    return finished.returncode, finished.stdout
