import pytest
from tests.support.own_files import changed_lines, opened, put_back

from treegloss.formats import FormatError, Reading, table
from treegloss.formats.io.source import Source
from treegloss.formats.trees.brackets.textview import from_text

TREE = from_text("(S (NP-SBJ (D the) (N owl)) (VP (V hoots)))")
PLAIN = [
    "[S [NP-SBJ [D the] [N owl]] [VP [V hoots]]]",
    "[_S [_{NP-SBJ} [_D the] [_N owl]] [_VP [_V hoots]]]",
    "[.S [.NP-SBJ [.D the ] [.N owl ] ].NP-SBJ\n    [.VP [.V hoots ] ] ]",
    "[[[the]D [owl]N]NP-SBJ [[hoots]V]VP]S",
    "[[[the]_D [owl]_N]_{NP-SBJ} [[hoots]_V]_VP]_S",
    "[ROOT [S [NP-SBJ [D [the]] [N [owl]]] [VP [V [hoots]]]]]",
]
PAPER = r"""\documentclass{article}
\begin{document}
As in [3]: % \Tree [.X y ]
\Tree [.S [.NP-SBJ [.D the ] [.N \textit{owl} ] ] [.VP [.V hoots ] ] ]
Prose.
\begin{forest} for tree={s sep=3pt}
[S, name=top [{NP-SBJ} [D\\the] [N [owl, roof]]]
   [VP [V [hoots]]]]
\draw (top) to[bend left] (top);
\end{forest}
\end{document}
"""


@pytest.mark.parametrize("text", PLAIN, ids=range(len(PLAIN)))
def test_each_style_is_read_and_kept_in_an_edit(text):
    file = f"# Two trees\n(1) {text}\n\n{text}\n"
    trees, reading = opened(file, "square")
    assert [tree.canonical() for tree in trees] == [TREE._replace(id="1").canonical(), TREE.canonical()]
    tokens = (*trees[0].tokens[:2], trees[0].tokens[2]._replace(form="flies"))
    data, losses = put_back(reading, [trees[0]._replace(tokens=tokens), trees[1]])
    assert (data.decode(), losses) == (file.replace("hoots", "flies", 1), [])
    other = from_text("(S (NP (N owls)) (V hoot) (X \\[))")
    back, _ = opened(put_back(reading, [trees[0], other])[0], "square")
    assert back[1].canonical() == other.canonical()


def test_words_outside_brackets_and_indices():
    (tree,), _ = opened("[NP_i the owl] said [CP that [NP it]i hoots].", "square")
    assert tree.words == ("the", "owl", "said", "that", "it", "hoots", ".")
    assert [tree.nodes[0].coindex, tree.tokens[4].coindex] == ["i", "i"]


def test_trees_in_a_paper():
    trees, reading = opened(PAPER, "latex-trees")
    assert [tree.canonical() for tree in trees] == [TREE.canonical()] * 2
    nodes = (trees[0].nodes[0]._replace(category="TP"), *trees[0].nodes[1:])
    data, losses = put_back(reading, [trees[0]._replace(nodes=nodes), trees[1]])
    assert (data.decode(), losses) == (PAPER.replace("[.S ", "[.TP "), [])
    data, _ = put_back(reading, trees[:1])
    assert len(changed_lines(PAPER, data)) == 3 and data.count(b"hoots") == 1
    (roofed,), _ = opened(
        r"\Tree [.S \qroof{the owl}.NP$_i$ [.V$'$ \edge[roof]; {can hoot} ] ]", "latex-trees"
    )
    assert [(node.category, node.coindex) for node in roofed.nodes] == [("S", ""), ("NP", "i"), ("V'", "")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[S [NP a] [VP b]", "never closed"),
        ("[S [NP a] [VP b]]]", "one “]” too many"),
        ("[NP " * 300 + "a" + "]" * 300, "200 levels"),
        ("[S " + "[NP a] " * 11_000 + "]", "20,000 parts"),
    ],
    ids=range(4),
)
def test_a_fault_has_its_line(text, cause):
    with pytest.raises(FormatError, match=f"file, line 2: .*{cause}"):
        list(Reading(f"[S [NP a] [VP b]]\n{text}\n[S [NP a] [VP b]]", "file"))


@pytest.mark.parametrize(
    "text",
    ["[laughs] Well .\n[Speaker A] Yes .", '[{"a": [1]}]', "[A] Hello\n[C] Hi", "See [S 1] .\nA b .\nC d ."],
)
def test_other_brackets_are_no_trees(text):
    assert table.identify(Source(text, "file")) is None


def test_no_word_is_taken_for_a_label_and_no_mark_for_a_word():
    (first, second), _ = opened(
        "*[TP [Kim] [vP [v saw] [the owl]]]\n[S [NP it]1 [VP [det a] [NP]]]", "square"
    )
    assert (first.words, first.meta) == (("Kim", "saw", "the", "owl"), (("judgement", "*"),))
    assert (second.words, second.tokens[0].coindex, len(second.gaps)) == (("it", "a"), "1", 1)
    assert table.identify(Source("[I think] he left .\n[A man] came [to us] .", "file")) is None
