"""Folders, archives and their limits."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pytest

from treegloss.formats import FormatError, Reading, read_file
from treegloss.formats.io import packs

FILES = {
    "corpus/10.mrg": b"(S (N ten))",
    "corpus/2.mrg": b"(S (N two))",
    "corpus/README.txt": b"(S (N like (N this)))",
    "corpus/notes.txt": b"Some notes",
    "corpus/talk.wav": b"RIFF\0\0",
    "__MACOSX/corpus/._2.mrg": b"\0\5\x16",
}


def zipped(files):
    return b"".join(packs.zipped((name, [data]) for name, data in files.items()))


def tarred(files, mode="w:xz"):
    file = io.BytesIO()
    with tarfile.open(fileobj=file, mode=mode) as archive:
        for name, data in files.items():
            info = tarfile.TarInfo(f"./{name}")
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return file.getvalue()


def words(reading):
    return [tree.words[0] for tree in reading]


@pytest.mark.parametrize(
    "data",
    [
        zipped(FILES),
        tarred(FILES),
        tarred(FILES, "w"),
        zipped({"inner.zip": zipped(FILES)}),
        zipped({f"{name}.gz": gzip.compress(data) for name, data in FILES.items() if "wav" not in name}),
        io.BytesIO(tarred(FILES, "w:gz")),
    ],
    ids=["zip", "tar.xz", "tar", "nested", "compressed members", "open file"],
)
def test_an_archive_is_read_in_the_order_of_its_names(data):
    reading = Reading(data, "misnamed")
    assert (reading.format.name, words(reading), reading.progress) == ("penn", ["two", "ten"], 1)
    assert "was left out. (2 times" in reading.warnings[0]
    assert words(reading) == ["two", "ten"]


def test_a_folder_and_several_files(tmp_path):
    for name, data in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    assert words(read_file(tmp_path)) == ["two", "ten"]
    mixed = Reading([("a.mrg", b"(S (N a))"), ("b.dbr", b"(S (N 0=b))")], "two files")
    assert [(mixed.file, mixed.file_format.name) for _ in mixed] == [
        ("a.mrg", "penn"),
        ("b.dbr", "discbracket"),
    ]
    assert words(Reading([("a.txt", b"a b"), ("b.txt", b"c d")], "lists")) == ["a", "c"]


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_a_compressed_file(module):
    assert words(Reading(module.compress(b"(S (N a))"), "a")) == ["a"]


@pytest.mark.parametrize("broken", [b"\n(S (N b)", b"\n(S b", b"\n)"])
def test_a_fault_names_the_member_and_no_broken_file_is_passed_over(broken):
    with pytest.raises(FormatError) as caught:
        list(Reading(zipped({"1.mrg": b"(S (N a))", "sub/2.mrg": broken}), "a.zip"))
    assert (caught.value.file, caught.value.line) == ("a.zip/sub/2.mrg", 2)


def test_a_broken_xml_file_is_not_passed_over():
    good = b'<alpino_ds><node word="a" begin="0"/></alpino_ds>'
    with pytest.raises(FormatError, match=r"a\.zip/2\.xml, line 1"):
        list(Reading(zipped({"1.xml": good, "2.xml": b'<?xml version="1.0"?><alpi'}), "a.zip"))


def claiming(sizes):
    """A small zip whose directory says that its members are large."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for number, size in enumerate(sizes):
            archive.writestr(f"{number}.mrg", "(S (N a))")
            archive.filelist[-1].file_size = size
    return file.getvalue()


def nested(depth):
    return zipped({"a.zip": nested(depth - 1)} if depth > 1 else {"a.mrg": b"(S (N a))"})


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (claiming([2**29]), "larger than 256 MB"),
        (claiming([2**28] * 5), "unpack to over 1,024 MB"),
        (nested(packs.MAX_NESTING + 1), "nested more than 3 deep"),
        (zipped(FILES)[:-30], "damaged"),
        (tarred(FILES)[:150], "damaged"),
        (zipped({"talk.wav": b""}), "no file with sentences"),
        (zipped({"a.mrg": b"(S (N a))", "b.txt": b"\\t a\n\\g b\n"}), "has glossed text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(data, cause):
    with pytest.raises(FormatError, match=cause):
        list(Reading(data, "a"))


def test_too_many_files():
    with pytest.raises(FormatError, match="over 100,000 files"):
        Reading([(f"{n}.txt", "a") for n in range(packs.MAX_FILES + 1)], "many")


def test_a_reader_reaches_only_files_below_its_folder(tmp_path):
    (tmp_path / "in").mkdir()
    for name in ("outside.csv", "in/a.json", "in/b.csv"):
        (tmp_path / name).write_text("x")
    name = (tmp_path / "in/a.json").as_posix()
    pack = packs.Pack(tmp_path / "in/a.json", name)
    found = [
        pack.neighbour(name, other) for other in ("b.csv", "../outside.csv", str(tmp_path / "outside.csv"))
    ]
    assert [bool(item) for item in found] == [True, False, False]
    assert packs.Pack(b"x", name).neighbour(name, "b.csv") is None


def test_two_files_of_one_name_are_both_read():
    reading = Reading([("a.mrg", b"(S (NP (N one)))"), ("a.mrg", b"(S (NP (N two)))")], "upload")
    assert [tree.words for tree in reading] == [("one",), ("two",)]
