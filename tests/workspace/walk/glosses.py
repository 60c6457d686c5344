"""The walk through the glossing editor."""

import json
import re

from tests.support.glosses import declare, glossed, homophones, segmented
from tests.support.reviews import add_versions
from tests.workspace.walk.walker import Walk, action

from treegloss.formats import GLOSSES, Reading
from treegloss.glosses.notation import labels
from treegloss.glosses.sentence import Sentence
from treegloss.glosses.tiers import TIERED
from treegloss.tiers.declaration import Tier

SEED = [
    ("ev-ler gel-di", "house-PL come-PST", "n-sfx v-sfx"),
    ("adam-lar okul-a git-ti", "man-PL school-DAT go-PST", "n-sfx n-sfx v-sfx"),
    ("yaz-dı", "write-PST", "v-sfx"),
    ("yaz ev-de", "summer house-LOC", "n n-sfx"),
]
VERSIONS = {
    "ann": ("ev-ler-de otur-du-k biz", "house-PL-LOC sit-PST-1PL we", "", "We sat."),
    "bob": ("evler-de otur-du-k biz", "houses-LOC sit-PST-2PL we", "", "We stayed."),
    "admin": ("ev-ler-de otur-du-k biz", "house-PL-LOC sit-PFV-1PL us", "", "We sat."),
}
PLAIN = [
    "adamlar okula gitti",
    "evler , adamlar geldi .",
    "“ yaz ” yazdı zuk zuk",
    "kediler evde , yaz okula",
    "הספר על השולחן",
]
IMPORTED = [
    glossed(r"ń-lọ s<um>ulat yavaş\-yavaş a=b", "PROG-go <AV>write slowly one=Q", translation="Going."),
    segmented("a b c-d e")._replace(unaligned=(("gloss", "one two three-PL"),)),
]
WORD_GLOSS = Tier("word", "word gloss", "Word gloss", is_shown=True, follows="gloss")
TIERS = [
    WORD_GLOSS,
    Tier("morpheme", "gls-ru", "Gloss (ru)", "ru", is_shown=True, follows="gloss"),
    Tier("word", "source", "Source", values=("native", "Arabic loan", "Persian loan")),
    Tier("sentence", "speaker", "Speaker", is_shown=True, is_metadata=True),
    Tier("sentence", "genre", "Genre", values=("story", "song")),
]
ASIDE = [["Alt+L"], ["Alt+P", "Alt+P"], ["F1", "F1"], ["Alt+B", "Alt+B"], ["F3"]]
"""What a person may do in mid-word."""


class GlossWalk(Walk):
    script, format = "glosses.js", "gloss-jsonl"
    leads = (
        *Walk.leads,
        ("to_problem", "abbreviation mend-gloss mend-morphemes"),
        ("reload", "tag copy-tagged"),
        ("to_end", "finish"),
        ("to_another_tag", "sense"),
    )

    def make_project(self, episode):
        """With a seed, with none, with parts of speech, and without suggestions."""
        style = episode % 4
        seed = [glossed(*lines[: 2 + (style > 1)]) for lines in SEED] * 2 * (style != 1)
        seed = [TIERED.filled(one, WORD_GLOSS, {"w0": [f"the {one.forms[0]}"]}) for one in seed]
        versions = {name: [glossed(*lines)] * 3 for name, lines in VERSIONS.items()}
        condition = "no-suggest" if style == 3 else "suggest"
        sentences = [versions["ann"][0].line] * 3 + PLAIN * 2
        project = self.server.make_glossing(
            seed=seed, sentences=sentences, glosses=IMPORTED, condition=condition
        )
        declare(self.server.site, project, *TIERS)
        if style > 1:
            homophones(self.server.site, project)
        add_versions(self.server.site, project, **versions)
        return project

    def read(self, file):
        return [
            self.essence(one.to_json())
            for one in Reading(file.read().decode(), "a.jsonl", "gloss-jsonl", kind=GLOSSES)
        ]

    @staticmethod
    def essence(analysis):
        sentence = Sentence.from_json(analysis)
        words = [(word.form, word.gloss, [part[:4] for part in word.morphemes]) for word in sentence.words]
        return words, sorted(TIERED.cells(sentence))

    @property
    def sentence(self):
        return Sentence.from_json(self.now.draft["sentence"])

    def go_home(self):
        if not self.now.home and not self.now.asking:
            self.press("Escape")
            self.look().home or self.click("#grid .row-gloss .cell")
            self.look()

    def ready(self, online=False):
        """Also with nothing half typed."""
        if super().ready(online) and self.now.unentered:
            self.click(".unentered button", "Restore the old one")
        while self.calm().editable and self.now.home and self.now.typing:
            self.press("Escape")
        return self.now.editable and self.now.home

    def to_word(self, row="gloss"):
        """Returns the number of the word, whose first cell in that row then has the cursor."""
        if not self.ready() or not (
            words := [n for n, word in enumerate(self.now.words) if not word["punctuation"]]
        ):
            return None
        self.press("Mod+Home", *["Mod+ArrowRight"] * self.random.randrange(len(words)))
        down = self.now.rows.index(row) - self.now.rows.index("gloss")
        if down > 0:  # In an empty cell, the arrow would lead to the choices.
            word = self.look().cursor["word"]
            self.now.cursor["row"] == row or self.click(f'[data-cell="{word}:0:{row}"]')
        self.press(*["ArrowUp"] * -down)
        return self.now.cursor["word"] if self.look().cursor["row"] == row else None

    def to_end(self):
        self.press("Mod+End") if self.ready() else self.open_any()

    def to_problem(self):
        """An abbreviation that is not listed, with a mark that is not its morpheme's."""
        if self.to_word("morphemes") is None:
            return self.open_any()
        self.press("Mod+A")
        self.type(f"a-b one={self.name().upper()} ")
        self.press("ArrowLeft")
        return self.rest()

    def to_another_tag(self):
        """A morpheme of the lexicon, with a value that its sense does not have."""
        if self.to_word("morphemes") is None or "pos" not in self.now.rows:
            return self.open_any()
        self.press("Mod+A")
        self.type("bank")
        self.press("Enter")
        self.rest()
        self.type("bank")
        self.press("ArrowRight", "ArrowLeft")
        self.click(f'[data-cell="{self.look().cursor["word"]}:0:pos"]')
        self.type(self.name())
        self.press("ArrowRight", "ArrowLeft")
        return self.rest()

    def edit(self):
        self.ready()
        self.press("Alt+T")
        self.type(self.name())
        self.press("Enter")

    def nowhere_else(self, text):
        assert json.dumps(self.now.draft).count(text) == 1, f"“{text}” is not in one place: {self.now.draft}"

    @action(8)
    def point(self):
        return self.click(
            "#grid :is(.cell, .rows, .agree), #lines textarea", times=self.random.choice([1, 1, 1, 2])
        )

    @action(6)
    def type_anything(self):
        self.go_home()
        self.type(
            "".join(self.random.choices([*"aehoP--=~<>\\,. ", "PL", "á", "***"], k=self.random.randint(1, 5)))
        )
        self.press(*self.random.choice([[], [], ["Backspace"], ["Enter"], ["Tab"], ["ArrowDown", "Enter"]]))

    @action(6)
    def type_a_label(self):
        if (word := self.to_word()) is None:
            return False
        text = self.name()
        self.type(text, ASIDE)
        self.press(self.random.choice(["Enter", "Space", "Tab", "Mod+ArrowRight"]))
        self.calm()
        found = self.sentence.words[word]
        assert text in [found.gloss, *(part.gloss for part in found.morphemes)], found
        return self.nowhere_else(text)

    @action(4)
    def fill_a_tier(self):
        """A value may have spaces. It goes to its part, and nothing else changes."""
        if not self.ready():
            return False
        rows = [row for row in self.now.rows if row.endswith(("word gloss", "gls-ru"))]
        if not rows or (word := self.to_word(row := self.random.choice(rows))) is None:
            return False
        text, (holder, name) = f"{self.name()} a-b", row.split(":")
        ref = f"w{word}" + f".{self.now.cursor['part']}" * (holder == "morpheme")
        others = [cell for cell in TIERED.cells(self.sentence) if cell[1:3] != (name, ref)]
        self.type(text, ASIDE)
        self.press(self.random.choice(["Enter", "Tab", "Mod+ArrowRight"]))
        self.calm()
        assert sorted(TIERED.cells(self.sentence)) == sorted([*others, (holder, name, ref, text, False)])
        return True

    @action(2)
    def choose_a_sense(self):
        """One undo takes back all that it has filled in."""
        if self.to_word() is None:
            return False
        draft = self.calm().draft
        self.click(".entries .tally button")
        if self.calm().draft == draft:
            return False
        self.press("Mod+Z")
        assert self.calm().draft == draft
        return self.press("Mod+Shift+Z")

    @action(2)
    def arrange_the_lines(self):
        """Showing, hiding and ordering change no draft."""
        if not self.ready():
            return False
        draft = self.now.draft
        self.press("Alt+Shift+T", *["ArrowDown"] * self.random.randrange(10))
        self.press(*self.random.choices(["Space", "Shift+ArrowUp", "Shift+ArrowDown"], k=2), "Escape")
        assert self.calm().draft == draft and {"text", "morphemes", "gloss"} <= {*self.now.rows}
        return True

    @action(3)
    def write_a_line(self):
        """Typed or pasted, with the sentence's punctuation, each gloss goes to its word."""
        if not self.ready() or not self.now.words:
            return False
        words = self.now.words
        line = ["-".join(self.name() for _ in range(self.random.choice([1, 2, 2, 3]))) for _ in words]
        line = [
            word["form"] if word["punctuation"] else gloss for word, gloss in zip(words, line, strict=True)
        ]
        hasinfix = any(part["boundary"] == "<>" for word in words for part in word["morphemes"])
        if hasinfix or any(
            word["punctuation"] and not re.fullmatch("[,.“”]", word["form"]) for word in words
        ):
            return False
        self.press("Mod+Home")
        if is_pasted := self.chance(0.5):
            self.note(f"paste {line}")
            self.page.keyboard.insert_text(
                " ".join(line).replace(
                    " ,", "," if self.chance(0.5) and not words[0]["punctuation"] else " ,"
                )
            )
        else:
            self.type(" ".join(line) + " ")
        self.calm()
        for old, word, gloss in zip(words, self.sentence.words, line, strict=True):
            assert word.form == old["form"] and not any(
                "zq" in part.form for part in word.morphemes if part.form in gloss
            )
            found = re.sub("[=~]", "-", labels(word))
            assert word.punctuation or (found == gloss if is_pasted else found.startswith(gloss)), (
                found,
                gloss,
            )
        return True

    @action(3)
    def cut_and_undo(self):
        if self.to_word("morphemes") is None:
            return False
        self.press("End", "ArrowLeft")
        self.type("-")
        self.press("Enter")
        if self.chance(0.5):
            self.rest()
            self.reload() if self.chance(0.2) else self.change_the_network()
        return self.press("Mod+Z")

    @action(3)
    def translate(self):
        if not self.ready():
            return False
        words, text = self.sentence.words, f" {self.name()} {self.name()}"
        self.press("Alt+T") if self.chance(0.5) or not self.click("#lines .translation") else self.press(
            "Mod+End"
        )
        self.type(text, ASIDE[:3])
        self.press("Enter")
        self.calm()
        assert any(line.endswith(text.strip()) for _, line in self.sentence.translations)
        assert self.sentence.words == words, "The translation has changed a word."
        return self.nowhere_else(text.strip())

    @action(2)
    def respell(self):
        """An accent keeps the glosses. What is typed while the server works on it lands after it."""
        self.connect(keep_delay=True)
        if (word := self.to_word("text")) is None or not self.now.words[word]["form"].isalpha():
            return False
        old, text = self.sentence.words[word], self.name()
        self.press("End")
        self.type("\u0301")
        self.press("Enter")
        if is_hasty := self.chance(0.5):
            self.type(text)
            self.press("Tab")
        self.calm()
        new = self.sentence.words[word]
        assert new.form == old.form + "\u0301"
        assert (
            text in labels(new)
            if is_hasty
            else [part.gloss for part in new.morphemes] == [part.gloss for part in old.morphemes]
        )
        return True

    @action(1)
    def transcribe_in_an_outage(self):
        """Accept takes the new transcription once the server is back, after showing what it brings."""
        if not self.ready() or self.now.item["disputes"] or self.now.notice:
            return False
        self.disconnect()
        text, accepts = self.name(), len(self.now.accepts)
        self.press("Alt+E", "Mod+End")
        self.type(f" {text}")
        self.press("Enter")
        self.calm()
        self.rest()
        for _ in range(2):
            if len(self.calm().accepts) == accepts and not self.now.notice:
                self.press("Shift+Enter")
        assert self.calm().notice or text in json.dumps(
            self.page.evaluate("probe.memory.requests.at(-1)") or ""
        )
        return True

    @action(1.5)
    def type_ahead(self):
        """What is typed while the next sentence is on its way is entered there."""
        if not self.ready(online=True) or self.now.item["disputes"] or "after" not in self.now.enabled:
            return False
        text = self.name()
        self.press("Alt+PageDown")
        self.type(text)
        now = self.calm()
        if not now.editable or now.cursor["row"] != "gloss":
            return False
        self.press("Tab")
        self.calm()
        return self.nowhere_else(text)
