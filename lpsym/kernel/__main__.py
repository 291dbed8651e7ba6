"""`python -m lpsym.kernel CERTIFICATE...` prints each statement, and whether its certificate holds.

The exit status is 0 if all hold, 1 if one does not or is beyond the kernel, and 2 if one cannot be read.
"""

import sys
from collections.abc import Sequence
from pathlib import Path

from .certificate import read_argument, read_claim, read_json
from .errors import Beyond, KernelError, TooLarge, Unreadable
from .printing import claims_file
from .verdicts import verify

HOLDS, FAILS, UNREADABLE = range(3)


def examine(path: str) -> tuple[int, str]:
    statement = ""
    try:
        data = read_json(Path(path).read_text(encoding="utf-8-sig"))
        claim, argument = read_claim(data), read_argument(data)
        statement = "".join(f"\n    {line}" for line in claims_file(claim).split("\n"))
        verify(claim, argument)
    except (OSError, UnicodeError, Unreadable, TooLarge) as error:
        return UNREADABLE, f"cannot be read: {error}"
    except (RecursionError, MemoryError):
        return UNREADABLE, "cannot be read: it is too large, or nested too deeply"
    except Beyond as error:
        return FAILS, f"is beyond the kernel: {error}{statement}"
    except KernelError as error:
        return FAILS, f"does not hold: {error}{statement}"
    return HOLDS, f"holds: the statement is {'proved' if claim.is_proved else 'refuted'}{statement}"


def main(paths: Sequence[str]) -> int:
    if not paths or paths[0] in ("-h", "--help"):
        print(__doc__)
        return HOLDS if paths else UNREADABLE
    statuses = []
    for path in paths:
        status, report = examine(path)
        statuses.append(status)
        print("".join(x if x == "\n" or " " <= x <= "~" else ascii(x)[1:-1] for x in f"{path} {report}"))
    print(f"Certificates that hold: {statuses.count(HOLDS)} of {len(statuses)}.")
    return max(statuses)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
