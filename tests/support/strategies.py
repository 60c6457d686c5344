"""Hypothesis strategies for trees of any shape, with text that trips up file formats."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from treegloss.trees.shape import pruned
from treegloss.trees.tree import Gap, Node, SecondaryEdge, Token, Tree

HOSTILE = ["(", "walk(ed)", ":)", "-LRB-", "%%", "#501", "and/or", "1/2", "<b>", "“", "🙂", "in spite"]
MARKS = [
    "--",
    "-",
    "\\",
    "\\--",
    "%\\%",
    "#BOS",
    "#EOS",
    "#LRB#",
    "0",
    "*",
    "0=a",
    "[]",
    '"',
    ":t",
    "@",
    "_",
    "_.",
]
MARKS += [
    "-NONE-",
    "ROOT",
    "CODE",
    "ID",
    "GAP",
    "PUNCT",
    "NP-SBJ-1",
    "NP=2",
    "$(",
    "lemma",
    "a-b",
    "id",
    "sentence",
]

quick = settings(
    max_examples=40, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
printable = st.sampled_from(HOSTILE + MARKS) | st.text('ab()[]-=@#%\\/*:"0é', min_size=1, max_size=4)
any_text = printable | st.text(st.sampled_from("a \t\n\r\xa0\u2028\ufeff"), min_size=1, max_size=3)
plain = st.sampled_from(["A", "B", "C"])


@st.composite
def trees(draw, words=printable, labels=plain, values=plain):
    """Branches cross freely. ``values`` are the lemmas, morphology and other attributes."""
    label, value = st.just("") | labels, st.just("") | values
    index = st.sampled_from(["", "", "1", "x", "=2"])
    extra = st.lists(st.tuples(values, values), max_size=1).map(tuple)
    size = draw(st.integers(0, 5))
    nodes = [
        Node(id, draw(labels), draw(label), draw(st.integers(0, id - 1)), draw(index), draw(extra))
        for id in range(1, size + 1)
    ]
    parent = st.integers(0, size)
    tokens = draw(
        st.lists(
            st.builds(Token, words, labels, label, parent, value, value, index, extra), min_size=1, max_size=6
        )
    )
    places = sorted(draw(st.lists(st.integers(0, len(tokens)), max_size=2)))
    gaps = [
        Gap(10 + n, at, draw(value), draw(label), draw(label), draw(parent), draw(index))
        for n, at in enumerate(places)
    ]
    tree = pruned(Tree(tuple(tokens), tuple(nodes), tuple(gaps), (), draw(values), draw(extra)))
    ref = st.sampled_from(["t0", *(f"n{node.id}" for node in tree.nodes), *(f"g{gap.id}" for gap in gaps)])
    return tree._replace(
        secondary=tuple(draw(st.lists(st.builds(SecondaryEdge, ref, ref, label), max_size=2)))
    ).check()
