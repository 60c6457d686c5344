"""The readers' pages: texts, search and lexicon."""

from collections.abc import Sequence

from flask import render_template

from treegloss.server.corpus.search import finding
from treegloss.server.lexicon.browsing import LINES, PAGE
from treegloss.server.platform import Access, Cache, Json, Permission
from treegloss.server.platform.web import Pages, forms
from treegloss.server.readers import browsing, entries
from treegloss.server.readers.api import PageOfText
from treegloss.server.readers.shelf import OpenSentence
from treegloss.server.texts import reading

pages = Pages("readers")


def _lines(access: Access, sentences: Sequence[OpenSentence]) -> Json:
    """The lines to show under the words, and under the sentences."""
    of_words, under = reading.lines(access, sentences)
    return {
        "lines": [line for line in of_words if line.is_shown],
        "under": [line for line in under if line.id != "sentence:speaker"],
    }


@pages.get("/read/texts", Permission.READ)
def index(access: Access) -> str:
    found = browsing.listed(access, forms.page_number())
    return render_template("readers/index.html", **dict(found), **forms.paging(found.total, browsing.TEXTS))


@pages.get("/read/texts/<int:item_id>", Permission.READ)
def read(access: Access, item_id: int) -> str:
    found = browsing.read(access, item_id, forms.asked(PageOfText, leniently=True).page)
    return render_template("readers/text.html", **dict(found), **_lines(access, found.sentences))


@pages.get("/read/search", Permission.READ)
def search(access: Access, cache: Cache) -> str:
    query, found = browsing.OpenQuery(), None
    with forms.showing_errors():
        query = forms.filled(browsing.OpenQuery)
        found = browsing.search(access, cache, query) if query.q.strip() else None
    return render_template(
        "readers/search.html",
        query=query,
        found=found,
        searchable=browsing.searchable(access),
        pages=forms.page_count(found.total if found else 0, finding.PAGE),
        **_lines(access, found.sentences if found else ()),
    )


@pages.get("/read/lexicon", Permission.READ)
def lexicon(access: Access) -> str:
    query = forms.asked(entries.EntryQuery, leniently=True)
    found = entries.search(access, query)
    pages = forms.page_count(found.total, PAGE)
    return render_template("readers/lexicon.html", query=query, pages=pages, **dict(found))


@pages.get("/read/lexicon/<int:entry_id>", Permission.READ)
def entry(access: Access, entry_id: int) -> str:
    found = entries.show(access, entry_id, forms.page_number())
    shown = dict(found) | _lines(access, found.sentences)
    return render_template("readers/entry.html", **shown, **forms.paging(found.total, LINES))
