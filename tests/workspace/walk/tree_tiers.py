"""What the walk does with the tiers of a tree."""

from tests.workspace.walk.walker import action

from treegloss.tiers.cells import values_in


def with_tiers(tree):
    """The tree with a translation, glosses, and arcs from each word to the next."""
    tokens = (
        token._replace(extra=(("gloss", token.form.upper()), ("head", str(n)), ("deprel", "dep")))
        for n, token in enumerate(tree.tokens)
    )
    return tree._replace(tokens=tuple(tokens), meta=(("translation", "So it was."),))


def heads_of(tree):
    return [next(map(int, values_in(token.extra, "head")), None) for token in tree.tokens]


class TierActions:
    def fill_in(self, *keys):
        """Replace the text of the open prompt, and end with these keys. Returns the new text."""
        text = self.name()
        self.press("Mod+A")
        self.type(text)
        self.press(*keys)
        self.calm()
        return text

    def choose_tier(self, key, title):
        """Open the prompt of a tier. A part that has only one goes there at once."""
        self.press(key)
        if self.spot(".picker li"):
            self.type(title)
            self.press("Enter")

    @action(3)
    def write_notes(self):
        """Notes on a word, the next word and a node outlast handing the whole tree to the parser."""
        if (at := self.to_word()) is None:
            return False
        self.choose_tier("Shift+L", "Note")
        notes = {at: self.fill_in("Tab")}
        if at + 1 < len(self.tree.tokens):
            notes[at + 1] = self.fill_in("Enter")
        self.press("ArrowUp")
        on_node = []
        if self.calm().cursor != "n0":
            self.choose_tier("Shift+L", "Note")
            on_node.append(self.fill_in("Enter"))
        self.press(*["ArrowUp"] * 12, "u")
        self.rest()
        for position, note in notes.items():
            assert values_in(self.tree.tokens[position].extra, "note") == (note,), self.now.draft
        assert {*on_node} <= {note for node in self.tree.nodes for note in values_in(node.extra, "note")}
        return True

    @action(2)
    def translate(self):
        """A click on the paper keeps what was typed, as Enter does."""
        if not self.ready():
            return False
        self.choose_tier("Shift+W", "Translation")
        if self.chance(0.5):
            text = self.fill_in("Enter")
        else:
            text = self.fill_in()
            self.page.click("#item-name", position={"x": 1, "y": 1}, force=True)
            self.calm()
        assert values_in(self.tree.meta, "translation") == (text,)
        return True

    @action(1)
    def arrange_the_tiers(self):
        """Showing, hiding and ordering change no draft."""
        if not self.ready(online=True):
            return False
        self.rest()
        draft = self.calm().draft
        self.press("Alt+Shift+T", *["ArrowDown"] * self.random.randrange(8))
        self.press(*self.random.choices(["Space", "Shift+ArrowUp", "Shift+ArrowDown"], k=2), "Escape")
        assert self.calm().draft == draft
        return True

    @action(1)
    def give_another_head(self):
        """A head is taken unless it would close a circle."""
        if not self.ready() or None in heads_of(self.tree):
            self.open_any("teacher")
        if (at := self.to_word()) is None or None in (heads := heads_of(self.tree)):
            return False
        above = head = self.random.choice([n for n in range(len(heads) + 1) if n != at + 1])
        while above not in (0, at + 1):
            above = heads[above - 1]
        self.choose_tier("Shift+L", "Head")
        self.type(str(head))
        self.press("Enter")
        self.calm()
        assert heads_of(self.tree) == (heads if above else [*heads[:at], head, *heads[at + 1 :]])
        return True

    @action(2)
    def click_a_value(self):
        """What is typed goes to one tier of one part, and one undo takes it back."""
        if not self.ready(online=True) or self.rest() or not self.click("#canvas [data-tier]:not(path)"):
            return self.open_any("teacher") or False
        if self.calm().asking != "picker" or self.spot(".picker li"):
            return False
        before, text = self.now.draft, self.fill_in("Enter")
        assert str(self.now.draft).count(repr(text)) == 1
        self.press("z")
        assert self.calm().draft == before
        return True
