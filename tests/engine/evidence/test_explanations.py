"""An explanation says only what bears on its verdict."""

from support import result


def test_a_refuted_test_is_not_explained_by_another_alternative():
    found = result(
        "parameter p in [0, 1]\nX ~ binomial(9, p)\nclaim c: most_powerful(X >= 8 or X <= 1, X, p == 1/2, p != 1/2)"
    )
    assert [each.kind for each in found.explanations] == ["not_most_powerful"]
