"""Time patterns of up to 8 nodes on IcePaHC: python -m benchmarks.server.searching ../shared FOLDER

The site is built in FOLDER unless that exists. No parser is trained. The figures are in docs/benchmarks.md.
"""

import argparse
import sys
import time
from collections.abc import Callable
from contextlib import closing
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

from tests.support import sites

from treegloss.formats import read_file
from treegloss.search import matching, patterns
from treegloss.server.corpus.search import finding
from treegloss.server.platform import OPERATOR, permissions
from treegloss.server.site import Site
from treegloss.server.transfer import imports
from treegloss.trees.searching import SEARCHABLE, parts

PROJECT, SECONDS, ROUNDS = 1, 1, 3
PATTERNS = (
    "IP-MAT < (NP-SBJ=s . (VBDI . NP-OB1=o)) < (PP $-- =s $-- =o < P)",
    r"CP < /^WNP.*-(\d+)$/#1%i << (NP=gap < (-NONE- < /^\*T\*-(\d+)$/#1%i) > (IP < /^VB/ < !NP))",
    "NP=top <, (NP=a $+ (CONJP < CONJ < ~a)) <- (CONJP > =top)",
    "IP=c << (NP=n << (N . P) .. (VB* >> =c !>> =n))",
    "CP-REL < (WNP=w ^ (*T* > (NP-SBJ >+(IP) (CP < =w)))) ?< IP=i",
    "NP=n <<, (D . (ADJ .+(ADJ) (N >>- =n))) > (PP <1 P)",
    "IP < (NP-SBJ << {lemma=/(.+)/#1%l}) < (NP-OB1 << {lemma=/(.+)/#1%l})",
    "/^(IP|CP)/=c < (/^(NP|PP)/=a $++ (/[A-Z]+P/ < /^[ND]/ ,, =a)) << (/(ur|ir)$/ >> =c)",
    "__=a < (__=b $+ (__ < (__ $+ __))) << (__ , =b >> =a)",
)


def measure(name: str, function: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    """The median time and the result. It also prints the first time, and that on the processor."""
    walls, used = [], []
    for _ in range(ROUNDS):
        starts = time.perf_counter(), time.process_time()
        result = function(*arguments)
        walls.append(time.perf_counter() - starts[0])
        used.append(time.process_time() - starts[1])
    figures = (1000 * seconds for seconds in (walls[0], median(walls), median(used)))
    print("first {:5.0f}  median {:5.0f}  processor {:5.0f} ms ".format(*figures), name, flush=True)
    return median(walls), result


def build(site: Site, treebank: Path) -> None:
    sites.add_users(site)
    access = permissions.enter(site.db, OPERATOR, sites.make_project(site))
    with treebank.open("rb") as file:
        imports.load(access, site.cache, file, treebank.name, "finished")
    finding.prepare(access)
    site.jobs.drain(("quick",), ("index",))


def on_the_server(site: Site) -> float:
    """The time of the slowest search, with its page of hits."""
    access, times = permissions.enter(site.db, OPERATOR, PROJECT), []
    for text in PATTERNS:
        seconds, found = measure(
            text, finding.find, access, site.cache, finding.Query(q=text, field="pattern")
        )
        assert found.hits and not found.unindexed
        times.append(seconds)
    for text, node, by in (("IP < VB*=v < NP-OB1", "v", "lemma"), ("NP", "", "word")):
        query = finding.Query(q=text, field="pattern", node=node, by=by)
        measure(f"{text}, counted by {by}", finding.count, access, site.cache, query)
    return max(times)


def with_no_stored_index(treebank: Path) -> None:
    analyses = [*map(parts, islice(read_file(treebank), 10_000))]
    read = [patterns.parse(text, SEARCHABLE.attributes) for text in PATTERNS]

    def check(analysis: Any) -> list[Any]:
        index = matching.indexed([analysis])
        return [matching.matches(pattern, index) for pattern in (read * 3)[:20]]

    measure("All matches of the second pattern in 10,000 trees", matching.matches, read[1], analyses)
    measure("20 patterns in the longest of those trees", check, max(analyses, key=len))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that has data/treebanks")
    parser.add_argument("folder", type=Path)
    options = parser.parse_args()
    treebank, is_new = options.shared / "data/treebanks/icepahc.tar.xz", not options.folder.exists()
    with closing(Site.open(options.folder)) as site:
        if is_new:
            build(site, treebank)
        slowest = on_the_server(site)
    with_no_stored_index(treebank)
    if slowest > SECONDS:
        sys.exit(f"The slowest search missed the target of {SECONDS} s.")


if __name__ == "__main__":
    main()
