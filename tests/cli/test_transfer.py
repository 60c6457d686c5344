"""treegloss import, export and archive."""

from click.testing import CliRunner

from treegloss.cli import main
from treegloss.formats import GLOSSES, read_file


def test_a_table_goes_in_and_out_and_on_to_another_server(site, make_glossing, tmp_path, monkeypatch):
    def run(*arguments, data=site.folder, status=0):
        result = CliRunner().invoke(main, [*arguments, "--data", str(data)])
        assert result.exit_code == status, result.output
        return result.output

    monkeypatch.chdir(tmp_path)
    make_glossing(name="Stories")
    (tmp_path / "t.csv").write_text("Text;Gloss;Col\nkedi-ler;cat-PL;Cats.\n")
    importing = ("import", "Stories", "t.csv", "--as", "finished", "--annotator", "ann")
    assert "Col" in run(*importing, "--preview") and "nothing to write" in run("export", "Stories", status=1)
    assert "cannot be “x”" in run(*importing, "--map", "Col=x", status=1)
    assert "Imported 1 glossed sentence from t.csv" in run(*importing, "--map", "Col=translation")
    assert "already" in run(*importing, "--map", "Col=translation", status=1)

    (tmp_path / "out.txt").write_text("Older")
    assert "left out: 1" in run("export", "Stories", "-o", "out.txt", "--to", "sentences", "--check")
    assert "names no document" in run("export", "Stories", "-o", "out.txt", "--document", "x", status=1)
    assert (tmp_path / "out.txt").read_text() == "Older"

    run("archive", "export", "Stories", "-o", "all.zip")
    assert "New accounts" in run("archive", "import", "all.zip", "--name", "Moved", data=tmp_path / "new")
    assert "meg (Stories)" in run("archive", "import", "all.zip", "--preview")
    copying = ("archive", "import", "all.zip", "--name", "Copy", "--person")
    assert "NAME=ACCOUNT" in run(*copying, "ann", status=1)
    assert "roles and work: ann as out." in run(*copying, "ann=out")
    run(
        "export", "Moved", "-o", "out.txt", "--annotator", "ann", "--document", "T.csv", data=tmp_path / "new"
    )
    (sentence,) = read_file("out.txt", kind=GLOSSES)
    assert ([m.gloss for m in sentence.morphemes()], sentence.translations[0][1]) == (["cat", "PL"], "Cats.")


def test_an_edited_download_updates_the_project(site, make_project, tmp_path):
    def run(*arguments):
        result = CliRunner().invoke(main, [*map(str, arguments), "--data", str(site.folder)])
        assert result.exit_code == 0, result.output
        return result.output

    make_project(name="Novels")
    (folder := tmp_path / "texts").mkdir()
    (file := folder / "a.mrg").write_text("(S (NP (N cats)) (V sleep))\n(S (V go))\n")
    run("import", "Novels", file, "--as", "finished")
    file.write_text("(S (DP (N cats)) (V sleep))\n(S (V go))\n(S (N dogs) (V bark))\n")
    told = run("import", "Novels", file, "--as", "update", "--preview")
    assert "Changed: 1 (1)\nNew: 1 (3)\nUnchanged: 1\n" in told
    assert "Changed 1 sentence. Added 1 sentence." in run("import", "Novels", folder, "--as", "update")
    run("export", "Novels", "-o", out := tmp_path / "out.mrg")
    assert out.read_text().split() == file.read_text().split()
