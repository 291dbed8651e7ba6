"""The Python vocabulary. It builds the same terms as the claims language."""

from typing import TYPE_CHECKING

from lpsym.api import functions
from lpsym.api.answers import Result as Result
from lpsym.api.answers import Results as Results
from lpsym.api.declarations import constant as constant
from lpsym.api.declarations import parameter as parameter
from lpsym.api.declarations import random as random
from lpsym.api.expressions import Expr as Expr
from lpsym.api.files import Model as Model
from lpsym.api.files import load as load
from lpsym.api.files import to_claims as to_claims
from lpsym.api.files import use as use
from lpsym.api.files import verify as verify
from lpsym.api.functions import Function as Function
from lpsym.api.functions import each as each
from lpsym.api.functions import function as function
from lpsym.api.functions import of_counts as of_counts
from lpsym.api.functions import tabulate as tabulate
from lpsym.api.judging import check as check
from lpsym.api.judging import check_rows as check_rows
from lpsym.api.judging import forget as forget
from lpsym.api.judging import show as show
from lpsym.api.judging import value as value
from lpsym.api.objects import arbitrary_function as arbitrary_function
from lpsym.api.objects import outcome as outcome
from lpsym.api.objects import statistic as statistic
from lpsym.api.plots import plot as plot
from lpsym.api.plots import plot_likelihoods as plot_likelihoods
from lpsym.api.statements import Claim as Claim
from lpsym.api.statements import Derivation as Derivation
from lpsym.api.statements import cite as cite
from lpsym.api.statements import claim as claim
from lpsym.api.statements import derive as derive
from lpsym.api.statements import principle as principle
from lpsym.api.syntax import either as either
from lpsym.api.syntax import exact as exact
from lpsym.api.syntax import if_else as if_else
from lpsym.api.syntax import implies as implies
from lpsym.api.syntax import integers as integers
from lpsym.api.syntax import interval as interval
from lpsym.api.syntax import label as label
from lpsym.api.syntax import parse as parse
from lpsym.api.tables import outcomes as outcomes
from lpsym.api.tables import table as table
from lpsym.api.tables import to_frame as to_frame
from lpsym.statements.errors import InvalidInput as InvalidInput
from lpsym.statements.errors import LpsymError as LpsymError
from lpsym.statements.errors import Rejected as Rejected
from lpsym.statements.errors import Undecided as Undecided

if not TYPE_CHECKING:
    import builtins
    from types import ModuleType

    from lpsym.statements.vocabulary import WORDS

    _OWN = [name for name, x in globals().items() if callable(x) and x is not ModuleType]
    NAMES = sorted([*_OWN, *WORDS])
    # A star import must not replace Python's own sum, len and the like.
    __all__ = [name for name in NAMES if not hasattr(builtins, name)]

from lpsym.api.words import *  # noqa: F403

Expr._applied = functions.applied
