from random import Random

import pytest
from tests.support import seed_trees
from tests.support.activedop import database
from tests.support.damage import damaged, outcome

from treegloss.formats import FORMATS, FormatError, Output
from treegloss.formats.trees.brackets.textview import from_text
from treegloss.trees.tree import SecondaryEdge

GAPPED = from_text("(S (NP-SBJ@1 (N a)) (VP (V b) (NP (-NONE-@1 [*T*]))))")
TREES = [*seed_trees(1), GAPPED._replace(secondary=(SecondaryEdge("t0", f"n{GAPPED.nodes[0].id}"),), id="a")]


@pytest.mark.parametrize("format", FORMATS.values(), ids=FORMATS)
def test_a_damaged_file_gives_trees_or_a_clear_error(format):
    if format.write:
        data = b"".join(Output(TREES, format).chunks())
    else:
        data = database(is_fork=True) if format.name == "activedop" else b'It rains. "So?" she (Bo) said.\n'
    assert len(outcome(data, format.name)) > 1
    random = Random(0)
    for _ in range(15 if format.binary or not format.write else 60):
        found = outcome(damaged(data, random), random.choice([format.name, None]))
        if isinstance(found, FormatError) and not (format.binary or format.name == "activedop"):
            assert found.line or found.cause.startswith(
                ("This is not a text", "This looks like", "The table is")
            )
