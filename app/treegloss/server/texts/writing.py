"""Making a text of what somebody has typed or pasted. It is imported as a file would be."""

import hashlib
import io
import re
from typing import Any, Literal

from pydantic import BaseModel, Field
from sqlalchemy import select

from treegloss import formats
from treegloss.errors import UserError
from treegloss.formats.glosses.gloss_sentences import in_pairs
from treegloss.formats.plain import running
from treegloss.glosses.sentence import Attributes
from treegloss.server.corpus import documents, queries
from treegloss.server.corpus.tables import Document, Item
from treegloss.server.platform import Access, Cache, Permission, names
from treegloss.server.platform.answers import Answer
from treegloss.server.platform.events import ShortText
from treegloss.server.projects.tasks import task_named
from treegloss.server.texts.kinds import kind_of
from treegloss.server.transfer import imports
from treegloss.server.transfer.imports.matching import AlreadyImported
from treegloss.tiers.naming import TRANSLATION, declared

MAX_CHARACTERS = 50_000
LAYOUTS = {
    "paragraphs": "At punctuation and line breaks",
    "lines": "Only at line breaks",
    "wrapped": "At punctuation and empty lines",
}
_MARKED_LINE = re.compile(r"^\\[a-z_]+[ \t]", re.MULTILINE)


class TypedText(BaseModel):
    text: str = Field(default="", max_length=20 * MAX_CHARACTERS)
    layout: Literal["paragraphs", "lines", "wrapped"] = Field(
        default="paragraphs", description="With `lines`, each line is one sentence"
    )
    language: ShortText = Field(default=running.ANY, description=", ".join(running.LANGUAGES))


class NewText(TypedText):
    title: str = Field(default="", max_length=1024)
    speaker: str = Field(default="", max_length=1024)


class CutSentence(Answer):
    words: list[str]
    translation: str


def preview(access: Access, typed: TypedText) -> list[CutSentence]:
    """What was typed, cut into sentences and tokens as a file of running text is."""
    access.require(Permission.MANAGE)
    return [
        CutSentence(words=running.tokens(line, typed.language), translation=translation)
        for line, translation in _lines(typed)
    ]


def sentences(access: Access, typed: TypedText, meta: Attributes = ()) -> list[Any]:
    """New sentences of what was typed, cut as the ``preview`` shows."""
    kind, tiered, made = kind_of(access.project), task_named(access.project.task).tiered, []
    for line, translation in _lines(typed):
        value = kind.typed(running.tokens(line, typed.language), line, meta)
        if translation:
            value = tiered.filled(value, declared("sentence", TRANSLATION), {"": [translation]})
        made.append(value)
    return made


def _lines(typed: TypedText) -> list[tuple[str, str]]:
    """Each sentence and its translation, which it has where most lines have a tab."""
    if len(typed.text) > MAX_CHARACTERS:
        raise UserError(f"This has over {MAX_CHARACTERS:,} characters. Upload it as a file instead.")
    if not typed.text.strip():
        raise UserError("Type or paste at least one sentence.")
    if typed.language not in running.LANGUAGES:
        raise UserError(f"Choose the language from {', '.join(running.LANGUAGES)}.")
    text = "\n".join(typed.text.splitlines())
    if len(_MARKED_LINE.findall(text)) > 1:
        raise UserError("These lines begin with markers, as those of glossed text do. Upload them as a file.")
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    if in_pairs("\n".join(lines)):
        pairs = (line.partition("\t") for line in lines)
        return [(" ".join(first.split()), " ".join(second.split())) for first, _, second in pairs]
    if typed.layout == "lines":
        return [(" ".join(line.split()), "") for line in lines]
    return [(line, "") for _, line in running.sentences(text, typed.language, typed.layout == "wrapped")]


def create(access: Access, cache: Cache, new: NewText) -> int:
    """Make a text, and return its first sentence's id. The same again only finds the one that was made."""
    access.require(Permission.MANAGE)
    if not new.title.strip():
        raise UserError("Give the text a title.")
    title = names.checked(new.title, documents.MAX_NAME)
    meta = [("title", title), *([("speaker", names.checked(new.speaker))] if new.speaker.strip() else [])]
    format, name = kind_of(access.project).format, title.replace("/", "-")
    content = formats.render(sentences(access, new, tuple(meta)), format).text.encode()
    checksum = hashlib.sha256(content).hexdigest()
    ours = queries.visible_documents(access.project.id)
    if access.db.scalar(ours.where(Document.name == name, Document.checksum != checksum).limit(1)):
        raise UserError(f"There is a text “{title}” already. Add sentences to that, or give another title.")
    try:
        (made,) = imports.load(access, cache, io.BytesIO(content), name, "sentences", format)["documents"]
    except AlreadyImported:
        if not (made := access.db.scalar(ours.where(Document.checksum == checksum))):
            raise
    return access.db.scalars(select(Item.id).filter_by(document_id=made).order_by(Item.id).limit(1))[0]
