"""A web site that opens from disk, as a zip of pages or as one page that holds everything."""

from collections.abc import Iterator

from treegloss.formats.printed.publication import Publication, printed

NAME, PAGE_NAME = "html", "html-page"
LONG_PAGE = 2_000
"""With more sentences than this, one page is slow to open."""


def _site(publication: Publication) -> Iterator[bytes]:
    from treegloss.formats.printed.site.packing import as_zip

    return as_zip(publication)


def _page(publication: Publication) -> Iterator[str]:
    from treegloss.formats.printed.site.packing import as_page

    return as_page(publication)


def _omissions(publication: Publication) -> Iterator[str]:
    from treegloss.formats.printed.site.sound import omissions

    yield from publication.omissions()
    yield from omissions(publication)


def _page_omissions(publication: Publication) -> Iterator[str]:
    yield from _omissions(publication)
    if publication.count > LONG_PAGE:
        yield f"One page with {publication.count:,} sentences is slow to open. A web site divides them"


FORMATS = [
    *printed(NAME, "Web site", (".html.zip",), _site, omissions=_omissions, binary=True),
    *printed(PAGE_NAME, "Web page", (".html", ".htm"), _page, omissions=_page_omissions),
]
