"""The lines of an indented table, cut into cells: typed, or pasted from LaTeX, Markdown, Word or a spreadsheet."""

import re
from collections.abc import Iterator

from lpsym.document import Place
from lpsym.language.pasted_cells import BRACED
from lpsym.language.source import Misread
from lpsym.language.tokens import CLOSERS, OPENERS, QUOTED

_OPTION = r"\[[-\w.! ]*\]"
_SURROUNDINGS = re.compile(
    rf"\\begin\{{tablenotes\}}[\s\S]*?\\end\{{tablenotes\}}"
    rf"|\\begin\{{(?:tabular|longtable|array)\}}\s*(?:{_OPTION}\s*)?{BRACED}"
    rf"|\\(?:begin|end|caption|label|cline|cmidrule|specialrule|noalign|rowcolor|vspace)"
    rf"\*?(?:{_OPTION}|\([lr]*\)|{BRACED})++"
    rf"|\\(?:hline|toprule|midrule|bottomrule|addlinespace|endhead|endfirsthead|endfoot)\b(?:{_OPTION})?"
)
_ROW_END = re.compile(rf"(?:\\\\\*?|\\tabularnewline\b)(?:{_OPTION})?")
_PIECE = re.compile(rf'(?P<gap>\s+|[|&])|{_ROW_END.pattern}|{QUOTED}|\\.|[^\s|&"“\\$#()\[\]{{}}]+|.')
_WORDS_ALONE = re.compile(r"[-\w./ \t]*")
_DRAWN_RULE = re.compile(r"(?=.*(?:[-=_─]{3}|[-:]\s*\|))[-=_─+:|\s]*")
_SPAN = re.compile(rf"\\multi(column|row)\{{([0-9]{{1,3}})\}}(?:{BRACED}|\*)(?:{_OPTION})?({BRACED})")
_PART_OF_A_NUMBER = re.compile(
    r"(?<=[<>≤≥≦≧])\s+(?=[-−]?[.0-9])|(?<=[0-9])\s+(?=[%*†‡]+(?:\s|$)|[×x]\s*10)|(?<=[0-9\s][×x])\s+(?=10)"
)

Line = tuple[Place, list[str]]


def cut(lines: list[Place]) -> list[Line]:
    """Each row with its cells. Comments, rules and blank lines give none."""
    marked = (re.sub(QUOTED, "", line.source) for line in lines if "&" in line.source or "\\" in line.source)
    is_latex = any(re.search(r"\\\\|\\begin\b|\\tabularnewline|&", text) for text in marked)
    texts = _without_latex(lines) if is_latex else [line.source for line in lines]
    kept = [(line, text) for line, text in zip(lines, texts, strict=True) if not _DRAWN_RULE.fullmatch(text)]
    kept = [(line, text) for line, text in kept if text.strip() and not re.match(r"\s*(#|```|%(?!.*[\t|]))", text)]
    split = [(line, boxes) for line, text in _whole_rows(kept) for boxes in _split(text) if any(boxes)]
    ruled = [boxes for _, boxes in split if len(boxes) > 1]
    # Where signs part all the columns, a space parts none. But a typed table may have one bar among its spaces.
    is_ruled = is_latex or len({tuple(map(len, boxes)) for boxes in ruled}) > 1
    rows = [(line, _cells(boxes, is_ruled=is_ruled and len(boxes) > 1)) for line, boxes in split]
    if ruled:
        return list(_spread(rows))
    return _by_tabs(kept) or _rejoined(rows)


def _without_latex(lines: list[Place]) -> list[str]:
    """The same lines, less comments and all that surrounds the rows."""
    is_tabular = any("\\begin" in line.source for line in lines)
    has_ends = any(_ROW_END.search(line.source) for line in lines)
    text = "\n".join(_without_comment(line, is_tabular=is_tabular, has_ends=has_ends) for line in lines)
    for second in list(re.finditer(r"\\begin\{tabular", text))[1:]:
        complaint = "a second tabular starts here: keep one, and give another table a claim of its own"
        raise Misread(complaint, lines[text.count("\n", 0, second.start())])
    below = text.count("\n", 0, end) + 1 if (end := text.rfind("\\end{tabular")) >= 0 else len(lines)
    texts = _SURROUNDINGS.sub(lambda found: " " + "\n" * found[0].count("\n"), text).split("\n")
    return [each if number < below or "&" in each else "" for number, each in enumerate(texts)]


def _without_comment(line: Place, *, is_tabular: bool, has_ends: bool) -> str:
    """People also type 5% in a table with & between its cells, and mean the percentage."""
    for found in re.finditer(rf"{QUOTED}|\\.|%", line.source):
        before, after = line.source[: found.start()], line.source[found.end() :].strip()
        if found[0] != "%":
            continue
        follows_number = "&" in before and before.rstrip("}$ \t")[-1:].isdigit()
        if not before.strip() or (
            re.search(rf"({_ROW_END.pattern}|\\[a-z]+|\}})\s*$", before[-99:]) and not follows_number
        ):
            return before
        if re.search(r"&|\\\\", after):
            continue
        if follows_number and (is_tabular if not after else not (is_tabular or has_ends)):
            complaint = "this % may start a comment or end a percentage: delete it, or write \\%"
            raise Misread(complaint, line._replace(column=found.start() + 1))
        if before[-1].isspace() and re.search(r"\w", after):
            return before
    return line.source


def _whole_rows(lines: list[tuple[Place, str]]) -> list[tuple[Place, str]]:
    """LaTeX lets a row go on over several lines, and a spreadsheet quotes a cell that does."""
    has_ends = any(_ROW_END.search(text) for _, text in lines)
    rows: list[tuple[Place, str]] = []
    for line, text in lines:
        last = rows[-1][1].rstrip() if rows else ""
        goes_on = has_ends and "&" in last and not _ROW_END.search(last) and "&" in (last[-1], text.lstrip()[0])
        if goes_on or ("\t" in last.lstrip() and '"' in re.sub(QUOTED, "", last).partition("#")[0]):
            rows[-1] = rows[-1][0], f"{last} {text.lstrip()}"
        else:
            rows.append((line, text))
    return rows


def _split(line: str) -> Iterator[list[list[str]]]:
    """For each row, the boxes between the signs | and &, each with the cells that spaces part in it."""
    if _WORDS_ALONE.fullmatch(line):
        yield [line.split()]
        return
    boxes: list[list[str]] = [[]]
    cell, depth, signs, in_formula = "", 0, "", False
    line = line.replace("&lt;", "<").replace("&gt;", ">").replace("&nbsp;", " ")
    has_formulas = line.count("$") % 2 == 0
    for match in (*_PIECE.finditer(line), None):
        piece = match[0] if match else "#"
        depth += (piece in OPENERS) - (piece in CLOSERS)
        in_formula ^= piece == "$" and has_formulas
        is_thin = piece in ("\u2009", "\u202f")
        ends_row = piece == "#" or (depth <= 0 and piece[0] == "\\" and bool(_ROW_END.fullmatch(piece)))
        if not (ends_row or (match and match["gap"] and depth <= 0 and not in_formula and not is_thin)):
            cell += piece
            continue
        boxes[-1] += [cell] * bool(cell)
        cell, depth = "", 0
        if piece in ("|", "&"):
            boxes.append([])
            signs += piece
        if ends_row:
            # A bar at either end of the line is the table's frame.
            first, last = signs[:1] == "|" and not boxes[0], signs[-1:] == "|" and not boxes[-1]
            yield boxes[first : len(boxes) - last]
            boxes, signs = [[]], ""
        if piece == "#":
            return


def _cells(boxes: list[list[str]], *, is_ruled: bool) -> list[str]:
    """An empty box is an empty cell."""
    return [" ".join(box) for box in boxes] if is_ruled else [cell for box in boxes for cell in box or [""]]


def _spread(rows: list[Line]) -> Iterator[Line]:
    """A \\multirow stands in each of its rows. A \\multicolumn stands in its first column, and the others are empty."""
    above: dict[int, list[str]] = {}
    for line, typed in rows:
        cells: list[str] = []
        for cell in typed:
            span = _SPAN.fullmatch(cell)
            if span and span[1] == "row":
                above[len(cells)] = [span[3][1:-1]] * int(span[2])
                cell = ""
            if span and span[1] == "column":
                cells += [span[3][1:-1], *[""] * (int(span[2]) - 1)]
            elif repeats := above.get(len(cells)):
                cells.append(cell or repeats[-1])
                repeats.pop()
            else:
                cells.append(cell)
        yield line, cells


def _by_tabs(lines: list[tuple[Place, str]]) -> list[Line] | None:
    """Tabs alone part the cells of a pasted sheet. Tabs that only align a typed table come in any number."""
    tabbed = [text for _, text in lines if "\t" in text.strip()]
    indent = min((len(text) - len(text.lstrip()) for text in tabbed), default=0)
    rows = [
        (line, [cell.strip() for cell in text[indent:].split("\t")] if "\t" in text.strip() else [text.strip()])
        for line, text in _whole_rows(lines)
    ]
    grid = [cells for _, cells in rows if len(cells) > 1]
    if len(grid) < 2 or len(set(map(len, grid))) > 1:
        return None
    is_typed = len({tuple(len(cell.split()) for cell in cells) for cells in grid}) == 1 and len(grid) == len(rows)
    return None if is_typed else [(line, [re.sub(r"\s#.*", "", cell) for cell in cells]) for line, cells in rows]


def _rejoined(rows: list[Line]) -> list[Line]:
    """Spaces part the cells, but those in `< .001` and `2 × 10^-5` part nothing."""
    if len({len(cells) for _, cells in rows}) == 1 and not any("×" in line.source for line, _ in rows):
        return rows
    return [(line, next(_split(_PART_OF_A_NUMBER.sub("", " ".join(cells))))[0]) for line, cells in rows]
