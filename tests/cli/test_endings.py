"""Runs that pass a limit or are cut short: each ends soon, with its cause and a status of its own."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner
from support import forged

from lpsym.cli import main, options
from lpsym.processes import Limits

LONG_SUM = "sum(mod(i*j*k, 7) for i in {1..999} for j in {1..999} for k in {1..999})"
CHAIN = "parameter a, b in [0, 1]\nX0 ~ bernoulli(1/2)\n" + "".join(
    f"X{n + 1} ~ bernoulli(if X{n} == 1 then a else b)\n" for n in range(30)
)
HUNGRY = "claim hungry: len(tuple(10^900000 + k for k in {1..2000})) > 0"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it uses /dev/full and signals")


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("true.claims").write_text("claim a: true")
    Path("true.json").write_text(json.dumps(forged("claim a: true")))


def lpsym(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def verdicts(result):
    return [json.loads(line)["verdict"] for line in result.stdout.splitlines()]


def test_slow_declarations_get_a_warning_and_hide_no_later_fault():
    Path("a.claims").write_text(CHAIN + "Bad ~ {0: 1/2}\nclaim trivial: 1 + 1 == 2")
    result = lpsym("check", "a.claims", "--json", "--timeout", "2")
    assert (verdicts(result), result.exit_code) == (["proved"], 2)
    assert "a.claims:33:" in result.stderr
    assert "more declarations are checked only where a claim uses them, since it ran out of time" in result.stderr


def test_a_claim_on_a_fault_that_there_was_no_time_to_find_is_not_proved():
    Path("a.claims").write_text(f"Bad ~ bernoulli({LONG_SUM})\nclaim a: E(Bad) >= 0")
    assert verdicts(lpsym("check", "a.claims", "--json", "--timeout", "0.3")) == ["undecided"]


@pytest.mark.parametrize("command", ["check a.claims", "report a.claims -o a.md", "verify a.json"])
def test_each_command_has_a_limit_of_memory(command):
    Path("a.claims").write_text(HUNGRY)
    Path("a.json").write_text(json.dumps(forged(HUNGRY)))
    result = lpsym(*command.split(), "--memory", "50")
    said = Path("a.md").read_text() if command.startswith("report") else result.output
    assert (result.exit_code, "it ran out of memory at 50 MB" in said) == (3, True)


def test_a_certificate_out_of_time_is_not_verified_and_the_others_go_on():
    Path("slow.json").write_text(json.dumps(forged(f"claim a: {LONG_SUM} > 0")))
    Path("false.json").write_text(json.dumps(forged("claim a: false")))
    result = lpsym("verify", "slow.json", "true.json", "--timeout", "1")
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (3, "Certificates that hold: 1 of 2.")
    assert result.stderr == (
        "slow.json:1:1: the certificate is not verified, "
        "since it ran out of time after 1 s: allow more with --timeout\n"
    )
    assert lpsym("verify", "slow.json", "false.json", "--timeout", "1").exit_code == 1


@pytest.mark.parametrize("option", ["--timeout=0", "--memory=-1", "--memory=nan"])
def test_a_limit_must_be_positive(option):
    assert "give a number above 0" in lpsym("verify", "true.json", option).stderr


def test_a_limit_can_be_lifted():
    assert lpsym("check", "true.claims", "--timeout=inf", "--memory=inf").exit_code == 0


@on_linux
@pytest.mark.parametrize(("gigabytes", "jobs"), [(1, 1), (8, 2), (64, 8)])
def test_the_default_workers_fit_in_half_of_the_memory(monkeypatch, gigabytes, jobs):
    monkeypatch.setattr(options, "processors", lambda: 32)
    monkeypatch.setattr(os, "sysconf", {"SC_PHYS_PAGES": gigabytes * 10**6, "SC_PAGE_SIZE": 1000}.get)
    assert options.default_jobs(Limits(60, 1500)) == jobs


@on_linux
@pytest.mark.parametrize(
    "words", ["check true.claims", "verify true.json", "report true.claims -o a.md", "example", "--help", "check -h"]
)
def test_output_that_cannot_be_written_is_not_a_failed_claim(words):
    def ending(output):
        done = subprocess.run([sys.executable, "-m", "lpsym", *words.split()], stdout=output, stderr=subprocess.PIPE)
        return done.returncode, done.stderr.decode()

    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as closed_pipe, open("/dev/full", "wb") as full_disk:
        assert ending(closed_pipe) == (141, "")
        assert ending(full_disk) == (2, "lpsym could not finish: No space left on device\n")


@on_linux
@pytest.mark.parametrize("words", ["check absent.claims", "check --unknown"])
def test_an_error_that_cannot_be_written_keeps_its_status(words):
    with open("/dev/full", "wb") as full_disk:
        assert subprocess.run([sys.executable, "-m", "lpsym", *words.split()], stderr=full_disk).returncode == 2


def test_a_bug_is_not_a_failed_claim(monkeypatch):
    monkeypatch.setattr("lpsym.render.tally.Tally.add", lambda *_: {}["oops"])
    result = lpsym("check", "true.claims")
    assert (result.exit_code, result.stderr) == (2, "lpsym failed, which is a bug to report: KeyError('oops')\n")


SEARCH = """
import os, threading
from flint import fmpz
from lpsym.sandbox import search

def endless(n):
    print(os.getpid(), flush=True)
    ((fmpz(2) ** 521 - 1) * (fmpz(2) ** 607 - 1) + 2).factor()

{prelude}
search(endless, n=[1], jobs=1)
"""


@on_linux
@pytest.mark.parametrize("prelude", ["", "threading.Thread(target=threading.Event().wait).start()"])
def test_a_search_that_is_killed_leaves_no_orphan(prelude):
    with subprocess.Popen([sys.executable, "-c", SEARCH.format(prelude=prelude)], stdout=subprocess.PIPE) as searcher:
        worker = psutil.Process(int(searcher.stdout.readline()))
        searcher.kill()
    try:
        for _ in range(400):
            if worker.status() == psutil.STATUS_ZOMBIE:
                return
            time.sleep(0.05)
    except psutil.NoSuchProcess:
        return
    worker.kill()
    pytest.fail("the worker outlived the search")


@on_linux
def test_where_there_is_no_fork_a_certificate_can_still_come_through_a_pipe():
    program = "from lpsym import cli, processes as p; p._can_fork = lambda: False; cli.main(['verify', '/dev/stdin'])"
    done = subprocess.run([sys.executable, "-c", program], input=Path("true.json").read_bytes(), capture_output=True)
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, b"Certificates that hold: 1 of 1.")
