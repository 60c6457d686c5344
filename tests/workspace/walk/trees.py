"""The walk through the tree editor."""

import json
import re

from tests.support import seed_trees
from tests.support.reviews import add_versions
from tests.workspace.annotator import tree
from tests.workspace.walk.tree_tiers import TierActions, with_tiers
from tests.workspace.walk.walker import Walk, action

from treegloss.formats import Reading
from treegloss.trees.parts import parts
from treegloss.trees.tree import SecondaryEdge, Token, Tree

VERSIONS = {
    "ann": "(S (NP-subj (NOUN barn-owls)) (VP-head (VERB hunt) (NP-obj (NOUN mice))) (ADV-mod often))",
    "bob": "(S (NP-subj (NOUN barn) (NOUN owls)) (VP-head (VERB hunt) (NP (NOUN mice)) (GAP [e])) (X often))",
    "admin": "(S (NP-obj (NOUN barn-owls)) (VERB hunt) (NP-obj (NOUN mice) (ADV-mod often)))",
}
IMPORTED = [
    "(S (X (DET The)) (Y (NOUN teacher) (VERB bought) (DET a)) (NOUN map))",
    "(S (NP-obj@1 (PRON who)) (NP-subj (PROPN Anna)) (VP-head (VERB saw) (GAP-obj@1 [e])) (ADV there))",
    "(S (X (PROPN Maria) (VERB found)) (Y (DET the) (Z (NOUN key) (ADP in)) (DET the)) (NOUN garden))",
]
PLAIN = ["The children saw the keeper on the quay .", "Anna read a zorp ( or two ) .", "קניתי 3 ספרים"]
PSD = """( (IP-MAT (CODE VS:1) (NP-SBJ (PRO-N hann)) (VBDI gaf) (NP-OB2 (PRO-D mér)) (NP-OB1 (N-A bók)
(CP-REL (WNP-1 0) (C sem) (IP-SUB (NP-SBJ *T*-1) (VBDI var) (ADJ-D góð))))) (ID t,{}))"""
STATES = """Object.fromEntries([...document.querySelectorAll("#canvas .part")].map(part => [
    part.dataset.ref, [...part.classList].filter(name => !["loose", "refused"].includes(name)).sort()]))"""
UNSEEN = "probe.workspace.editor.unseen.map(({at, kind}) => [at, kind])"


def tagged(*words):
    """Tags from a file, and no tree. The probe knows that a word “given…” is an SCONJ."""
    tags = [("SCONJ", "") if word.startswith("given") else ("NOUN", "Number=Plur") for word in words]
    return Tree(
        tuple(
            Token(word, pos, lemma=word, morph=morph) for word, (pos, morph) in zip(words, tags, strict=True)
        )
    )


def sharing(tree):
    """The tree with a secondary edge from its subject to its verb phrase, for the parser to learn."""
    ends = [[f"n{node.id}" for node in tree.nodes if node.function == name][:1] for name in ("subj", "head")]
    return tree._replace(secondary=tuple(SecondaryEdge(a, b, "subj") for a in ends[0] for b in ends[1]))


class TreeWalk(TierActions, Walk):
    script, format = "trees.js", "jsonl"
    leads = (
        *Walk.leads,
        ("to_answered", "yes no unanswer keep-answers take"),
        ("edit", "elsewhere"),
        ("switch_views", "line"),
        ("add_a_gap", "slide-left slide-right"),
        ("to_word", "respell lemma morph split merge split-sentence"),
    )

    def make_project(self, episode):
        """A treebank with a seed, one that begins with tagged words alone, and one in the Penn style."""
        self.style = ("seeded", "tagged", "penn")[episode % 3]
        trees = [with_tiers(tree(text)) for text in IMPORTED]
        if self.style == "tagged":
            trees = [tagged("dogs", "bark"), *(tagged(f"given{n}", "cats", "purr") for n in range(7))]
        elif self.style == "penn":
            trees = [one for n in range(8) for one in Reading(PSD.format(n), "a.psd")]
        versions = {name: [tree(text)] * 3 for name, text in VERSIONS.items()}
        sentences = ["barn-owls hunt mice often"] * 3 + PLAIN * (self.style == "seeded")
        seed = [*map(sharing, seed_trees(40))] if self.style == "seeded" else ()
        project = self.server.make_project(
            seed=seed, sentences=sentences, trees=trees * (1 + (len(trees) < 5))
        )
        add_versions(self.server.site, project, **versions)
        return project

    def read(self, file):
        return [one.canonical()[:4] for one in Reading(file.read().decode(), "a.jsonl")]

    @staticmethod
    def essence(analysis):
        return Tree.from_json(analysis).canonical()[:4]

    @property
    def tree(self):
        return Tree.from_json(self.now.draft["tree"])

    def go_home(self):
        if not self.now.home and not self.now.asking:
            self.press("Escape")
            self.look()

    def ready(self, online=False):
        """Also out of a preview, and without text that is no tree."""
        if super().ready(online) and self.now.faulty:
            self.click("#tab-text") and self.click("#panel button", "Restore the text")
            self.press("Escape")
        if self.now.item and self.now.panel in ("questions", "trees"):
            self.click("#tab-details")
        return self.calm().editable and not self.now.preview

    def to_word(self, is_wanted=bool):
        """Returns the position of the word, which is then selected alone."""
        if not self.ready():
            return self.open_any()
        at = self.random.choice([n for n, token in enumerate(self.tree.tokens) if is_wanted(token)] or [0])
        steps = at + sum(gap.position <= at for gap in self.tree.gaps)
        self.press(*["Escape"] * bool(self.now.selection), "Home", *["ArrowRight"] * steps)
        cursor = self.look().cursor
        return int(cursor[1:]) if cursor[0] == "t" else None

    def edit(self):
        self.ready()
        self.press(*["Escape"] * bool(self.now.selection), "Home", "f")
        self.type(self.name())
        self.press("Enter")

    def ask(self):
        """Open the questions. Returns whether there is one."""
        self.press("d")
        self.until(
            "The questions come",
            "probe.workspace.editor.preview || document.querySelector('.questions .danger')",
        )
        return "yes" in self.now.enabled

    def to_answered(self):
        if not (self.ready(online=True) and self.ask()):
            return self.open_any()
        return self.press(self.random.choice("yn"))

    @action(8)
    def point(self):
        return self.click(
            "#canvas :is(.label, .word, .function, .secondary text, .handle)",
            times=self.random.choice([1, 1, 1, 2]),
        )

    @action(4)
    def switch_views(self):
        """The drawing and the outline show the same parts in the same states."""
        self.ready(online=True)
        self.rest()
        if not self.now.item or self.now.asking:
            return False
        was, before = self.now.outlined, self.page.evaluate(STATES)
        self.command("outline", self.random.choice(["key", "mouse"]))
        assert self.calm().outlined != was and self.page.evaluate(STATES) == before
        return True

    @action(2)
    def visit_changes(self):
        """What a prediction changes keeps its mark over a reload, until `N` has been there."""
        self.reshape()
        if (
            not self.ready(online=True)
            or self.now.asking
            or "doubt" not in self.now.enabled
            or self.now.item["disputes"]
        ):
            return False
        self.rest()
        if not (changes := self.page.evaluate(UNSEEN)):
            return False
        self.reload()
        assert self.page.evaluate(UNSEEN) == changes
        for _ in range(len(parts(self.tree)) + 2):
            if self.page.evaluate(UNSEEN):
                self.command("doubt")
        assert not self.page.evaluate(UNSEEN)
        return True

    @action(2)
    def answer_a_mark(self):
        if not self.ready():
            return False
        return self.press("n", self.random.choice(["a", "Alt+A"]))

    @action(5)
    def drag(self):
        """A label onto another, over words, or the paper."""
        selector = self.random.choice(["#canvas .label", "#canvas .label", "#canvas .word", ""])
        start, end = (self.spot(selector) if selector else (40 + 50 * n, 330) for n in range(2))
        if not (start and end):
            return False
        self.note(f"drag {selector} from {start} to {end}")
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=2)
        return self.page.mouse.up()

    @action(6)
    def reshape(self):
        """A command on some words or on the node above, and its answer at once."""
        if self.to_word() is None:
            return False
        self.press(*self.random.choice([["Shift+ArrowRight"], ["ArrowUp"], ["ArrowUp"], ["ArrowRight"], []]))
        return self.press(
            *self.random.choice(
                ["g Enter", "g Escape", "x", "m a", "m s", "e a Enter", "i a", "i d", "& Enter"]
            ).split()
        )

    @action(1.5)
    def move_to_a_second_parent(self):
        """The edge must go, which the probe checks."""
        if (at := self.to_word()) is None:
            return False
        self.press("e", self.random.choice("asd"), "Enter")
        self.calm()
        parents = [edge.parent for edge in self.tree.secondary if edge.child == f"t{at}"]
        if not parents or self.now.asking:
            return False
        self.press("m")
        return self.click(f".hint[data-ref={parents[0]}]")

    @action(1)
    def answer_a_guessed_edge(self):
        """It must stay, or stay away, which the probe checks."""
        if not self.ready() or not (guessed := self.now.draft.get("guessed")):
            return False
        if not (self.click("#tab-details") and self.click(f"#canvas .part[data-ref={guessed[0][0]}] .label")):
            return False
        if self.random.random() < 0.5:
            return self.click("#panel button", "Keep")
        return self.click("#panel [aria-label^='Delete the secondary edge']")

    @action(1)
    def split_a_link(self):
        """The index must go from both new sentences, which the probe checks when one opens."""
        if not self.ready(online=True) or not (at := self.to_word()):
            return False
        self.press("i")
        if not self.click(".hint[data-ref=t0]") or not self.ready() or self.now.cursor != f"t{at}":
            return False
        self.press("Shift+S")
        return self.click("dialog button", "Split here")

    @action(5)
    def type_a_value(self):
        if (at := self.to_word()) is None:
            return False
        key, field = self.random.choice([("c", "pos"), ("f", "function"), ("l", "lemma"), ("w", "form")])
        text = self.name()
        self.press(key)
        self.type(text)
        self.press("Enter")
        self.calm()
        assert (
            getattr(self.tree.tokens[at], field) == text
            and json.dumps(self.now.draft).count(f'"{text}"') <= 2
        )
        return True

    @action(2)
    def type_in_the_text(self):
        """Typing changes what is typed in and nothing else, whatever the network did at the last edit."""
        if not self.ready():
            return False
        if self.chance(0.5):
            self.disconnect()
        self.edit()
        self.calm()
        self.connect(keep_delay=True)
        self.press("Shift+T")
        self.calm()
        before, area = self.tree, self.page.get_by_label("Bracket text")
        text, tag = area.input_value(), self.name()
        if not (leaves := list(re.finditer(r"(?<=\()[A-Z]+(?=\S* \w+\))", text))):
            return False
        leaf = self.random.choice(leaves)
        area.evaluate("(area, at) => area.setSelectionRange(at, at)", leaf.end())
        self.type(tag)
        self.press("Mod+End", "Space", "Escape")
        self.calm()
        changed = [(a, b) for a, b in zip(before.tokens, self.tree.tokens, strict=True) if a[:3] != b[:3]]
        assert len(changed) <= 1 and leaf[0] + tag in json.dumps(self.now.draft), (
            "The text took back an edit."
        )
        assert all(a.function == b.function for a, b in changed) and len(before.nodes) == len(self.tree.nodes)
        return True

    @action(2)
    def answer_questions(self):
        """The keys answer after a click on the drawing too, and the answers that are kept hold."""
        if self.chance(0.4):
            self.open_any("teacher", "Maria")  # Imported, locked, and unlike any tree of the parser's.
        if not self.ready():
            return False
        if self.chance(0.3):
            self.disconnect()
            self.press("d")
            self.until("A failure is told", "document.querySelector('.questions .danger, .questions h2')")
        self.rest()
        if not self.ask():
            return False
        draft, answers = self.now.draft, []
        while "yes" in self.now.enabled and len(answers) < 4:
            self.click("#canvas .word") if self.chance(0.5) else self.page.mouse.click(40, 330)
            self.press("y", "z", self.random.choice("yyn"))
            answers += self.look().events[2:]
            self.until(
                "The keys answer", f"document.querySelectorAll('.questions li').length === {len(answers)}"
            )
            assert answers and self.now.draft == draft
        self.press("e")
        assert not self.calm().preview, self.now.toasts
        spans = self.tree.spans()
        has = [("node", node.category, sorted(spans[node.id])) for node in self.tree.nodes]
        has += [("pos", token.pos, [n]) for n, token in enumerate(self.tree.tokens)]
        for question, yes in ((answer["question"], answer["yes"]) for answer in answers):
            assert ((question["kind"], question["label"], question["tokens"]) in has) == yes, (question, yes)
        return True

    @action(1)
    def accept_a_preview(self):
        if not self.ready(online=True):
            return False
        self.press("t")
        self.until(
            "The trees come",
            "!/Parsing/.test(document.querySelector('#panel').textContent)",
        )
        return self.press("ArrowDown", "ArrowDown", "Shift+Enter")

    @action(3)
    def write_as_the_corpus_does(self):
        """In the Penn style, a tag with its case stays as it is typed, and a pasted trace is no word."""
        if self.style != "penn":
            return None
        if (at := self.to_word(lambda token: token.morph)) is None or not self.ready(online=True):
            return False
        if self.tree.tokens[at].morph not in ("", "N", "D", "A"):  # One that the walk typed may suit the tag.
            return False
        words = self.tree.words
        self.press("c", *"PRO-A", "Enter", "Shift+T")
        self.calm()
        token = self.tree.tokens[at]
        written = "-".join(filter(None, [token.pos, token.morph]))
        assert "PRO-A" in (written, f"{written}-{token.function}"), token
        self.press("Mod+End", "ArrowLeft")
        self.page.keyboard.insert_text(" (NP-OB2 *T*)")
        self.press("Escape")
        self.calm()
        assert self.tree.words == words
        return True

    @action(1.5)
    def add_a_trace(self):
        """It stands on the side that was asked for, shares an index with its antecedent, and is one step."""
        if self.style != "penn":
            return None
        if (at := self.to_word()) is None:
            return False
        before, (key, offset) = self.tree, self.random.choice([("*", 0), ("Shift+G", 1)])
        self.press(key)
        self.type("NP-OB1 *T*-77")
        self.press("Enter")
        if not self.calm().asking:
            return False
        self.press("a")
        self.calm()
        (trace,) = (gap for gap in self.tree.gaps if gap.coindex == "77")
        assert trace.position == at + offset and any("77" in node.coindex for node in self.tree.nodes)
        self.press("z")
        self.calm()
        assert self.tree == before
        return True

    @action(1.5)
    def toggle_a_dash_tag(self):
        """It comes and goes, and the other tags stay."""
        if self.to_word() is None:
            return False
        self.press("ArrowUp")
        if (ref := self.look().cursor) == "n0":
            return False
        tag = self.name()
        for is_present in (True, False):
            old = set(parts(self.tree)[ref].function.split("-")) - {"", tag}
            self.press("_")
            self.type(tag)
            self.press("Enter")
            self.calm()
            new = set(parts(self.tree)[ref].function.split("-")) - {""}
            assert new == old | ({tag} if is_present else set())
        return True

    @action(1.5)
    def add_a_gap(self):
        """It is no copy of a verse marker, unless the person has made that one a gap of the treebank."""
        if self.to_word() is None:
            return False
        before = [gap.pos for gap in self.tree.gaps].count("CODE")
        self.press(self.random.choice(["Shift+G", "*"]), "Enter")
        if self.calm().asking:
            self.press("Enter")
        assert [gap.pos for gap in self.tree.gaps].count("CODE") <= before or self.style != "penn"
        return True
