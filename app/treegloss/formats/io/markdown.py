"""Markdown as HTML that is safe in our pages: no raw HTML, no scripts, nothing fetched from elsewhere."""

import re
from functools import lru_cache
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]*:", re.IGNORECASE)
_SAFE_SCHEME = re.compile(r"https?:|mailto:|data:image/(png|gif|jpeg|webp);", re.IGNORECASE)


class Heading(NamedTuple):
    level: int
    title: str
    anchor: str


class Rendered(NamedTuple):
    html: str
    headings: tuple[Heading, ...]


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return bool(_SAFE_SCHEME.match(url)) or not _SCHEME.match(url)


_parser = _Parser("commonmark", {"html": False}).enable(["table", "strikethrough"])


@lru_cache(maxsize=16)
def render(text: str) -> Rendered:
    """The HTML and the headings. ``#noun-phrases`` links to the heading “Noun phrases”, as on GitHub."""
    tokens = _parser.parse(text)
    headings: list[Heading] = []
    seen: dict[str, int] = {}
    for number, token in enumerate(tokens):
        if token.type == "heading_open":
            title = "".join(child.content for child in tokens[number + 1].children or ())
            slug = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            seen[slug] = seen.get(slug, -1) + 1
            token.attrs["id"] = anchor = _anchor(f"{slug}-{seen[slug]}" if seen[slug] else slug)
            headings.append(Heading(int(token.tag[1]), title, anchor))
        if token.nesting == 1 and token.tag in ("p", "h1", "h2", "h3", "h4", "ul", "ol", "td", "th"):
            token.attrs["dir"] = "auto"
        if style := token.attrs.pop("style", None):  # The content security policy allows no inline style.
            token.attrs["class"] = str(style).replace("text-align:", "align-")
        if token.children:
            token.children = [part for child in token.children for part in _inline(child)]
    return Rendered(_parser.renderer.render(tokens, _parser.options, {}), tuple(headings))


def _anchor(slug: str) -> str:
    """A heading's id. With a prefix, it cannot take the id of a part of the page."""
    return _parser.normalizeLink(f"section-{slug}")


def _inline(token: Token) -> list[Token]:
    """A token made safe. A picture from elsewhere becomes a link, as browsers would refuse to fetch it."""
    if token.type == "image" and not (source := str(token.attrs["src"])).startswith("data:"):
        link = Token("link_open", "a", 1, {"href": source})
        return [
            *_inline(link),
            Token("text", "", 0, content=token.content or source),
            Token("link_close", "a", -1),
        ]
    if token.type == "link_open":
        address = str(token.attrs["href"])
        if address.startswith("#"):
            token.attrs["href"] = f"#section-{address[1:]}"
        else:
            token.attrs.update(target="_blank", rel="noopener noreferrer")
    return [token]
