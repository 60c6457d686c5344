import codecs

import pytest
from tests.support import seed_trees
from tests.support.heads import find_head

from treegloss.formats import FormatError, Reading, format_for, read_head_rules, render, writable
from treegloss.formats.base import MAX_SENTENCE_TOKENS
from treegloss.trees.tree import MAX_DEPTH, ROOT, Gap, Node, SecondaryEdge, Token

TEXT_FORMATS = [format.name for format in writable() if not format.binary]


def read(text, name="file", format=None):
    return list(Reading(text, name, format))


def test_penn_labels_are_taken_apart():
    (tree,) = read(
        "( (S (NP-SBJ-1 (PRP I)) (NP=2 (-NONE- *T*-1)) (DP-Det-Head ($-LRB- -LRB-) (-RRB- a\\/b))) )"
    )
    assert [node[1:3] + node[4:5] for node in tree.nodes] == [
        ("S", "", ""),
        ("NP", "SBJ", "1"),
        ("NP", "", "=2"),
        ("DP", "Det-Head", ""),
    ]
    assert [token[:2] for token in tree.tokens] == [("I", "PRP"), ("(", "$("), ("a/b", "-RRB-")]
    assert [gap[1:] for gap in tree.gaps] == [(1, "*T*", "-NONE-", "", tree.nodes[2].id, "1", ())]


@pytest.mark.parametrize("wrapper", ["", "ROOT", "VROOT", "TOP"])
def test_only_the_outermost_wrapper_is_the_root(wrapper):
    for leaf in ("a", "0=a"):
        (tree,) = read(f"({wrapper} (ROOT (N {leaf})))")
        assert [(node.category, node.parent) for node in tree.nodes] == [("ROOT", ROOT)]


def test_penn_in_any_layout():
    clean = read("(S (NP (D the) (N cat)) (V sat))\n(S (V go))")
    assert read("(S\n\t(NP (D the)\n(N  cat ) )\n\n(V sat))(S (V go))\n# end") == clean
    assert read("( S ( NP ( D the ) ( N cat ) ) ( V sat ) ) ( S ( V go ) )") == clean


def test_brackets_around_untagged_words():
    (tree,) = read("(S (NP the cat) (VP likes (NP Mary)))")
    assert [token[:2] for token in tree.tokens] == [("the", ""), ("cat", ""), ("likes", ""), ("Mary", "NP")]


def test_discbracket_as_disco_dop_writes_it():
    (tree,) = read("(S (VP-OC (VB 0=is) (JJ 2=#LRB#)) (NP 1=-LRB-) (X 3=a=b))\ta comment\n")
    assert tree.words == ("is", "-LRB-", "(", "a=b")
    assert {tree.spans()[node.id] for node in tree.nodes if node.function == "OC"} == {frozenset({0, 2})}
    assert tree.meta == (("comment", "a comment"),)


def test_psd_leaves():
    (tree,) = read(
        "( (IP-MAT (NP-SBJ *con*) (CODE {COM:x}) (N-A Vest-Fold-vest-fold) (NUM 0-0) (C 0)) (ID A,.1))"
    )
    assert [(t.form, t.lemma, t.pos, t.morph) for t in tree.tokens[:2]] == [
        ("Vest-Fold", "vest-fold", "N", "A"),
        ("0", "0", "NUM", ""),
    ]
    assert [(gap.position, gap.form) for gap in tree.gaps] == [(0, "*con*"), (0, "{COM:x}"), (2, "0")]
    assert tree.id == "A,.1"
    assert read("( (IP (N far-off) (V go) (N home)) (ID 1))")[0].words[0] == "far-off"


def test_cgel():
    (tree,) = read(
        '# sent_id = a\n(Clause_rel :Det-Head (x / NP :Head (N :p "(" :t "a \\"b" :l "c" :xpos "NN"\n'
        ' :p ")")) :Obj (x / GAP) :note "n")'
    )
    assert tree.tokens == (
        Token("(", "PUNCT", parent=2),
        Token('a "b', "N", "Head", 2, "c", "NN"),
        Token(")", "PUNCT", parent=2),
    )
    assert tree.nodes == (Node(1, "Clause_rel", extra=(("note", "n"),)), Node(2, "NP", "Det-Head", 1, "x"))
    assert (tree.gaps, tree.id) == ((Gap(4, 3, "", "GAP", "Obj", 1, "x"),), "a")


@pytest.mark.parametrize("separator", ["\t", "\t\t", "   "])
def test_export_3_with_comments_and_a_secondary_edge(separator):
    text = "#BOS 7 %% note\n%% a remark\nI N sg SB 500 OA 500 %% remark\n"
    text += "#501 $( -- -- 0\ngo V -- HD 500\n#500 S -- -- 0\n#EOS 7"
    (tree,) = read(text.replace(" ", separator))
    assert tree.tokens[:2] == (
        Token("I", "N", "SB", 1, "", "sg", "", (("comment", "remark"),)),
        Token("#501", "$("),
    )
    assert (tree.secondary, tree.id) == ((SecondaryEdge("t0", "n1", "OA"),), "7")
    assert [(name, text.split()) for name, text in tree.meta] == [
        ("comment", ["note"]),
        ("remark", ["a", "remark"]),
    ]


def test_sentence_list_has_one_sentence_a_line():
    trees = read('a  b \n\n \n" c d\n( e ) f\n%% #501 and/or\n# g\n')
    assert [" ".join(tree.words) for tree in trees] == ["a b", '" c d', "( e ) f", "%% #501 and/or", "# g"]


@pytest.mark.parametrize(
    "text",
    [
        'id\tsentence\ns1\t" a , b\ns2\tc "\n',
        's1\t" a , b\ns2\tc "\n',
        'My sentences\n\nID;Sentence\ns1;""" a , b"\n;\ns2;"c\n"""',
        'sentence,id\n""" a , b",s1\nc ",s2\n',
        'id,zin\ns1," a , b\ns2,"c """\n',
    ],
)
def test_sentence_tables(text):
    assert [(tree.id, " ".join(tree.words)) for tree in read(text)] == [("s1", '" a , b'), ("s2", 'c "')]


@pytest.mark.parametrize("format", TEXT_FORMATS)
def test_encodings_and_line_ends_change_nothing(format):
    first, second = seed_trees(2)
    first = first._replace(tokens=(first.tokens[0]._replace(form="Zoë’s"), *first.tokens[1:]))
    text = render([first, second], format).text.removeprefix("\ufeff")
    clean = read(text)
    assert clean[0].words[0] == "Zoë’s"
    for data in (
        codecs.BOM_UTF8 + text.encode(),
        text.replace("\n", "\r\n").encode("utf-16"),
        text.replace("\n", "\r").encode("cp1252"),
        ("\n\n" + text.replace("\n", " \n\n")).rstrip().encode(),
    ):
        assert read(data, "misnamed.txt") == clean


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("(S (N a))\n(S\n  (NP (N b)\n  (V c))\n", 3, "“(NP” is never closed"),
        ("(S (N a))\n(S (N b)))\n", 2, "too many"),
        ("(S (N a))\n(S (N b) (V ))\n", 2, "has no word"),
        ("(S (N a))\n/* note\n(S (N b))\n", 2, "comment"),
        ("a\n" + "b" * 10_001, 2, "A token has over"),
        ("(S (N a))\n2 (S (N b))\n", 2, "outside the brackets"),
        ("(S (N 0=a) (N 1=b))\n(S (N 0=a) (N 0=b))\n", 2, "Two words have number 0"),
        ("(S (N 0=a) (N 2=b))\n", 1, "No word has number 1"),
        ("(S (N 0=a) (N 1=b))\n(S (N a))\n", 2, "not a numbered word"),
        ("#BOS 1\na N -- -- 500\n#EOS 1\n", 2, "parent 500 does not exist"),
        ("#BOS 1\na a N -- -- 0\nb N -- -- 0\n#EOS 1\n", 3, "should have the columns"),
        ("\n#BOS 1\na N -- -- 0\n#BOS 2\n", 2, "Add an #EOS"),
        ("#BOS 1\na N -- -- 500\n#500 S -- -- 501\n#501 S -- -- 500\n#EOS 1\n", 1, "cycle"),
        ('%% treegloss {"parts": {"t9": {}}}\n#BOS 1\na N -- -- 0\n#EOS 1\n', 1, "does not fit"),
        ('(NP\n  :Head (N :t "a")\n  :Mod (N :t "b))\n', 3, "cannot be read"),
        ('(NP\n  :Head (N :t "a")\n\n# text = b\n(NP :Head (N :t "b"))', 1, "never closed"),
        ('(NP\n  :Head (N :t "a")\n  :Mod (N))', 3, "no word"),
        ('{"tokens": [{"form": "a"}]}\n{"tokens": [{"form": "a", "parent": 3}]}', 2, "Node 3"),
        ('{"tokens": [{"form": "\\ud800"}]}', 1, "not valid JSON"),
        ('{"tokens": ' + "[" * 100_000, 1, "not valid JSON"),
        ("sentence,id\na , b,1\n", 2, "3 cells"),
        ("a\n" + "b " * (MAX_SENTENCE_TOKENS + 1), 2, "limit of 2,000 tokens"),
        ("(A " * (MAX_DEPTH + 5) + "(N a)" + ")" * (MAX_DEPTH + 5), 1, "levels deep"),
        ('<?xml version="1.0"?>\n<TEI/>', 0, "This looks like TEI"),
        ("1\ta" + "\t_" * 8 + "\n2\tb\t_\n", 2, "3 of 10 columns"),
        ("1\ta" + "\t_" * 8 + "\n3\tb" + "\t_" * 8, 2, "where 2 is expected"),
        ("id;nr\n1;2\n", 1, "no sentences"),
        ("id;sentence\n1;a b\n2;#NAME?\n", 3, "formula"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), 0, "Save it as .xlsx"),
        (bytes(range(256)), 0, "not a text file"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_errors_name_file_line_and_cause(text, line, cause):
    with pytest.raises(FormatError) as caught:
        read(text, "my.file")
    assert (caught.value.file, caught.value.line) == ("my.file", line)
    assert cause in str(caught.value)


def test_warnings_are_counted_by_kind():
    reading = Reading("My trees\n(S (N a))\n( (-NONE- *))\n( (-NONE- 0))\n", "f")
    assert len(list(reading)) == 1
    assert reading.warnings == [
        "f, line 1: Text outside the brackets of a tree was left out.",
        "f, line 3: An entry with no words was left out. (2 times in the file)",
    ]


def test_trees_come_before_a_later_fault_is_reached():
    assert next(iter(Reading("(S (N a))\n(S (", "f"))).words == ("a",)


def test_override_and_extension():
    assert read("(S (N a))", format="sentences")[0].words == ("(S", "(N", "a))")
    assert (format_for("A.MRG").name, format_for("a.mrg", "psd").name) == ("penn", "psd")
    with pytest.raises(FormatError, match=r"\.export"):
        format_for("a.odt")


def test_comments_between_trees_come_back_out():
    text = "*x* Copyright *x*\n\n( (CODE <P_1>))\n\n( (N a))\n\n# the end\n\n"
    reading = Reading(text, "f")
    trees = list(reading)
    assert [tree.words for tree in trees] == [("a",)]
    assert render(trees, "penn", header=reading.header) == (text, [])
    assert [str(loss) for loss in render(trees, "cgel", header=reading.header).losses][-1] == (
        "The header of the original file is left out"
    )


@pytest.mark.parametrize(
    "text", ["(TOP (S (N 0=a)))", "(S (N 0=a))", "(ROOT (S (N a)))", "(S (N a))", "( (S (N a)))"]
)
def test_the_root_is_written_as_it_came(text):
    reading = Reading(text, "f")
    trees = list(reading)
    assert render(trees, reading.format, header=reading.header).text.split() == text.split()
    assert render(trees, "export", header=reading.header).losses == []


def test_export_keeps_tables_and_comments_and_numbers_its_sentences():
    text = (
        "#FORMAT 3\n#BOT EDITOR\n1\tannotator-1\n#EOT EDITOR\n"
        "#BOS 7 1 985275570 1 %% note\nI\tN\tsg\tSB\t0\t%% doubtful\n#EOS 7\n"
        "%% a new article\n#BOS 2 %% id=a/b\ngo\tV\t--\t--\t0\n#EOS 2\n"
    )
    reading = Reading(text, "f")
    trees = list(reading)
    assert [tree.id for tree in trees] == ["7", "a/b"]
    assert render(trees, "export3", header=reading.header) == (text, [])


def test_discbracket_with_the_words_after_a_tab():
    assert read("(S (VP (V 0) (A 2)) (N 1))\tis John rich\n") == read(
        "(S (VP (V 0=is) (A 2=rich)) (N 1=John))"
    )


def test_psd_leaves_can_be_taken_whole():
    text = "( (IP (N far-off) (N-A Vest-Fold)) (ID 1))"
    assert read(text)[0].words == ("far", "Vest")
    assert next(iter(Reading(text, "f", mapping={"leaves": "words"}))).words == ("far-off", "Vest-Fold")


def test_head_rules_by_priority_and_by_position():
    rules = read_head_rules("% note\nA left y x\nB leftdis y x\nC right\nd like A\n", "f")
    assert [find_head(rules, parent, ["z", "x", "y", "y", "z"]) for parent in "ABCD"] == [2, 1, 4, 2]
    with pytest.raises(FormatError, match=r"f, line 2: .*not a head rule"):
        read_head_rules("A left x\nB upwards x\n", "f")
