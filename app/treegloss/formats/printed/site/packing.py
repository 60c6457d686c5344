"""A site's pages, sound, style and scripts as the files of a zip, or as one page."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from functools import partial
from tempfile import TemporaryFile

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from treegloss.formats.io.packs import CHUNK, zipped
from treegloss.formats.printed.publication import Clip, Publication
from treegloss.formats.printed.site.pages import INDEX, SEARCH, Page, Site, Switch
from treegloss.formats.printed.site.sound import Cutter
from treegloss.resources import STATIC

FOLDER = "pages/"
"""Where all files but the first page are, so that this is easy to find."""
_ASSETS = ("site.css", "site.js", "search.js")
_BODY = Markup("<!-- pages -->")


def _asset(name: str) -> str:
    return (STATIC / "printed" / name).read_text(encoding="utf-8")


def _index_script(site: Site) -> Markup:
    """A page on a disk cannot fetch data, but can load a script. No text in it can end its element."""
    data = htmlsafe_json_dumps(site.index(), ensure_ascii=False, separators=(",", ":"))
    return Markup("var searchIndex = {};\n").format(data)


def _contents(site: Site, folder: str) -> Page:
    return Page(INDEX, site.publication.title, site.render("contents.html", folder=folder))


def as_zip(publication: Publication) -> Iterator[bytes]:
    return zipped(_files(publication))


def _files(publication: Publication) -> Iterator[tuple[str, Iterable[str | bytes]]]:
    """No name of a file comes from a user's text."""
    sounds: dict[str, bytes] = {}

    def sound(clip: Clip, id: str) -> str:
        if not (data := cutter.cut(clip)):
            return ""
        sounds[name := f"sound/{id}.mp3"] = data
        return name

    def file(page: Page, folder: str = "") -> list[str]:
        scripts = ["site.js", *["search-index.js", "search.js"] * (page.name == SEARCH)]
        home = "index.html" if folder else "../index.html"
        return [site.render("page.html", page=page, folder=folder, home=home, scripts=scripts, inline={})]

    site = Site(publication, lambda page, id: f"{page}.html" + f"#{id}" * bool(id), sound)
    with Cutter() as cutter:
        for page in site.pages():
            yield f"{FOLDER}{page.name}.html", file(page)
            yield from ((FOLDER + name, [data]) for name, data in sounds.items())
            sounds.clear()
    yield f"{FOLDER}search-index.js", [_index_script(site)]
    yield from ((FOLDER + name, [_asset(name)]) for name in _ASSETS)
    yield "index.html", file(_contents(site, FOLDER), FOLDER)


def as_page(publication: Publication) -> Iterator[str]:
    """The pages follow one another. They wait in a file for the contents, which come first."""

    def sound(clip: Clip, id: str) -> str:
        data = cutter.cut(clip)
        return f"data:audio/mpeg;base64,{b64encode(data).decode()}" if data else ""

    site = Site(publication, lambda page, id: f"#{id or page}", sound)
    switches: dict[str, Switch] = {}
    is_wide = False
    with Cutter() as cutter, TemporaryFile("w+", encoding="utf-8", newline="") as waiting:
        for page in site.pages():
            waiting.write(page.body)
            switches, is_wide = {**switches, **page.switches}, is_wide or page.is_wide
        whole = _contents(site, "")
        whole = whole._replace(body=whole.body + _BODY, switches=switches, is_wide=is_wide)
        inline = {name: Markup(_asset(name)) for name in _ASSETS} | {"search-index.js": _index_script(site)}
        scripts = ["site.js", "search-index.js", "search.js"]
        frame = site.render("page.html", page=whole, folder="", home="#index", scripts=scripts, inline=inline)
        before, _, after = str(frame).partition(_BODY)
        waiting.seek(0)
        yield before
        yield from iter(partial(waiting.read, CHUNK), "")
        yield after
