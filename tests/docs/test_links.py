"""Links, and the names of scripts and make targets, lead somewhere."""

import re
from itertools import pairwise
from urllib.parse import urlsplit

import pytest
from tests.support import manual
from tests.support.manual import PAGES, ROOT


def links(page):
    """The file and the anchor of each link or picture in this repository."""
    for token in manual.inline(page):
        if address := token.attrGet("href") or token.attrGet("src"):
            parts = urlsplit(address)
            if not parts.scheme:
                path = (ROOT / page).parent / parts.path if parts.path else ROOT / page
                yield path.resolve(), parts.fragment


def anchors(page):
    """As GitHub makes them."""
    titles = (title.content for start, title in pairwise(manual.tokens(page)) if start.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize("page", PAGES)
def test_every_link_and_anchor_resolves(page):
    dead = [
        f"{path.name}#{anchor}"
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(str(path.relative_to(ROOT))))
    ]
    assert dead == []


def test_the_readme_leads_to_every_page():
    assert {ROOT / page for page in PAGES[1:]} - {path for path, _ in links("README.md")} == set()


def test_every_script_and_target_that_is_named_exists():
    everything = "\n".join(map(manual.text, PAGES))
    modules = re.findall(r"python (?:-m )?((?:benchmarks|tests)(?:[./](?!py\b)\w+)+)", everything)
    paths = [ROOT / name.replace(".", "/") for name in modules]
    assert paths
    assert [p for p in paths if not (p.with_suffix(".py").exists() or (p / "__main__.py").exists())] == []
    targets = set(re.findall(r"^(\w+):", manual.text("Makefile"), re.M))
    assert {"demo", "test"} <= set(re.findall(r"(?:^|`)make (\w+)(?=`| +#)", everything, re.M)) <= targets
