import os

from hypothesis import HealthCheck, settings

# The tests already fill the processors, and BLAS threads that wait for one would spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile(
    "quick", max_examples=40, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

# Some of these claims are rightly errors or undecided, so test_faults.py names each verdict.
collect_ignore = ["faults"]


def pytest_addoption(parser):
    parser.addoption("--all-reports", action="store_true", help="Typeset every acceptance case and every proof.")
