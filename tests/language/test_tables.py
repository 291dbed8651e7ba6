import pytest

from lpsym.document import Fault
from lpsym.judge.decide import Judge
from lpsym.language import read_file, read_text

PARAMETER = "parameter theta in {0, 1}\n"
CLEAN = read_text(PARAMETER + "X ~ table\n  theta a b c\n  0 .5 .25 .25\n  1 .1 .2 .7").items[-1].term


def indented(rows):
    return read_text(PARAMETER + "X ~ table\n" + "".join(f"  {row}\n" for row in rows.split("\n"))).items[-1]


def saved(folder, rows, statement='X ~ table("t.csv")'):
    (folder / "t.csv").write_bytes(rows.encode())
    (folder / "t.claims").write_text(PARAMETER + statement)
    return read_file(folder / "t.claims").items[-1]


def claimed(folder, rows):
    return [case.statement for case in saved(folder, rows, 'claim c: x ~= y for each "t.csv"').cases]


@pytest.mark.parametrize(
    "rows",
    [
        "| θ | a | b | c |\n|:-|:-:|--:|---|\n| 0 | .5 | .25 | .25 |\n| 1 | .1 | .2 | .7 |",
        "\\begin{tabular}{c|ccc}\n\\toprule\n$\\theta$ & a & b & c \\\\ \\hline\n0&$.5$&.25&.25\\\\\n"
        "1 & .1 & .2 & .7 \\\\[2pt]\n\\end{tabular}",
        'theta\t"a"\tb\tc  # outcomes\n---\n\n0\t.5\t.25\t.25\n1\t.1\t.2\t.7',
    ],
)
def test_a_pasted_table_reads_as_the_clean_one(rows):
    assert indented(rows).term is CLEAN


@pytest.mark.parametrize(
    "rows",
    [
        "\ufefftheta,a,b,c\r\n0,.5,.25,.25\r\n1,.1,.2,.7\r\n",
        "sep=;\ntheta;a;b;c\n0;.5;.25;.25\n1;.1;.2;.7",
        "theta\ta\tb\tc\n0\t.5\t.25\t.25\n1\t.1\t.2\t.7",
        '"","theta","a","b","c"\n"1",0,.5,.25,.25\n"2",1,.1,.2,.7',
        "# source\n,,,,\n,theta, a, b, c,\n\n,0, .5, .25, .25,\n,1, .1, .2, .7,\n,,,,\n",
    ],
)
def test_a_saved_table_reads_as_the_clean_one(tmp_path, rows):
    assert saved(tmp_path, rows).term is CLEAN


def test_an_outcome_is_a_label_even_if_its_word_is_declared():
    table = indented("theta theta E (theta) (1, 2)\n0 1 0 0 0\n1 1-theta theta 0 0").term.args[0]
    assert [outcome.op for outcome in table.args[1].args] == ["label", "label", "parameter", "entries"]


def test_each_row_has_its_place():
    declaration = indented("theta a\n---\n0 1\n1 1")
    assert [declaration.places[row].line for row in declaration.term.args[0].args[2:]] == [5, 6]


@pytest.mark.parametrize(
    ("rows", "line", "message"),
    [
        ("x 0 1\na .5 .1\nb .5 .9", 3, "transposed"),
        ("theta 0 1\na .5 .1\nb .49 .9", 3, "transposed"),
        ("theta 0 1\n0 .5 .1\n1 .5 .9", 3, "transposed"),
        ("theta 1 1.0\n0 .5 .5\n1 .1 .9", 3, "the outcome 1.0 is repeated"),
        ("theta a b\n0 .5 .5\n0 .1 .9", 5, "the row for theta = 0 is repeated"),
        ("theta a b\n0 0,5 0,5", 4, "0,5 has a decimal comma"),
        ("theta a b\n0 1 - theta theta", 4, "A cell has no spaces"),
        ("theta a b\n0 - 1", 4, "this cell has no value"),
        ("a b\n.5 .5", 3, "a is not a declared parameter"),
        ("theta a b", 2, "at least one row"),
    ],
)
def test_a_faulty_table_has_its_own_message(rows, line, message):
    fault = indented(rows)
    assert message in fault.message
    assert fault.place.line == line


@pytest.mark.parametrize(
    ("rows", "line", "message"),
    [
        ("x;y\n1;0,5", 2, "0,5 has a decimal comma"),
        ('x,y\n"1,234",1', 2, "write 1.234 or 1234"),
        ("x;y\n1.234;1", 2, "1.234 may mean 1234"),
        ("x,y\n1,0,5", 2, "If a number has a decimal comma"),
        ("Table 1\na,b\n1,1", 1, "no row here is a header"),
        ("1,2\n3,4", 1, "the first row is the header"),
        ("x,x\n1,1", 1, "the column x is repeated"),
        ("x,y\n1,1\nx,y", 3, "repeats the header"),
        ("x,y\n1/2/2024,1", 2, "looks like a date"),
        ("x,y\n2024-01-02,1", 2, "looks like a date"),
        ("x,y\n2-Jan,1", 2, "looks like a date"),
        ("x,y\n1-5,1", 2, "a range or a difference"),
        ("x,y\n(0.5),1", 2, "may be a negative number"),
        ("x,y\n1 000,1", 2, "side by side"),
        ("x,y\nNA,1", 2, "no value"),
        ("x,y\nn/a,1", 2, "no value"),
        ("x,y,Theta\n1,1,0", 1, "did you mean theta?"),
        ("x,y\n,1", 2, "no value"),
        ("x,y\n<.001,1", 2, "is a bound, not a value"),
        ('x,y\n"1,1\n2,2', 2, "close its quote"),
        ("", 1, "needs a header"),
    ],
)
def test_a_doubtful_csv_is_never_misread(tmp_path, rows, line, message):
    [fault] = claimed(tmp_path, rows)
    assert message in fault.message
    assert (fault.place.file, fault.place.line) == (str(tmp_path / "t.csv"), line)


def test_cells_keep_their_printed_digits_and_unused_ones_are_not_read(tmp_path):
    statements = claimed(tmp_path, "x,y,source\n1/8,12.50 %,p. 3 (left)\n−1,-1.0E+00,")
    assert [str(statement.term) for statement in statements] == ["1/8 ~= 12.50%", "-1 ~= -1.0E+00"]


def test_a_file_must_be_inside_the_folder(tmp_path):
    (tmp_path / "t.csv").write_text("theta,a\n0,1\n1,1")
    (inner := tmp_path / "inner").mkdir()
    (inner / "link.csv").symlink_to(tmp_path / "t.csv")
    for name in ("../t.csv", tmp_path / "t.csv", "link.csv"):
        assert "outside the folder" in saved(inner, "", f'X ~ table("{name}")').message
    assert "there is no file" in saved(inner, "", 'X ~ table("other.csv")').message
    assert isinstance(read_text(PARAMETER + f'X ~ table("{tmp_path / "t.csv"}")').items[-1], Fault)


def test_a_word_among_numbers_is_not_taken_for_a_label(tmp_path):
    _, fault = claimed(tmp_path, "x,y\n1,1\nmissing,1")
    assert "`missing` stands among numbers" in fault.message


def wide(name, last="1/4000"):
    header = ["theta", *map(name, range(4000))]
    rows = [header, ["0", *[".00025"] * 4000], ["1", "0", "1/2000", *["1/4000"] * 3997, last]]
    return "\n".join(map(",".join, rows))


@pytest.mark.parametrize("name", [str, "x{}".format, lambda n: str(2 * n)])
def test_a_wide_table_is_packed_and_means_the_same(tmp_path, name):
    variable = saved(tmp_path, wide(name)).term
    assert [row.op for row in variable.args[0].args[2:]] == ["packed_row"] * 2
    second = name(1) if name(1).isdigit() else f'"{name(1)}"'
    claim = saved(tmp_path, wide(name), f'X ~ table("t.csv")\nclaim c: P(X == {second}) == (1 + theta)/4000')
    assert Judge().decide(claim.cases[0].statement).verdict == "proved"


def test_a_wide_table_has_the_faults_of_a_narrow_one(tmp_path):
    assert "the outcome 0 is repeated" in saved(tmp_path, wide(lambda n: str(n % 3999))).message
    assert "has no value" in saved(tmp_path, wide(str, "NA")).message
