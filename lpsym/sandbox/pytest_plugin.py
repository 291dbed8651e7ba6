"""A pytest plugin that collects .claims files, with a test for each verdict.

pytest loads it on every start, in every project. So lpsym itself is imported only once there is a claims file.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from lpsym.sandbox.collection import ClaimsFile


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("claims_timeout", "seconds that lpsym allows each claim in a .claims file", default="60")
    parser.addini("claims_memory", "megabytes that lpsym allows each claim in a .claims file", default="1500")
    parser.addini("claims_require_kernel", "accept only verdicts that lpsym's kernel has checked", "bool", False)


def pytest_report_teststatus(report: pytest.TestReport, config: pytest.Config) -> tuple[str, str, str] | None:
    """With -v, a verdict that passes says who checked it."""
    for name, value in getattr(report, "user_properties", ()):
        if (
            name == "lpsym_checked_by"
            and report.when == "call"
            and report.passed
            and config.getoption("verbose", 0) > 0
        ):
            return "passed", ".", f"PASSED ({value})"
    return None


# Before version 7 this hook had other arguments, and pytest would refuse to start.
if getattr(pytest, "version_tuple", (0,))[0] >= 7:

    def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> ClaimsFile | None:
        if file_path.suffix != ".claims":
            return None
        from lpsym.sandbox.collection import ClaimsFile

        return ClaimsFile.from_parent(parent, path=file_path)
