"""Unedited means unchanged, in the formats that are lines of text."""

import random
import zipfile

import pytest
from click.testing import CliRunner
from tests.support.editing_files import EDITS, relabelled, respelt, wrapped, written_back
from tests.support.shared import SHARED, shared

from treegloss.cli import main
from treegloss.formats import FormatError, Reading
from treegloss.formats.verbatim.pairing import is_same

ROW = "\t_" * 6
FILES = {
    "a.psd": (
        "( (VERSION (FORMAT dash)))\n\n",
        "/* {n} */\n( (IP (NP (NP *pro*))\n      (VP (V w{n}-v)\n\t  (NP (N x-x)))) (ID A,{n}))",
        "\n\n",
        "\n\n( (CODE <end>))\n",
    ),
    "a.mrg": ("", "(ROOT\n (S\n  (NP (N w{n}))\n  (VP (V a\\/b) (NP (N x)))))", "\n", ""),
    "a.dbr": ("", "(S (VP (V 0=w{n}) (X (A 2=x)))  (N 1=y))\tremark {n}", "\n", "\n"),
    "a.export": (
        "%% a treebank\n#FORMAT 3\n",
        "#BOS {n} 0 0 1\nw{n}\t\tN\t--\tHD\t500\nx\t\tV\t--\tHD\t501\n#500\t\tNP\t--\tSB\t501\n"
        "#501\t\tS\t--\t--\t0\n#EOS {n}",
        "\n",
        "\n%% the end\n",
    ),
    "a.cgel": ("", '# sent_id = {n}\n(Clause\n  :Head (VP\n    :Head (V :t "w{n}" :p ".")))', "\n\n\n", "\n"),
    "a.conllu": (
        "",
        "# comment = c\n#sent_id={n}\n1\tw{n}\t_\tN" + ROW + "\n2\tx\t_\tV" + ROW,
        "\n\n",
        "\n\n",
    ),
    "a.jsonl": ("", '{{"id": "{n}", "tokens": [{{"form": "w{n}", "pos": ""}}]}}', "\n", "\n"),
    "a.txt": ("\n", "s{n}\tthe  w{n} is here .", "\n", ""),
    "a.csv": ("Sentence;ID;Page\n", '"the w{n} ; x";s{n}; 4', "\n", "\n"),
    "a.tbt": (
        "\\_sh v3.0  400  Text\n\n\\id tale\n\n",
        "\\ref {n}\n\\tx w{n}ler   x\n\\mb w{n} -ler x\n\\ge a  -PL  b\n\\nt\n\n\\ft It is\nlong.",
        "\n\n",
        "\n\n\\ELANMediaURL tale.wav\n",
    ),
    "markers.txt": ("", "\\t w{n}ler  x\n\\m w{n}-ler x\n\\g a-PL b\n\\l It is.", "\n\n\n", ""),
    "glossed.tsv": ("Text\tGloss\tTranslation\n", 'w{n} x\ta b\t"It is."', "\n", "\n"),
}
"""By its name, a file's head, a record with its number, what parts two, and the file's end."""
DRESSES = [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]


def made(name, numbers, dress=DRESSES[0]):
    head, record, parting, end = FILES[name]
    text = head + parting.join(record.format(n=n) for n in numbers) + end
    return text.replace("\n", dress[1]).encode(dress[0])


def read(data, name):
    reading = Reading(data, name, None, None)
    return reading, list(reading)


def is_within(old, new, start, end):
    """Whether all that differs lies in this stretch of the old text."""
    return old[:start] == new[:start] and new.endswith(old[end:]) and old != new


@pytest.mark.parametrize("name", FILES)
def test_one_edit_changes_one_record_and_reads_back(name):
    rng = random.Random(name)
    for edit in EDITS:
        dress, at = rng.choice(DRESSES), rng.randrange(4)
        reading, values = read(data := made(name, range(1, 5), dress), name)
        values[at] = edit(values[at], rng)
        new, losses = written_back(reading, values)
        before, after = data.decode(dress[0]), new.decode(dress[0])
        record = FILES[name][1].format(n=at + 1).replace("\n", dress[1])
        assert is_within(before, after, before.index(record), before.index(record) + len(record))
        assert new[:2] == data[:2] and after.count("\n") == after.count(dress[1])
        back = read(new, name)[1]
        assert all(map(is_same, back, values)) and len(back) == 4
        assert not [loss for loss in losses if not loss.what.startswith("CGEL wants")]


@pytest.mark.parametrize("name", FILES)
def test_records_that_are_left_out_or_moved_leave_the_rest_as_it_was(name):
    reading, values = read(made(name, range(1, 5), DRESSES[1]), name)
    for order in [0, 1, 2, 3], [0, 2], [3], [1, 2, 3], [0, 3, 1, 2], [3, 2, 1, 0]:
        new, losses = written_back(reading, [values[at] for at in order])
        assert (new, losses) == (made(name, [at + 1 for at in order], DRESSES[1]), [])


@pytest.mark.parametrize("name", FILES)
def test_a_sentence_is_added_or_renamed(name):
    reading, values = read(data := made(name, (1, 2)), name)
    new = read(made(name, (1, 2, 7)), name)[1][2]
    written = written_back(reading, [values[0], new, values[1]])[0]
    assert [one.id for one in read(written, name)[1]] == [values[0].id, new.id, values[1].id]
    assert written_back(read(written, name)[0], read(written, name)[1][::2])[0] == data
    if new.id:
        renamed = written_back(reading, [values[0], values[1]._replace(id=new.id)])[0]
        assert read(renamed, name)[1][1].id == new.id and renamed.count(b"\n") == data.count(b"\n")


@pytest.mark.parametrize(
    ("name", "edit", "record"),
    [
        ("a.psd", relabelled, "( (IP (ZYXWV (NP *pro*))\n      (VP (V w2-v)\n\t  (NP (N x-x)))) (ID A,2))"),
        ("a.mrg", wrapped, "(ROOT\n (S\n  (ZYX\n   (NP (N w2)))\n  (VP (V a\\/b) (NP (N x)))))"),
        ("a.export", respelt, "#BOS 2 0 0 1\nzyx\t\tN\t--\tHD\t500\n"),
        ("a.conllu", respelt, "# comment = c\n#sent_id=2\n1\tzyx\t_\tN"),
        ("a.csv", respelt, '"zyx w2 ; x";s2; 4'),
        ("a.tbt", relabelled, "\\ge a.much.longer.gloss -PL  b\n\\nt\n\n\\ft It is\nlong."),
    ],
)
def test_an_edited_record_has_the_layout_of_its_file(name, edit, record):
    reading, (first, second) = read(made(name, (1, 2)), name)
    results = (written_back(reading, [first, edit(second, random.Random(n))])[0].decode() for n in range(9))
    assert any(record in text for text in results)


def test_a_file_keeps_its_encoding_until_a_letter_does_not_fit():
    reading, (first, second) = read(
        data := "\\t café\n\\l one\n\n\\t thé\n\\l two\n".encode("cp1252"), "a.txt"
    )
    for word, encoding in ("été", "cp1252"), ("ŋa", "utf-8"):
        new = written_back(reading, [first, second._replace(translations=(("", word),))])[0]
        assert new.decode(encoding) == data.decode("cp1252").replace("two", word)


def convert(*arguments, command="convert"):
    result = CliRunner().invoke(main, [command, *map(str, arguments)])
    assert result.exit_code == 0, result.output
    return result


def test_files_are_converted_together_or_apart(tmp_path):
    files = {"1.mrg": made("a.mrg", [1], DRESSES[1]), "b/2.mrg": made("a.mrg", [2]), "README": b"Trees."}
    with zipfile.ZipFile(packed := tmp_path / "in.zip", "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    convert(packed, "-o", tmp_path / "all.mrg")
    assert (tmp_path / "all.mrg").read_bytes() == made("a.mrg", [1, 2], DRESSES[1])
    convert(packed, "-o", tmp_path / "folder", "--to", "penn")
    convert(tmp_path / "folder", "-o", tmp_path / "again")
    assert {name: (tmp_path / "again" / name).read_bytes() for name in files} == files
    assert convert(packed, "-o", "-", "--to", "penn", "--afresh").stdout.startswith("(ROOT\n  (S\n")


def test_a_rule_changes_only_what_it_matches(tmp_path):
    (source := tmp_path / "a.psd").write_bytes(data := made("a.psd", (1, 2), DRESSES[1]))
    (rules := tmp_path / "rules").write_text("V=verb < w2\n\nrelabel verb VB")
    convert(rules, source, "-o", tmp_path / "b.psd", command="rewrite")
    assert (tmp_path / "b.psd").read_bytes() == data.replace(b"(V w2", b"(VB w2")


@pytest.mark.slow
@pytest.mark.parametrize("folder", ["formats", "inputs"])
def test_every_sample_comes_back_from_convert_as_it_came(folder, tmp_path):
    shared(folder)
    count = 0
    for path in sorted(SHARED.glob(f"{folder}/**/*.*")):
        if path.suffix in (".md", ".headrules", ".rng", ".json") or "cldf" in path.parts:
            continue
        result = CliRunner().invoke(main, ["convert", str(path), "-o", str(copy := tmp_path / path.name)])
        if result.exit_code:
            with pytest.raises(FormatError):
                list(Reading(path, path.name, None, None))
        else:
            assert copy.read_bytes() == path.read_bytes(), path.name
            count += 1
    assert count > 10
