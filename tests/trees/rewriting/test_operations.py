"""Each operation on a small tree, what stops a rule, and what cannot be read."""

import pytest

from treegloss.formats.trees.brackets import textview
from treegloss.search import matching
from treegloss.trees.rewriting.running import DropsWords, Stopped, rewrite
from treegloss.trees.rewriting.syntax import BadRule, read_rules
from treegloss.trees.tree import Node, SecondaryEdge, Token, Tree

SAW = "(S (NP-SBJ (N Ann)) (VP (V saw) (NP (D a) (N fox)) (PP (P in) (N May))))"
WHO = "(S (WH@1 (N who)) (VP (V came) (NP (-NONE-@1 [*T*]))))"


def tree(text):
    return textview.from_text(f"(ROOT {text})")


def run(rule, before, **options):
    """In a rule here, ``::`` is the empty line and ``;;`` the end of a line."""
    rules = read_rules(rule.replace(" :: ", "\n\n").replace(" ;; ", "\n"))
    return rewrite(rules, [tree(before) if isinstance(before, str) else before], **options)[0]


@pytest.mark.parametrize(
    ("rule", "old", "new"),
    [
        ("NP=n :: relabel n DP", "(NP", "(DP"),
        ("NP=n > VP :: relabel n NP-OBJ", "(NP (D", "(NP-OBJ (D"),
        ("NP=n > VP :: relabel n /$/-OBJ/", "(NP (D", "(NP-OBJ (D"),
        ("NP-SBJ=n :: relabel n NP", "NP-SBJ", "NP"),
        ("NP:SBJ=n :: relabel n DP", "NP-SBJ", "DP-SBJ"),
        ("NP:SBJ=n :: relabel n :TOP", "NP-SBJ", "NP-TOP"),
        ('NP:SBJ=n :: relabel n :""', "NP-SBJ", "NP"),
        ("/-SBJ/=n :: relabel n /-SBJ//", "NP-SBJ", "NP"),
        ("NP=n :: relabel n /^NP$/DP/", "(NP", "(DP"),
        ("PP=n :: relabel n /''/", "(PP", "(''"),
        ("PP=n :: relabel n /(P)/$1\\//", "(PP", "(P/P/"),
        ("PP=n :: relabel n /^(.)P/ #1", "(PP", "(P"),
        ('PP=n :: relabel n "P-P"', "(PP", "(P\\-P"),
        ("PP=n < (P < __=w) :: relabel n /^.*$/={n}_={w}/", "(PP", "(PP_in"),
        ("/^(.)P$/#1%c=n < P :: relabel n /^.*$/%{c}bar/", "(PP", "(Pbar"),
        ("/^(.)P$/#1\\%c=n < P :: relabel n /^.*$/\\%{c}\\%/ % remark", "(PP", "(P%"),
        ("\ufeffZ=z :: delete z :: \ufeffPP=p :: relabel p X", "(PP", "(X"),
        ("NP=n \\% PP % the sister is meant :: relabel n DP", "(NP (D", "(DP (D"),
        ("PP=n %% NP :: relabel n X", "(PP", "(X"),
        ("fox=w :: relabel w vixen", "fox", "vixen"),
        ("PP=p :: excise p p", "(PP (P in) (N May))", "(P in) (N May)"),
        ("VP=v < PP=p :: move p $- v", " (PP (P in) (N May)))", ") (PP (P in) (N May))"),
        ("NP=n $. PP=p :: move p >-1 n", ") (PP (P in) (N May))", " (PP (P in) (N May)))"),
        ("NP < (N=n < Ann) $. VP=v :: moveprune n $+ v", "(NP-SBJ (N Ann))", "(N Ann)"),
        ("VP=v !< ADV :: insert (ADV just) >1 v", "(V saw)", "(ADV just) (V saw)"),
        ("VP=v !< ADV :: insert (ADV just) >-2 v", "(PP", "(ADV just) (PP"),
        ("V=v !$. X :: insert (X *pro*) $- v", "(V saw)", "(V saw) (X (-NONE- [*pro*]))"),
        ("V=v !$, GAP :: insert (GAP-Obj) $+ v", "(V saw)", "(GAP-Obj []) (V saw)"),
        ('V=v !$. CD :: insert (CD "0") $- v', "(V saw)", "(V saw) (CD \\0)"),
        ("PP=p !< D $, (NP < D=d) :: insert d >2 p", "(P in)", "(P in) (D a)"),
        ("VP < V=v :: insert (X=x) $+ v ;; move v >1 x", "(V saw)", "(X (V saw))"),
        ("NP=n <: N=w :: replace n w", "(NP-SBJ (N Ann))", "(N Ann)"),
        ("NP=n < D :: replace n (D a) (X (N fox))", "(NP (D a) (N fox))", "(D a) (X (N fox))"),
        (
            "VP < (V=a $. NP=b) :: createSubtree VB a b",
            "(V saw) (NP (D a) (N fox))",
            "(VB (V saw) (NP (D a) (N fox)))",
        ),
        ("VP < V=a :: createSubtree (X (Y@) (Z z)) a", "(V saw)", "(X (Y (V saw)) (Z z))"),
        ("NP=n > S :: adjoin (DP (D the) NB@) n", "(NP-SBJ (N Ann))", "(DP-SBJ (D the) (NB (N Ann)))"),
        ("NP=n <: N :: adjoinH ((D the) NB@) n", "(N Ann)", "(D the) (NB (N Ann))"),
        (
            "NP=n > S :: adjoinF (DP=d @) n ;; relabel d :={n}",
            "(NP-SBJ (N Ann))",
            "(DP-SBJ (NP-SBJ (N Ann)))",
        ),
        ("V=v :: adjoin (VB VBD@) v", "(V saw)", "(VB (VBD saw))"),
        ("NP=a > S $. VP=b :: coindex a b", "SBJ (N Ann)) (VP", "SBJ@1 (N Ann)) (VP@1"),
        (
            "NP=n ?< D=d :: [if exists d relabel n DP] [if not exists d relabel n X]",
            SAW,
            SAW.replace("NP-", "X-").replace("NP", "DP"),
        ),
        ("% One ;; PP=p :: relabel p X :: % Two :: X=x ;; < P :: relabel x Y", "(PP", "(Y"),
    ],
)
def test_an_operation(rule, old, new):
    assert old in SAW
    assert run(rule, SAW).canonical() == tree(SAW.replace(old, new)).canonical()


def test_the_words_keep_their_order_and_branches_cross():
    moved = run("NP-SBJ=n $. (VP < PP=p) :: move p >1 n", SAW)
    assert moved.words == tree(SAW).words
    assert [moved.spans()[node.id] for node in moved.nodes if node.function] == [{0, 4, 5}]
    beside = run("NP-SBJ=n !$. GAP :: insert (GAP) $- n", moved)
    assert [gap.position for gap in beside.gaps] == [1]


def test_empty_elements_move_and_take_their_index_with_them():
    front = "(S (WH@1 (N who)) (VP (NP (-NONE-@1 [*T*])) (V came)))"
    assert run("V=v $. NP=n :: move n $+ v", WHO).canonical() == tree(front).canonical()
    assert run("V=v $. NP=n :: move v $- n", WHO).canonical() == tree(front).canonical()
    bare = run("-NONE-=e :: prune e", WHO)
    assert bare.canonical() == tree("(S (WH (N who)) (VP (V came)))").canonical()
    rule = "WH=w $. (VP=v !< NP) :: insert (NP (-NONE- *T*=trace)) >-1 v ;; coindex w trace"
    assert run(rule, bare).canonical() == tree(WHO).canonical()


@pytest.mark.parametrize(("ending", "new"), [("-SBJ", "WH-SBJ@1"), ("x", "WHx@1")])
def test_an_index_stays_last_when_a_label_grows(ending, new):
    grown = run(f"WH=w :: relabel w /$/{ending}/", WHO)
    assert grown.canonical() == tree(WHO.replace("WH@1", new)).canonical()


def test_the_ending_that_a_pattern_found_in_a_tag_is_the_one_that_changes():
    old = Tree((Token("hún", "PRO", morph="N"), Token("fór", "VB", "hd")))
    assert run("PRO-N=p :: relabel p PRO-A", old).tokens[0] == old.tokens[0]._replace(morph="A")


def test_the_matches_of_other_trees_do_not_stop_a_rule(monkeypatch):
    monkeypatch.setattr(matching, "MAX_MATCHES", 5)
    monkeypatch.setattr(matching, "MAX_MEAN", 0)
    changed = rewrite(read_rules("N=n\n\nrelabel n X"), [tree(SAW)] * 3)
    assert changed == [tree(SAW.replace("(N ", "(X "))] * 3
    with pytest.raises(Stopped, match=r"Sentence 2 .*too many ways"):
        rewrite(read_rules("N=n . __=m\n\nrelabel n X"), [Tree.flat("a"), tree(SAW)])


def test_tiers_and_edges_are_changed_only_where_a_rule_says_so():
    tokens = (
        Token("hún", "PRO", "", 7, "hún", "N", extra=(("a", "1"), ("b", "2"))),
        Token("fór", "VB", "", 3, "fara"),
    )
    nodes = (Node(7, "NP", "SBJ", 3, extra=(("note", "x"),)), Node(3, "IP"))
    old = Tree(tokens, nodes, (), (SecondaryEdge("t1", "n7", "hd"),), "s1", (("text", "t"),))

    def changed(**fields):
        return old._replace(tokens=(tokens[0]._replace(**fields), tokens[1]))

    assert run("X=x :: delete x", old) is old
    assert run("PRO=p :: relabel p D", old) == changed(pos="D")
    assert run("PRO-N=p :: relabel p PRO-A", old) == changed(morph="A")
    assert run("PRO=p :: replace p (D hún)", old) == changed(pos="D")
    assert run('PRO=p :: relabel p {lemma=/ú/u/ tier.a=3 tier.b="" tier."c"=4}', old) == changed(
        lemma="hun", extra=(("a", "3"), ("c", "4"))
    )
    assert run("ROOT=r :: relabel r {tier.genre=saga}", old).meta == (("text", "t"), ("genre", "saga"))
    assert run("VB=v :: unlink v", old) == old._replace(secondary=())
    assert run("NP=n :: excise n n", old).secondary == ()
    assert run("PRO=p !$, X :: insert (X x) $+ p", old).secondary == (("t2", "n7", "hd"),)
    assert run("IP=i << PRO=p :: link p i su", old).secondary == (*old.secondary, ("t0", "n3", "su"))


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("PP=n :: relabel n PP", "never end"),
        ("PP=n :: adjoinF (PP @) n", "never end"),
        ("S=s < VP=v :: insert s >1 v", "never end"),
        ("/^(PP|X)$/=n :: relabel n /$/X/ ;; relabel n /XX/PP/ ;; relabel n /PPX/X/", "never end"),
        ("/^PP/=n :: relabel n /P/PP/", "over 10,000 characters"),
        ("V=v $. NP=n :: move v $- n", "Words keep their order"),
        ("PP=p :: delete p", "would drop “in May”"),
        ("VP=v < PP=p :: excise v p", "would drop “saw a fox”"),
        ("V=v $. NP=n :: insert v $- n ;; delete v", "would drop"),
        ("VP=v < PP=p :: move v >1 p", "into itself"),
        ("NP=n <: N=w :: move w $- n", "without children"),
        ("V=v :: excise v v", "without one"),
        ("V=v :: insert (X x) >1 v", "under the tag"),
        ("PP=p :: insert (X x) >9 p", "too few children"),
        ("ROOT=r :: delete r", "ROOT"),
        ("PP=p :: relabel p PP-1", "index 1"),
        ("PP=p ?< X=x :: delete x", "if exists x"),
    ],
)
def test_a_rule_is_stopped_and_the_sentence_named(rule, cause):
    rules = read_rules(rule.replace(" :: ", "\n\n").replace(" ;; ", "\n"))
    with pytest.raises(Stopped, match=f"Sentence (s2|1) .*{cause}") as caught:
        rewrite(rules, [Tree.flat(["so"]), tree(SAW)._replace(id="s2")])
    assert isinstance(caught.value, DropsWords) == ("drop" in cause)


def test_words_are_dropped_on_request_but_never_all():
    assert run("PP=p :: delete p", SAW, drops_words=True).words == ("Ann", "saw", "a", "fox")
    with pytest.raises(Stopped, match="no words"):
        run("S=s :: prune s", SAW, drops_words=True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("NP=n % PP\n\ndelete n", "line 1: “% PP” can be a comment or a sister"),
        ("% One\nNP=n\n  % (PP < P) % two words\n\ndelete n", "line 3: .* a comment or a sister"),
        ("CD=n < 5%\n\ndelete n", "line 1: Write .% for the sign"),
        ("CD=n\n\nrelabel n 5%", "line 3: Write .% for the sign"),
        ("CD=n\n\nrelabel n /5 %/", "line 3: “/5” is not closed"),
        ("% nothing", "line 1: There is no rule"),
        ("NP=n\nrelabel n DP", "line 2: Leave an empty line"),
        ("\nNP=n", "line 2: This pattern has no operations"),
        ("NP=n\n< (\n\ndelete n", "line 2: "),
        ("NP=n\n\ndelete n\nrename n X", "line 4: There is no operation “rename”"),
        ("NP=n\n\ndelete m", "line 3: No node is named “m”"),
        ("NP=n\n\nrelabel n /(/x/", "no regular expression"),
        ("NP=n\n\nrelabel n /N/$1/", "no group 1"),
        ("NP=n\n\nrelabel n /(N)P/\\1/", r"Write \$1"),
        ("NP=n\n\nrelabel n X\n\ndelete n", "line 5: This operation has no pattern"),
        ("NP=n\n\nrelabel n A B", "The end of the line was expected before “B”"),
        ("NP=n\n\nmove n < n", "A position"),
        ("NP=n\n\nadjoin (X (Y y)) n", "needs one foot"),
        ("NP=n\n\ninsert (X a b) >1 n", "Give each word a bracket"),
        ("NP=n\n\ninsert (X (Y y) >1 n", "line 3: "),
        ("NP=n\n\n" + "[" * 99, "30 deep"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_line(text, message):
    with pytest.raises(BadRule, match=message):
        read_rules(text, "a.rules")


@pytest.mark.parametrize(
    ("rule", "text"),
    [
        ("fox=w :: relabel w vixen", "Oh, a vixen!"),
        ("D=d :: delete d", "Oh, fox!"),
        ("C=c :: delete c", "Oh a fox!"),
        ("I=i :: delete i", ", a fox!"),
        ("N=n !$ A :: insert (A red) $+ n", "Oh, a red fox!"),
        ("D=d :: relabel d DT", "Oh,  a fox!"),
        ("ROOT=r << fox=w :: relabel w vixen ;; relabel r {tier.text=Mine}", "Mine"),
    ],
)
def test_the_text_follows_the_words(rule, text):
    before = tree("(S (I Oh) (C ,) (D a) (N fox) (P !))")._replace(meta=(("text", "Oh,  a fox!"),))
    assert run(rule, before, drops_words=True).meta == (("text", text),)


def test_an_expression_leaves_a_word_without_a_tag_alone():
    before = Tree.flat(["a", "fox"])
    assert run("__=t < fox :: relabel t /NN/N/ ;; relabel t {lemma=fox}", before).tokens[1] == Token(
        "fox", lemma="fox"
    )
