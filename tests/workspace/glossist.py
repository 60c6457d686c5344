"""A person at the glossing workspace."""

from tests.workspace.annotator import Annotator, Project

from treegloss.glosses.notation import items, segmented
from treegloss.glosses.sentence import Sentence

_LINE = """(words, row) => words.filter(word => !word.closest(".punctuation")).map(word =>
    [...word.querySelectorAll(`.row-${row} > *`)].map(part => part.matches(".mark") ? part.textContent
        : (part.textContent || "_") + (part.matches(".guess, .doubt") ? "?" : "")).join("")).join(" ")"""


class Glossist(Annotator):
    def type(self, text):
        """As fast as the browser takes it, without waiting for any answer in between."""
        self.page.keyboard.type(text)
        return self.idle()

    def line(self, row="gloss"):
        """A line of the grid, with ? after each guess and _ for each empty cell."""
        return self.page.eval_on_selector_all("#grid .rows", _LINE, row)

    def cell(self, word, part=0, row="gloss"):
        return self.page.locator(f'[data-cell="{word}:{part}:{row}"]').first

    @property
    def cursor(self):
        return self.page.get_attribute("#cell", "data-at")

    def choices(self):
        return self.page.locator("#choices .label").all_text_contents()


class Glossing(Project):
    person, maker = Glossist, "make_glossing"

    def stored(self, item):
        return Sentence.from_json(self.get(f"/items/{item}")["analysis"])

    def lines(self, item):
        """The stored segmentation and glosses."""
        sentence = self.stored(item)
        return " ".join(segmented(word.morphemes) for word in sentence.words), " ".join(items(sentence))
