from collections import Counter

from treegloss.formats import Reading
from treegloss.trees.parts import parts
from treegloss.trees.scheme.empties import Empty, Use, offers, uses
from treegloss.trees.scheme.usage import Usage

SEEN, OPEN = Reading(
    """( (IP-MAT (CODE VS:1) (NP-SBJ *pro*) (VB saw) (NP-OB1 (N men)
      (CP-REL (WNP-1 0) (C that) (IP-SUB (NP-SBJ *T*-1) (VB left))))) (ID t,1))
    ( (CP-QUE (WNP-1 (WPRO who)) (IP-SUB (NP-SBJ *T*-1) (VB saw)
      (CP-FRL (WNP (WPRO what)) (IP-SUB (VB fell))))) (ID t,2))""",
    "a.psd",
)
PRO, TRACE = (Empty("NP", "SBJ", "-NONE-", form) for form in ("*pro*", "*T*"))
OPERATOR = Empty("WNP", "", "-NONE-", "0")


def test_the_uses_of_empty_elements_are_learned_stored_and_forgotten():
    expected = [
        Use(PRO, "IP", "MAT"),
        Use(OPERATOR, "CP", "REL", "node", "-NONE-"),
        Use(TRACE, "IP", "SUB", "gap", "WNP"),
    ]
    assert list(uses(SEEN)) == expected
    usage = Usage.from_arrays(Usage.from_trees({1: SEEN, 2: OPEN}).arrays())
    usage.forget(2, OPEN)
    assert usage.empties() == Counter(expected)
    assert expected[2].renamed("categories", "WNP", "WH") == Use(TRACE, "IP", "SUB", "gap", "WH")
    assert expected[0].renamed("functions", "SBJ", "SU").empty.function == "SU"


def test_the_menu_suits_the_place_and_finds_the_free_antecedent():
    seen, table = Counter([*uses(SEEN), *uses(OPEN)]), parts(OPEN)
    clause, operator = OPEN.tokens[3].parent, OPEN.tokens[2].parent
    menu = offers(seen, OPEN, clause)
    assert [(one.empty, one.indexed, one.antecedent) for one in menu] == [
        (TRACE, "gap", f"n{operator}"),
        (PRO, "", None),
        (OPERATOR, "node", None),
    ]
    assert offers(seen, OPEN, table[f"n{clause}"].parent)[0].empty == OPERATOR
