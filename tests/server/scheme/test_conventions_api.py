"""The scheme, the lexicon and the list of sentences, as scripts reach them."""

from tests.support.editor import phrase
from tests.support.glosses import glossed


def finished(site, manager, job):
    site.jobs.drain(("quick",))
    return manager.client.get(job["url"]).json["state"] == "done"


def test_a_scheme_is_edited_and_a_label_renamed(site, make_project, editor):
    meg = editor("meg", make_project([phrase(["a", "b"], "XP")], ["c d"]))
    whole = meg.get("/scheme/parts")
    assert meg.call("PATCH", "/scheme/parts", {"scheme": {"tags": whole["scheme"]["tags"]}})["edited"] == [
        "tags"
    ]
    meg.call("PATCH", "/scheme/parts", {"scheme": {"tags": 1}}, 422)
    assert meg.call("DELETE", "/scheme/parts/tags") == whole
    assert meg.get("/scheme/renamings/preview?kind=categories&old=XP&new=YP")["old"]["uses"] == 1
    assert finished(
        site, meg, meg.call("POST", "/scheme/renamings", {"kind": "categories", "old": "XP", "new": "YP"})
    )
    (seed,) = meg.get("/sentences?status=seed")["sentences"]
    renamed, _ = meg.get(f"/items/{seed['item']['id']}/history")["revisions"]
    assert (renamed["by"], renamed["differences"][0]["description"]) == ("meg", "XP → YP over “a b”")
    assert [row["item"]["words"] for row in meg.get("/sentences")["sentences"]] == [["c", "d"]]


def test_an_inconsistency_is_found_mended_and_brought_back(site, make_glossing, editor):
    meg = editor("meg", make_glossing([glossed("ev-ler", "house-PL")] * 9 + [glossed("ev-ler", "house-Pl")]))

    def glosses():
        return {
            one["gloss"]: one["count"] for one in meg.get("/lexicon?text=ler")["morphemes"][0]["analyses"]
        }

    found = meg.get("/lexicon/inconsistencies")
    slip = found["inconsistencies"][0]
    (occurrence,) = meg.get("/lexicon/reanalyses/preview?gloss=Pl&new_gloss=PL")["occurrences"]
    assert occurrence["new"]["gloss"] == "house-PL"
    meg.call("POST", "/lexicon/inconsistencies/dismiss", {"keys": [slip["key"]]}, 204)
    assert meg.get("/lexicon/inconsistencies")["inconsistencies"][-1] == slip | {"dismissed": True}
    job = meg.call("POST", "/lexicon/reanalyses", {"changes": [slip["change"]], "newest": found["newest"]})
    assert finished(site, meg, job) and glosses() == {"PL": 10}
    assert finished(site, meg, meg.call("POST", f"/lexicon/reanalyses/{job['id']}/undo"))
    assert glosses() == {"PL": 9, "Pl": 1} and meg.get("/lexicon/reanalyses")["reanalyses"][-1]["undone"]

    entries = [{"form": form, "gloss": "x", "pos": "", "note": ""} for form in ("a", "b")]
    meg.call("PATCH", "/lexicon/word-list", {"add": entries}, 204)
    meg.call("PATCH", "/lexicon/word-list", {"remove": entries[:1]}, 204)
    assert meg.get("/lexicon/word-list")["entries"] == entries[1:]
    listed = meg.call("PATCH", "/lexicon/abbreviations", {"meanings": {"EVID": "evidential"}})[
        "abbreviations"
    ]
    assert {"label": "EVID", "meaning": "evidential", "uses": 0, "is_listed": True} in listed
