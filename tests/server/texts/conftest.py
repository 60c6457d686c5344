"""Somebody who works with texts."""

import io

import pytest
from tests.support import action, updating

from treegloss.server.platform import OPERATOR, permissions
from treegloss.server.transfer import imports


class Writer(updating.Manager):
    def load(self, content, name, purpose="sentences"):
        content = content.encode() if isinstance(content, str) else content
        return imports.load(self.access, self.site.cache, io.BytesIO(content), name, purpose)

    def text(self, *args, **more):
        self.access = permissions.enter(self.site.db, OPERATOR, self.id)  # It may have new tiers.
        return super().text(*args, **more)

    def write(self, text, title="A tale", **more):
        return self.call("POST", "/texts", {"title": title, "text": text, **more})["id"]

    def texts(self):
        return self.get("/texts")["texts"]

    def read(self, id, query=""):
        return self.get(f"/texts/{id}?{query}")["sentences"]

    def lines(self, id, name="form"):
        return [" ".join(filter(None, (w.get(name) for w in one["words"]))) for one in self.read(id)]

    def do(self, verb, id, status=200, **fields):
        """As somebody who has just seen the sentence."""
        revision = self.get(f"/items/{id}")["revision"]
        sent = action(base=revision and revision["id"]) | fields
        return self.call("POST", f"/items/{id}/{verb}", sent, status)


@pytest.fixture
def writer(site, client):
    return lambda project, name="meg": Writer(site, client(name), project)


@pytest.fixture(params=["trees", "glosses"])
def either(request, writer, make_project, make_glossing):
    """The manager of an empty project of each kind."""
    return writer(make_project() if request.param == "trees" else make_glossing())


@pytest.fixture
def flex():
    """A FLEx file of untitled stories. Each is a list of paragraphs, and each of those one of sentences."""

    def word(form):
        morph = f'<item type="txt" lang="tr">{form}</item><item type="gls" lang="en">{form.upper()}</item>'
        parts = f'<morphemes><morph type="stem">{morph}</morph></morphemes>'
        return f'<word><item type="txt" lang="tr">{form}</item>{parts}</word>'

    def phrase(line):
        words, free = "".join(map(word, line.split())), f'<item type="gls" lang="en">of {line}</item>'
        return f'<phrase guid="s-{line.split()[0]}"><words>{words}</words>{free}</phrase>'

    def story(number, paragraphs):
        inner = (
            f"<paragraph><phrases>{''.join(map(phrase, one))}</phrases></paragraph>" for one in paragraphs
        )
        content = f"<paragraphs>{''.join(inner)}</paragraphs>"
        return f'<interlinear-text guid="t-{number}">{content}</interlinear-text>'

    return lambda *stories: f"<document>{''.join(story(*one) for one in enumerate(stories))}</document>"
