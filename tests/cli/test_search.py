"""treegloss search."""

import json

import pytest
from click.testing import CliRunner

from treegloss.cli import main


@pytest.fixture
def search(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.mrg").write_text(
        "( (S (NP-SBJ-1 (DT the) (NN dog) (NN show)) (VP (VBN ended) (NP (-NONE- *-1)))))\n"
        "( (S (VP (VB go))))\n"
    )
    (tmp_path / "b.txt").write_text("\\t evler\n\\m ev-ler\n\\g house-PL\n\\l houses\n")
    (tmp_path / "heads").write_text("NP right NN\n")

    def search(*words, status=0):
        result = CliRunner().invoke(main, ["search", *words], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in words else result.output

    return search


def test_a_node_is_one_hit_however_often_it_matches(search):
    assert search("NP < NN=n", "a.mrg", "--json") == {"hits": 1, "sentences": 1, "searched": 2}
    assert search("NP|PL", "a.mrg", "b.txt", "--json") == {"hits": 3, "sentences": 2, "searched": 3}
    assert search("-NONE- ^ (NP << the)", "a.mrg", "--json")["hits"] == 1
    assert search("NP-SBJ", "a.mrg") == "1\tNP-SBJ\tthe dog show\n1 hit in 1 of 2 sentences.\n"
    assert search("PL", "a.mrg", "b.txt").startswith("b.txt:1\tPL\tevler\n")


def test_counts_and_heads(search):
    found = search("NP <# __=h", "a.mrg", "--node=h", "--count-by=word", "--head-rules=heads", "--json")
    assert found["counts"] == {"show": 1, "(none)": 1}
    assert search("S|VP|NP-SBJ", "a.mrg", "--count-by", "label").startswith("2\tS\n2\tVP\n1\tNP-SBJ\n")
    assert "needs heads" in search("NP <# NN", "a.mrg", status=1)
    assert "no relation <<=" in search("NP <<= NN", "a.mrg", status=1)
    assert "cannot be counted by “lemma”" in search("PL", "b.txt", "--count-by=lemma", status=1)
