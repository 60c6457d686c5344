"""Transcribing the empty segments of an ELAN file."""

import pytest
from tests.support import action
from tests.support.interlinear import read
from tests.support.sounds import segmented

from treegloss.server.texts import metadata


@pytest.mark.parametrize("said", [("", "su", ""), ("", "", "")])
def test_a_transcribed_segment_takes_the_place_of_the_empty_one(writer, make_glossing, said):
    project = make_glossing()
    meg, ann = writer(project), writer(project, "ann")
    loaded = meg.load(segmented(*said), "talk.eaf")
    assert f"transcribe {said.count('')} empty segments" in loaded["message"]
    (document,) = loaded["documents"]
    path = f"/documents/{document}/segments"
    assert "Transcribe" in ann.client.get(f"{ann.url}/texts").text
    first, *_, last = ann.get(path)["segments"]
    assert (last["speaker"], last["start"], last["end"]) == ("Ayşe", 2, 3)
    sent = action(segment=last["id"], text="kedi geldi")
    assert ann.call("POST", path, sent) == ann.call("POST", path, sent)
    assert "meanwhile" in meg.call("POST", path, action(segment=last["id"], text="ev"), 422)["message"]
    assert meg.text("eaf").count("<ALIGNABLE_ANNOTATION ") == 3
    id = ann.call("POST", path, action(segment=first["id"], text="ev"))["item"]
    lines = [line for line in ("ev", said[1], "kedi geldi") if line]
    assert meg.lines(id) == lines and [one.line for one in read(meg.text("eaf"))] == lines

    meg.do("join", id)
    written = meg.text("eaf")
    assert written.count('TIER_ID="tx') == 1 and not ann.get(path)["segments"]
    assert written.count("<ALIGNABLE_ANNOTATION ") == len(lines) - 1


def test_a_deleted_sentence_stays_away_while_another_has_its_time(writer, make_glossing):
    meg = writer(make_glossing())
    (document,) = meg.load(segmented("su", ""), "talk.eaf")["documents"]
    path = f"/documents/{document}/segments"
    (segment,) = meg.get(path)["segments"]
    first = meg.call("POST", path, action(segment=segment["id"], text="ev"))["item"]
    meg.do("delete", first, 204)
    second = meg.call("POST", path, action(segment=segment["id"], text="el"))["item"]
    assert "time in the recording" in meg.do("undelete", first, 422)["message"]
    meg.do("delete", second, 204)
    meg.do("undelete", first, 204)
    assert [one.line for one in read(meg.text("eaf"))] == ["su", "ev"]


@pytest.mark.parametrize("said", [("su", "", ""), ("", "", "")])
def test_a_treebank_transcribes_too(writer, make_project, site, said):
    meg = writer(make_project())
    offset = b'<HEADER><MEDIA_DESCRIPTOR MEDIA_URL="a.wav" TIME_ORIGIN="9000"/></HEADER>'
    (document,) = meg.load(segmented(*said).replace(b"<HEADER/>", offset), "talk.eaf")["documents"]
    path = f"/documents/{document}/segments"
    *others, last = meg.get(path)["segments"]
    id = meg.call("POST", path, action(segment=last["id"], text="Kedi geldi."))["item"]
    sentence = meg.read(id)[-1]
    assert (sentence["line"], sentence["values"]["speaker"], len(sentence["words"])) == (
        "Kedi geldi.",
        "Ayşe",
        3,
    )
    assert "_eaf" not in meg.text("jsonl") and meg.get(path)["segments"] == others
    metadata.save(meg.access, id, {"speaker": "Ayşe"}, {"speaker": "A."})
    site.jobs.drain(("quick",))
    assert meg.texts()[0]["speakers"] == ["A."] and meg.get(path)["segments"] == others
