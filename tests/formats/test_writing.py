import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.support.strategies import HOSTILE, any_text, printable, quick, trees

from treegloss.formats import CROSSINGS, FormatError, Output, Reading, render, writable, writing
from treegloss.formats.base import MAX_LINE_LENGTH, Malformed
from treegloss.formats.trees.brackets.textview import from_text, to_text
from treegloss.formats.trees.crossings import continuous
from treegloss.formats.trees.losses import CROSSING
from treegloss.trees.shape import crosses
from treegloss.trees.tree import Node, Token, Tree

WRITTEN = [format.name for format in writable()]
TREE_FORMATS = [format.name for format in writable() if format.analysed]
fewer = settings(quick, max_examples=15)


def round_trip(trees, format, crossings="raise"):
    with Output(trees, format, crossings) as output:
        return list(Reading(b"".join(output.chunks()), "copy", format)), output.losses


def flat(tree):
    return " ".join(to_text(tree).split())


@pytest.mark.parametrize("format", WRITTEN)
def test_hostile_tokens_are_kept_or_reported(format):
    written = [
        Tree((Token("a", "X", parent=1), Token(word, "X", parent=1)), (Node(1, "S"),)) for word in HOSTILE
    ]
    back, losses = round_trip(written, format)
    changed = [word for word, tree in zip(HOSTILE, back, strict=True) if tree.words != ("a", word)]
    reported = [HOSTILE[n] for loss in losses if loss.what == "Tokens are changed" for n in loss.sentences]
    expected = {"penn": ["-LRB-", "in spite"], "psd": ["-LRB-", "in spite"], "discbracket": ["in spite"]}
    assert (
        changed
        == reported
        == (expected | {name: ["in spite"] for name in ("sentences", "csv", "xlsx")}).get(format, [])
    )


@pytest.mark.parametrize("format", TREE_FORMATS)
def test_labels_survive_and_an_inner_root_stays(format):
    tree = from_text(
        r"(ROOT (ROOT (Clause_rel (NP-SBJ@1 (N a)) (DP-Det-Head (D b)) (X (A\( c) (ROOT (N d))))))"
    )
    (back,), losses = round_trip([tree], format)
    assert [node[1:3] for node in back.canonical().nodes] == [node[1:3] for node in tree.canonical().nodes]
    assert [node.category for node in back.nodes if node.coindex] == ["NP"]
    assert [loss.example for loss in losses if loss.example and "DTD" not in loss.what] == (
        ["“A(” becomes “A_”"] if format == "cgel" else []
    )


@pytest.mark.parametrize("format", ["penn", "psd", "export", "jsonl", "tiger"])
def test_traces_and_gapping_indices_survive(format):
    tree = from_text(r"(S (NP-SBJ@1 (N a)) (NP@=2 (-NONE-@1 [*T*])) (-NONE- [0]) ($\( \())")
    (back,), losses = round_trip([tree], format)
    assert (flat(back), losses) == (flat(tree), [])


@quick
@given(trees(any_text, any_text, any_text))
def test_json_lines_lose_nothing(tree):
    assert round_trip([tree], "jsonl") == ([tree], [])


@quick
@given(trees(any_text, any_text, any_text))
def test_export_loses_nothing(tree):
    (back,), _ = round_trip([tree], "export")
    assert back.canonical() == tree.canonical()


@quick
@given(st.lists(trees(any_text), min_size=1, max_size=2))
def test_tiger_loses_nothing(written):
    back, losses = round_trip(written, "tiger")
    assert ([tree.canonical() for tree in back], losses) == ([tree.canonical() for tree in written], [])


@pytest.mark.parametrize("format", [name for name in WRITTEN if name not in ("xlsx", "alpino-files")])
def test_what_was_read_is_read_the_same_after_writing(format):
    @fewer
    @given(trees(printable), st.sampled_from(list(CROSSINGS)))
    def check(tree, crossings):
        (first,), _ = round_trip([tree], format, crossings)
        (second,), _ = round_trip([first], format, crossings)
        assert second.canonical() == first.canonical()

    check()


def test_output_goes_through_its_sentences_once_and_counts_across_batches():
    straight, size = from_text("(S (N a) (V b))"), writing.BATCH
    made = (from_text(CROSSED) if n == size + 1 else straight for n in range(size + 3))
    with Output(made, "psd") as output:
        assert (CROSSING, (size + 1,), (str(size + 2),), "") in output.losses
        data = b"".join(output.chunks())
    assert [tree.id for tree in Reading(data, "copy")] == [str(n) for n in range(1, output.count + 1)]
    assert output.count == size + 3


@pytest.mark.parametrize("header", [{"tiger": 3}, {"tiger": {"head": "<a"}}, {"export": {"lines": [1]}}])
def test_a_forged_header_is_refused_clearly(header):
    with pytest.raises(FormatError, match="header that came with the sentences"):
        render([from_text("(S (N a))")], next(iter(header)), header=header)


def test_a_format_that_is_only_read_is_not_written():
    with pytest.raises(FormatError, match="is read, but not written"):
        Output([], "activedop")


@pytest.mark.parametrize("format", WRITTEN)
def test_any_tree_is_written_readably_and_changed_words_are_reported(format):
    @fewer
    @given(
        st.lists(trees(any_text, any_text, any_text), min_size=1, max_size=2),
        st.sampled_from(list(CROSSINGS)),
    )
    def check(written, crossings):
        try:
            back, losses = round_trip(written, format, crossings)
        except FormatError as error:
            assert "cannot hold sentence" in str(error)
        else:
            reported = {n for loss in losses if loss.what.startswith("Tokens") for n in loss.sentences}
            assert all(
                tree.words in [b.words for b in back] for n, tree in enumerate(written) if n not in reported
            )

    check()


CROSSED = "(SQ (VP (NP-obj (W 0=what)) (V-hd 2=saw)) (N 1=you))"


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("raise", "(SQ (NP-obj (W what)) (N you) (VP (V-hd saw)))"),
        ("split", "(SQ (VP* (NP-obj (W what))) (N you) (VP* (V-hd saw)))"),
        ("trace", "(SQ (NP-obj@1 (W what)) (N you) (VP (NP-obj (-NONE-@1 [*ICH*])) (V-hd saw)))"),
    ],
)
def test_the_user_chooses_how_crossings_are_resolved(method, expected):
    straight = from_text("(S (N a) (V b))")
    back, losses = round_trip([straight, from_text(CROSSED)._replace(id="q"), straight], "penn", method)
    assert list(map(flat, back)) == [flat(straight), f"(ROOT {expected})", flat(straight)]
    assert str(losses[0]) == f"{CROSSING}, in sentence q"
    assert losses[0].sentences == (1,)


def test_punctuation_at_the_root_is_lowered_and_breaks_no_phrase():
    (back,), losses = round_trip([from_text("(ROOT (S (N 0=a) (N 2=b)) (, 1=,) (. 3=.))")], "penn")
    assert flat(back) == "(ROOT (S (N a) (, ,) (N b)) (. .))"
    assert [loss.what for loss in losses] == ["Punctuation is attached elsewhere"]


@quick
@given(trees(labels=st.sampled_from(["A", "hd", "PUNCT"])), st.sampled_from(list(CROSSINGS)))
def test_resolved_trees_are_continuous(tree, method):
    result = continuous(tree, method).check()
    assert not crosses(result)
    assert [token[:3] for token in result.tokens] == [token[:3] for token in tree.tokens]
    assert {node.id for node in tree.nodes} <= {node.id for node in result.nodes}


def test_cgel_from_a_tree_that_was_never_cgel():
    tree = from_text(
        r"(ROOT (NP (N-Head 0=a) (N-Mod 2=b)) (X (PUNCT 1=\()) (PUNCT 3=\)) (GAP-Obj@1 3=[]) (V@1 4=c))"
    )
    assert render([tree], "cgel").text.splitlines() == [
        "# sent_id = 1",
        "# sent_num = 1",
        "# text = a ( b ) c",
        "# sent = a b -- c",
        "(ROOT",
        "    :_ (NP",
        '        :Head (N :t "a")',
        '        :Mod (N :p "(" :t "b" :p ")"))',
        "    :Obj (x / GAP)",
        '    :_ (x / V :t "c"))',
        "",
    ]


def test_what_is_no_cgel_is_named():
    lacking = {
        "(ROOT (NP (N-Head 0=a)) (VP (V-Head 1=b)))": "one node at the top",
        "(ROOT (Clause (NP (N-Head 0=a)) (V-Head 1=b)))": "a function",
        "(ROOT (VP (V-Head 0=a) (GAP-Obj@x 1=[])))": "an antecedent",
        "(ROOT (Clause@x (VP-Head (V-Head 0=a) (GAP-Obj@x 1=[]))))": "a gap outside its antecedent",
    }
    for text, wanted in lacking.items():
        (loss,) = render([from_text(text)], "cgel").losses
        assert loss.what.startswith(f"CGEL wants {wanted}")


def test_the_text_view_orders_gaps_that_cross():
    text = "(ROOT (A (N 1=a) (G 2.2=[second])) (G 2.1=[first]))"
    assert [gap.form for gap in from_text(text).gaps] == ["first", "second"]
    assert flat(from_text(text)) == text


def test_losses_name_what_and_where():
    tree = from_text("(S (N a) (GAP@x []))")
    lemma = tree._replace(tokens=(tree.tokens[0]._replace(lemma="b"),), gaps=())
    assert list(map(str, render([tree, lemma, lemma], "discbracket").losses)) == [
        "Gaps are left out, in sentence 1",
        "Co-indices are left out, in sentence 1",
        "Lemmas are left out, in 2 sentences: 2, 3",
    ]


@quick
@given(trees(any_text, any_text, any_text))
def test_the_text_view_keeps_all_that_it_shows(tree):
    def shown(tree):
        tree = tree.canonical()
        tokens = [(*token[:4], token.coindex) for token in tree.tokens]
        return tokens, [node[:5] for node in tree.nodes], [gap[:7] for gap in tree.gaps]

    assert shown(from_text(to_text(tree))) == shown(tree)


@pytest.mark.parametrize(
    "marked",
    [
        "(ROOT\n  (S\n    ▸(NP (D a) (N b)\n    (VP (V c))))",
        "(S (NP ▸(D a (N b)) (V c))",
        "(S (NP (D a))) ▸(V c))",
        "(S (N 0=a) ▸(V c))",
        "(S (N 0=a) ▸(V 0=c))",
        "(S (N a) ▸(V))",
        " ▸S (N a))",
    ],
)
def test_the_text_view_marks_the_fault(marked):
    with pytest.raises(Malformed) as caught:
        from_text(marked.replace("▸", ""))
    assert caught.value.offset == marked.index("▸")


def test_a_word_that_looks_like_an_empty_element_stays_a_word_in_export_format():
    tree = Tree((Token("_.", "GAP"), Token("*", "-NONE-"), Token("a", "N")), id="1")
    assert list(Reading(render([tree], "export").text, "file")) == [tree]


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("export", "#BOS 1\na\t--\tN\t--\thd\t0\n#EOS 1\n%% the last remark\n"),
        ("cgel", '# the last remark\n(NP :Head (N :t "a"))\n'),
    ],
)
def test_a_loose_comment_goes_back(format, text):
    reading = Reading(text, "file")
    assert "the last remark" in render(list(reading), format, header=reading.header).text


def test_a_file_that_could_not_be_read_back_is_refused():
    tree = Tree.flat(["x" * (MAX_LINE_LENGTH + 1)], "long")
    with pytest.raises(FormatError, match="cannot hold sentence long"):
        render([tree], "conllu")
