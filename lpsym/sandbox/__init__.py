"""From a conjecture to its smallest counterexample, or to a theorem about every experiment of a shape.

The names load on first use, since pytest imports this package each time that it starts.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["Experiment", "Report", "Statistic", "generic", "search", "strategies"]

if TYPE_CHECKING:
    from lpsym.sandbox import strategies
    from lpsym.sandbox.conjectures import search
    from lpsym.sandbox.experiments import Experiment, Statistic, generic
    from lpsym.sandbox.reports import Report
else:
    _HOMES = {
        "Experiment": "experiments",
        "Report": "reports",
        "Statistic": "experiments",
        "generic": "experiments",
        "search": "conjectures",
    }

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = import_module(f"{__name__}.{_HOMES.get(name, name)}")
        return getattr(module, name) if name in _HOMES else module
