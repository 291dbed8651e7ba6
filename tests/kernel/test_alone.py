"""`python -m lpsym.kernel`, where nothing else of lpsym is to be had."""

import json

import pytest
from kernel.alone import copy_kernel, run_kernel, run_python
from kernel.forging import text_of
from support import result


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = copy_kernel(tmp_path_factory.mktemp("alone"))
    proof, refutation, beyond = (
        result(text_of(claim)).certificate.fields()
        for claim in ("Ev(B, 1) == Ev(G, 1)", "E(B) < 1", "Phi_inverse(p/2) < 0")
    )
    files = {
        "proof": proof,
        "refutation": refutation,
        "reversed": proof | {"verdict": "refuted"},
        "stepless": proof | {"argument": []},
        "engine": beyond,
        "list": [],
    }
    for name, fields in files.items():
        (folder / name).write_text(json.dumps(fields), encoding="utf-8")
    (folder / "binary").write_bytes(b"\xff\xfe")
    return folder


def verdict_lines(output):
    return [line for line in output.splitlines() if not line.startswith(" ")]


@pytest.mark.parametrize("module", ["lpsym.engine", "sympy"])
def test_nothing_else_can_be_imported(folder, module):
    assert f"No module named {module!r}" in run_python(folder, "-c", f"import {module}").stderr


def test_certificates_that_hold(folder):
    status, output = run_kernel(folder, "proof", "refutation")
    assert (status, verdict_lines(output)) == (
        0,
        [
            "proof holds: the statement is proved",
            "refutation holds: the statement is refuted",
            "Certificates that hold: 2 of 2.",
        ],
    )
    assert "    B ~ binomial(2, p)\n" in output and "    refute statement: (E(B) < 1)\n" in output


@pytest.mark.parametrize(
    ("name", "status", "report"),
    [
        ("reversed", 1, "does not hold: the claim is true at the witness"),
        ("stepless", 1, "is beyond the kernel: the sign of a function of a count is not established"),
        ("engine", 1, "is beyond the kernel: the kernel has no rule for Phi_inverse"),
        ("list", 2, 'cannot be read: this is not a certificate: it lacks "format": "lpsym certificate"'),
        ("binary", 2, "cannot be read: 'utf-8' codec can't decode byte 0xff in position 0: invalid start byte"),
        ("absent", 2, "cannot be read: [Errno 2] No such file or directory: 'absent'"),
    ],
)
def test_one_failure_decides_the_status(folder, name, status, report):
    found, output = run_kernel(folder, name, "proof")
    assert (found, verdict_lines(output)) == (
        status,
        [f"{name} {report}", "proof holds: the statement is proved", "Certificates that hold: 1 of 2."],
    )


def test_no_certificate_is_not_a_success(folder):
    status, output = run_kernel(folder)
    assert status == 2 and "python -m lpsym.kernel CERTIFICATE..." in output
