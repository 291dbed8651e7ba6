import json
import os
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

from lpsym.cli import main
from lpsym.saving import save
from lpsym.statements.errors import InvalidInput

MODEL = "parameter p in [0, 1]\nX ~ binomial(2, p)\n"
SLOW = "claim slow: sum(mod(i*j*k, 7) for i in {1..999} for j in {1..999} for k in {1..999}) > 0\n"


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(text, name="a.claims"):
    os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
    with open(name, "w", encoding="utf-8") as file:
        file.write(text)
    return name


def lpsym(*arguments):
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def check(text, *options):
    return lpsym("check", write(MODEL + text), *options)


def rows(text, *options):
    return [json.loads(line) for line in check(text, "--json", *options).stdout.splitlines()]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("claim a: E(X) == 2*p\nrefute b: p > 0\nshow c: E(X)", 0),
        ("claim a: p > 0", 1),
        ("refute a: p >= 0", 1),
        ("claim a: p > 0\nclaim b: q > 0", 2),
        ("Unused ~ {0: 1/2}\nclaim a: true", 2),
        ("", 2),
        ("parameter unused in (0, 0)\nclaim a: true", 2),
        ("constant unused in {3..2}\nclaim a: true", 2),
        ("constant n in {1..10^12}\nclaim a: (n; n = 10^9) == 10^9", 0),
        ("parameter below in (0, p)\nclaim a: true", 0),
    ],
)
def test_exit_status(text, status):
    assert check(text).exit_code == status


def test_a_claim_out_of_time_is_undecided():
    assert check(SLOW, "--timeout", "0.2").exit_code == 3
    assert check(SLOW + "claim b: false", "--timeout", "1").exit_code == 1


@pytest.mark.parametrize("command", ["check", "verify"])
def test_a_path_with_nothing_to_check_is_an_error(command):
    os.mkdir("empty")
    result = lpsym(command, "empty", "absent")
    assert result.exit_code == 2
    assert "empty:1:1: there is nothing to check" in result.stderr
    assert "absent:1:1: this file cannot be read" in result.stderr


def test_json_has_a_line_for_each_verdict_in_file_order():
    lines = rows(
        "refute a: p > 0\nshow b: P(X == 1; p = 1/2)\nclaim c: q\nclaim d: k > 1 for each\n  k\n  2\n  1\n"
        "refute derive e:\n  E(X)\n  = 2*p\n  < 2",
        "--jobs=2",
    )
    assert [(row["line"], row["name"], row["verdict"], row["ok"]) for row in lines] == [
        (3, "a", "refuted", True),
        (4, "b", "shown", True),
        (5, "c", "error", False),
        (8, "d[1]", "proved", True),
        (9, "d[2]", "refuted", False),
        (10, "e", "refuted", True),
    ]
    assert lines[0]["witness"] == {"p": "0"}
    assert lines[1]["value"] == "1/2"
    assert lines[2]["reason"].startswith("there is no q")
    assert lines[5]["step"] == 2


def test_a_claim_on_a_faulty_distribution_points_back_to_it():
    lines = rows("Y ~ {0: 1/2}\nZ ~ bernoulli(Y)\nclaim a: E(Z) == 0\nclaim b: true")
    assert [row["verdict"] for row in lines] == ["error", "proved"]
    assert lines[0]["reason"] == "Y cannot be used until line 3 is mended"


def test_an_error_shows_its_line_and_column():
    assert check("claim a: 1 + X > 0").stderr.splitlines()[1:] == ["    claim a: 1 + X > 0", " " * 17 + "^"]


def test_a_refutation_shows_the_witness_both_sides_and_the_right_digits():
    output = check("claim a: P(X == 2; p = 1/3) ~= .110\nclaim b: Var(X) < 1/2").stdout
    assert "P(X == 2; p = 1/3) = 1/9 ~= 0.111111" in output
    assert "the right digits are .111, not .110" in output
    assert "fails at p = 1/2" in output
    assert "Var(X) = 1/2 = 0.5" in output


def test_a_long_value_is_abridged_unless_asked_for():
    assert str(3**900) not in check("show a: 3^900").stdout
    assert "--full" in check("show a: 3^900").stdout
    assert str(3**900) in check("show a: 3^900", "--full").stdout


def test_control_codes_never_reach_the_terminal():
    name = write('title "\x1b]0;x\x07"\nshow a: "\x1b[2J\u202e"\nclaim b: \x9b', "a.claims")
    result = CliRunner().invoke(main, ["check", name], color=True, env={"NO_COLOR": "1"})
    assert "\\x1b]0;x" in result.output
    assert result.output.replace("\n", "").isprintable()


def test_every_output_lists_what_is_cited():
    text = 'cite stein "Stein 1956": p >= 0\nclaim a: E(X) >= 0 using stein'
    assert "proved (kernel), assuming stein" in check(text, "--certificates", "out").stdout
    assert rows(text)[0]["assumptions"] == ["stein"]
    assert "proved (kernel), assuming stein" in lpsym("verify", "out").stdout


def test_certificate_names_do_not_collide():
    text = "claim c: true\nclaim C: true\nclaim t.1: true\nclaim t: k > 0 for each\n  k\n  1\n  2"
    assert lpsym("check", write(text, "x/a.claims"), write(text, "y/a.claims"), "--certificates=out").exit_code == 0
    assert len({name.lower() for name in os.listdir("out")}) == 10


def test_an_output_never_replaces_an_input():
    write("k\n1\n", "a.c.1.json")
    result = check('claim c: k > 0 for each "a.c.1.json"', "--certificates", ".")
    assert (result.exit_code, "is one of the inputs" in result.stderr) == (2, True)
    assert sorted(os.listdir()) == ["a.c.1.json", "a.claims"]


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    (tmp_path / "folder").mkdir()
    with pytest.raises(InvalidInput, match="cannot be written"):
        save(tmp_path / "folder", "text")
    assert os.listdir() == ["folder"]


def test_verify_prints_the_whole_statement():
    check("assume p > 0\nrefute a: E(X) < 2 where p >= 1/2", "--certificates", "out")
    assert [line.strip() for line in lpsym("verify", "out").stdout.splitlines()[:6]] == [
        f"{os.path.join('out', 'a.a.json')}: refuted (kernel)",
        "parameter p in [0, 1]",
        "X ~ binomial(2, p)",
        "assume p > 0",
        "refute statement: E(X) < 2 where p >= 1/2",
        "# It fails at p = 1.",
    ]


def test_verify_tells_a_false_certificate_from_an_unreadable_one(tmp_path):
    check("claim a: E(X) == 2*p", "--certificates", "out")
    text = (tmp_path / "out" / "a.a.json").read_text()
    false = lpsym("verify", write(text.replace('["binomial", "2"', '["binomial", "3"'), "false.json"))
    assert (false.exit_code, "does not hold" in false.stderr) == (1, True)
    assert lpsym("verify", write(text[:-9], "cut.json"), "false.json").exit_code == 2
    with open("huge.json", "wb") as file:
        file.truncate(65_000_000)
    huge = lpsym("verify", "huge.json")
    assert (huge.exit_code, "too large" in huge.stderr) == (2, True)


def test_verify_of_an_argument_imports_no_search():
    check("claim a: Var(X) <= 1/2", "--certificates", "out")
    program = (
        "import sys, atexit; atexit.register(lambda: print(*sys.modules))\n"
        "from lpsym.cli import main; main(['verify', 'out'])"
    )
    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout
    assert "lpsym.engine.checker" in modules
    assert not [
        name for name in modules.split() if name.startswith(("sympy", "lpsym.judge.decide")) or ".search" in name
    ]


@pytest.mark.skipif(os.name != "posix", reason="it uses process groups")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_no_process(number):
    command = [sys.executable, "-m", "lpsym", "check", "--json", write("claim first: true\n" + SLOW)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True) as run:
        assert json.loads(run.stdout.readline())["name"] == "first"
        run.send_signal(number)
        _, errors = run.communicate(timeout=20)
    assert (run.returncode, errors) == (128 + number, b"")
    with pytest.raises(ProcessLookupError):
        os.killpg(run.pid, 0)


def test_the_example_checks_and_never_replaces_a_file():
    assert lpsym("example").exit_code == 0
    assert lpsym("check", "example.claims").exit_code == 0
    refused = lpsym("example", write("claim mine: true"))
    assert (refused.exit_code, "choose another name" in refused.stderr) == (2, True)
    assert "mine" in lpsym("check", "a.claims").stdout


def test_a_folder_is_checked_in_the_order_of_its_numbers():
    names = [f"paper/example-{number}.claims" for number in ("2", "2-1", "2a", "10")]
    for name in names:
        write("claim a: true", name)
    assert [json.loads(line)["file"] for line in lpsym("check", "paper", "--json").stdout.splitlines()] == names


def test_a_witness_has_the_values_that_its_row_sets():
    [row] = rows("claim c: E(X) ~= v for each\n  p v\n  .3 .4")
    assert (row["verdict"], row["witness"]) == ("refuted", {"p": ".3"})
