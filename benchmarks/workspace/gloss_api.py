"""Time a glossing project on a real server over HTTP: python -m benchmarks.workspace.gloss_api SEED GOLD

SEED is imported as the seed, and the sentences of GOLD are glossed. docs/gloss-api.md has the figures.
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.server.serving import finish, report, stopwatch, timed
from tests.support import sites, wait_for
from tests.support.editor import Editor
from tests.support.server import Server

from treegloss.formats import GLOSSES, read_file
from treegloss.glosses.notation import segmented
from treegloss.glosses.sentence import Morpheme, Sentence


def is_trained(meg: Editor) -> bool:
    return not meg.get("/progress")["model"]["training"]


def page(meg: Editor, path: str, **query: str) -> str:
    status, content = meg.client.get(f"{meg.base.removeprefix('/api')}{path}?{urlencode(query)}")
    assert status == 200
    return content.decode()


def gloss(meg: Editor, gold: list[Sentence]) -> None:
    times: dict[str, list[float]] = defaultdict(list)
    item, text = meg.next(), meg.get("/glosses/texts")["texts"][0]
    for number, sentence in enumerate(gold):
        half = len(sentence.words) // 2
        partly = sentence._replace(words=sentence.words[:half] + sentence.unglossed().words[half:])
        path, first = f"/items/{item['id']}/glosses/analyse", next(sentence.morphemes())
        for name, sent in (("half confirmed", partly), ("unsegmented", sentence.unglossed(segmented=False))):
            timed(times[f"Re-predict, {name}"], meg.call, "POST", path, {"sentence": sent.to_json()})
        prefix = urlencode({"prefix": first.gloss[:2], "form": first.form})
        timed(times["Complete"], meg.get, f"/glosses/complete?{prefix}")
        timed(times["Concordance"], meg.get, f"/glosses/concordance?{urlencode({'form': first.form})}")
        around = text["first"] + number * text["total"] // len(gold)
        timed(times["50 sentences of a text"], meg.get, f"/glosses/texts/{text['id']}?around={around}")
        answer = timed(
            times["Accept, learn and open the next"],
            meg.act,
            "accept",
            item,
            base=None,
            analysis=sentence.to_json(),
        )
        item = answer["item"]
        if number % 5 == 0:
            timed(times["Lexicon, after an accept"], page, meg, "/lexicon")
            timed(times["Lexicon, searching"], page, meg, "/lexicon", text=first.gloss[:3])
            for found in meg.get(f"/lexicon/entries?{urlencode({'text': first.form})}")["entries"][:1]:
                timed(times["An entry's page"], page, meg, f"/lexicon/entries/{found['id']}")
            timed(times["Inconsistencies"], page, meg, "/lexicon/inconsistencies", kind="segmentation")
            change = urlencode({"form": segmented([Morpheme(first.form)]), "new_gloss": "X"})
            timed(times["Preview of a reanalysis"], meg.get, f"/lexicon/reanalyses/preview?{change}")
    for name, some in times.items():
        report(name, some)


def reanalyse(meg: Editor, seed: Path) -> None:
    glosses = Counter(m.gloss for sentence in read_file(seed, kind=GLOSSES) for m in sentence.morphemes())
    change = {"gloss": glosses.most_common(1)[0][0], "new_gloss": "RENAMED"}
    with stopwatch("Preview renaming the commonest gloss"):
        preview = meg.get(f"/lexicon/reanalyses/preview?{urlencode(change)}")
    print(f"{preview['total']:,} occurrences")
    with stopwatch("Rename it"):
        job = meg.call("POST", f"/changes/previews/{preview['preview']}/apply")
        wait_for(lambda: meg.get(f"/changes/{job['id']}")["state"] == "done", 600)
    with stopwatch("Then, until the model and the lexicon have followed"):
        wait_for(lambda: meg.get("/glosses/complete?prefix=RENAMED")["options"], 600)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=Path)
    parser.add_argument("gold", type=Path)
    arguments = parser.parse_args()
    gold = list(read_file(arguments.gold, kind=GLOSSES))[:100]
    with tempfile.TemporaryDirectory() as folder:
        server = Server(Path(folder))
        sites.add_users(server.site)
        server.start()
        try:
            meg = Editor(server.client("meg"), server.make_glossing())
            for path, purpose in ((arguments.seed, "seed"), (arguments.gold, "sentences")):
                with stopwatch(f"Import {path.name}" + " and train" * (purpose == "seed")):
                    finish(
                        meg,
                        meg.client.upload(
                            f"{meg.base}/imports", path.name, path.read_bytes(), purpose=purpose
                        )[1],
                    )
                    wait_for(lambda: is_trained(meg), 600)
            gloss(meg, gold)
            with stopwatch("Export everything"):
                finish(meg, meg.call("POST", "/exports", {"format": "markers", "selection": "all"}))
            reanalyse(meg, arguments.seed)
        finally:
            server.stop()


if __name__ == "__main__":
    main()
