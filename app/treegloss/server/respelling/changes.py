"""A respelling as a change: what is asked for, and what it makes of sentences and drafts."""

import json
import zlib
from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar

from pydantic import BaseModel, Field
from sqlalchemy import Integer, Select, bindparam, select
from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.glosses.lexicon.usage import HEADWORD, HOMOGRAPH
from treegloss.glosses.spelling import nfc
from treegloss.respelling import rules
from treegloss.respelling.analyses import SPELLING, Respelling
from treegloss.respelling.rules import Rule
from treegloss.respelling.speller import Speller, decomposed
from treegloss.respelling.words import Doubt
from treegloss.server.changes import previews, proposals, subjects
from treegloss.server.changes.interface import CHANGED, KEPT, Applying, Link, Outcome
from treegloss.server.changes.transformation import Transformation
from treegloss.server.corpus.tables import Item, Revision
from treegloss.server.lexicon import entries, index, rows
from treegloss.server.platform import Access, Cache, Json, Permission, resources
from treegloss.server.platform.events import LongText, RowId
from treegloss.server.platform.tables import Job
from treegloss.server.projects import tiers
from treegloss.server.projects.tasks import task_named
from treegloss.server.respelling import lexicon
from treegloss.server.texts import texts
from treegloss.server.tiers.changes import within
from treegloss.server.tiers.declarations import TierId
from treegloss.tiers.declaration import MAX_TIERS, Tier
from treegloss.tiers.naming import KNOWN, is_translation
from treegloss.wording import counted

KIND = "respelling"
DOUBTFUL = "doubtful"
MAX_TITLED = 4
"""So many rules stand in a title."""


class NewSpelling(BaseModel):
    word: LongText = Field(default="", description="One word to respell, in place of rules")
    new_word: LongText = ""
    inside_words: bool = Field(default=False, description="Whether the word changes inside longer ones too")
    rules: str = Field(default="", max_length=20_000, description="One a line, such as ng > ŋ")
    letters: LongText | None = Field(
        default=None,
        description="Multigraphs, with spaces between. By default those of the project's alphabet",
    )
    match_case: bool = Field(default=False, description="Whether capitals are letters of their own")
    under_accents: bool = Field(default=False, description="Whether a rule for a also changes á")
    within_morphemes: bool = Field(default=False, description="Whether rules stop at morpheme boundaries")
    tiers: list[TierId] | None = Field(
        default=None, max_length=MAX_TIERS, description="Further tiers that are written in the language"
    )
    document: RowId | None = None
    text: RowId | None = Field(default=None, description="A sentence of the one text to respell")

    def parsed(self) -> list[Rule]:
        old, new = self.word.strip(), self.new_word.strip()
        if not (old or new):
            return rules.checked(rules.parse(self.rules))
        if not (old and new) or self.rules.strip():
            raise UserError("Give either a word and its new spelling, or rules.")
        return rules.checked([Rule(old, new, *[not self.inside_words] * 2)])

    def speller(self, given: Sequence[Rule]) -> Speller:
        letters = (self.letters or "").replace(",", " ").split()
        return Speller(given, letters, self.match_case, self.under_accents, self.within_morphemes)


def further_tiers(access: Access) -> list[Tier]:
    """Those that may be written in the language, besides the ones that always are."""
    return [
        tier
        for tier in tiers.declared(access.project)
        if not (tier.values or tier.follows == "gloss" or is_translation(tier.name) or tier.id in SPELLING)
        and (tier.key not in KNOWN or tier.level == "text")
        and tier.name != "speaker"
    ]


def completed(access: Access, asked: NewSpelling) -> NewSpelling:
    """With the project's own choices where none were made."""
    letters = _letters(access) if asked.letters is None else asked.letters
    return asked.model_copy(update={"letters": letters, "tiers": asked.tiers or []})


def _letters(access: Access) -> str:
    """Those of the project's alphabet that could be taken apart."""
    with access.read() as session:
        alphabet = resources.get(session, access.project.id, rows.ALPHABET) or ""
    return " ".join(one for one in alphabet.replace("/", " ").split() if len(decomposed(one)) > 1)


def preview(access: Access, cache: Cache, asked: NewSpelling) -> proposals.PreviewOut:
    access.require(Permission.MANAGE)
    asked = completed(access, asked)
    if unknown := set(asked.tiers or ()) - {tier.id for tier in further_tiers(access)} - SPELLING:
        raise UserError(f"The tier “{min(unknown)}” is not among those that can be respelled.")
    given = asked.parsed()
    params: Json = {"asked": asked.model_dump(), "rules": [rule._asdict() for rule in given]}
    params |= text_of(access, asked.text) if asked.text else within(access, asked.document)
    if index.has_lexicon(access.project) and "document" not in params:
        params["lexicon"] = lexicon.outlook(access, asked.speller(given))
    begun = previews.begin(access, cache, KIND, params)
    with access.read() as session:
        return proposals.summary(session, access, begun)


def text_of(access: Access, item_id: int) -> Json:
    """The parameters that keep a change to the text of a sentence."""
    with access.read(Permission.MANAGE) as session:
        text = texts.having(session, access, texts.present(session, texts.sentence(session, access, item_id)))
        (described,) = texts.describe(session, access, [text])
    return {"document": text.document.id, "document_name": described.title, "items": text.ids}


def _fingerprint(params: Json) -> str:
    return str(zlib.crc32(json.dumps(params["asked"], sort_keys=True).encode()))


def asked_before(access: Access, fingerprint: str) -> NewSpelling | None:
    """What one of this person's open previews was asked for. Its rules may be too long for an address."""
    own = (one.params for one in previews.listed(access) if one.kind == KIND)
    return next(
        (NewSpelling(**params["asked"]) for params in own if _fingerprint(params) == fingerprint), None
    )


class Respell(Transformation):
    """Its parameters are what was ``asked``, the ``rules`` read from that, and either a ``document``,
    perhaps with the ``items`` of one text, or what becomes of the ``lexicon``.
    """

    verdicts: ClassVar = {CHANGED: "Respelled", DOUBTFUL: "To look at", KEPT: "Left as they are"}
    is_thorough = True
    marks_stale = False

    def __init__(self, access: Access, params: Json) -> None:
        super().__init__(access, params)
        self.asked = NewSpelling.model_construct(**params["asked"])
        self.rules = [Rule(**one) for one in params["rules"]]
        self._task, self._lexicon = task_named(access.project.task), params.get("lexicon")
        self._plan, self._said = lexicon.Plan({}, {}, {}), ""

    @cached_property
    def _respelling(self) -> Respelling:
        kept = set()
        if self.document_id:
            with self.access.read() as session:
                kept = {
                    nfc(one.headword) for one in entries.written(session, self.access.project.id).values()
                }
        homographs = lexicon.homographs(self._lexicon["homographs"] if self._lexicon else [])
        return Respelling(self._speller, SPELLING | set(self.asked.tiers or ()), homographs, kept)

    @cached_property
    def _speller(self) -> Speller:
        return self.asked.speller(self.rules)

    @property
    def title(self) -> str:
        place = f" in {self.params['document_name']}" if "document_name" in self.params else ""
        if self.asked.word.strip():
            inside = ", also inside longer words" * self.asked.inside_words
            return f"Respell “{self.rules[0].old}” as “{self.rules[0].new}”{place}{inside}"
        if len(self.rules) > MAX_TITLED:
            return f"Respell by {counted(len(self.rules), 'rule')}{place}"
        return f"Respell {', '.join(map(str, self.rules))}{place}"

    @property
    def details(self) -> str:
        asked, titles = self.asked, {tier.id: tier.title for tier in tiers.declared(self.access.project)}
        further = ", ".join(titles.get(id, id) for id in asked.tiers or ())
        lines = {
            ",  ".join(map(str, self.rules)): len(self.rules) > MAX_TITLED,
            f"Letters that stay whole: {asked.letters}": asked.letters,
            "Capitals are letters of their own.": asked.match_case,
            "Letters change under their accents too.": asked.under_accents,
            "Rules stop at morpheme boundaries.": asked.within_morphemes,
            f"Also on the tiers: {further}": further,
        }
        told = lexicon.described(self._speller, self._lexicon) if self._lexicon else []
        return "\n".join([*(line for line, is_so in lines.items() if is_so), *told])

    @property
    def cautions(self) -> list[str]:
        if self.document_id and index.has_lexicon(self.access.project):
            return ["The lexicon's entries stay as they are. To respell them too, respell the whole project."]
        return []

    @property
    def reaches_further(self) -> bool:
        return bool(self._lexicon and self._lexicon["respelled"])

    @property
    def document_id(self) -> int | None:
        return self.params.get("document")

    @property
    def form(self) -> Link:
        return Link("Alter this change", "respelling.respell", {"like": _fingerprint(self.params)})

    def reached(self) -> Select:
        """A sentence that nobody has glossed yet has words too."""
        found = subjects.revisable(self.access).where(subjects.in_document(self.document_id))
        if "items" not in self.params:
            return found
        # A long text has more sentences than a statement can have parameters.
        ids = bindparam("text", self.params["items"], Integer, expanding=True, literal_execute=True)
        return found.where(subjects.ADDRESS.in_(ids))

    def covers(self, session: Session, sentence: Item) -> bool:
        return super().covers(session, sentence) and sentence.id in self.params.get("items", [sentence.id])

    def outcomes(self, analyses: Sequence[Json]) -> list[Outcome | None]:
        return [self._outcome(analysis) for analysis in analyses]

    def _outcome(self, analysis: Json) -> Outcome | None:
        new, doubts = self._respelling.analysis(old := self._task.value(analysis))
        note = next((doubt.value for doubt in Doubt if doubt in doubts), "")
        if new == old:
            return Outcome(None, note) if note else None
        return Outcome(self._task.stored(new), note, verdict=DOUBTFUL if note else CHANGED)

    def draft(self, data: Json) -> Json:
        return self._task.redrafted(data, self.respelled)

    def prepare(self, applying: Applying) -> None:
        if self._lexicon and not applying.undone:
            applying.progress("Reading the lexicon", 0.0)
            self._plan = lexicon.plan(self.access, self._respelling, self._lexicon)

    def start(self, session: Session, applying: Applying, due: Select) -> set[int | None]:
        if self._lexicon and applying.undone:
            restored, edited = entries.undo(session, self.access, applying.undone.id, applying.job.id)
            spelling = "old" if applying.job.params["back"] else "new"
            self._said = f"The lexicon has the {spelling} spelling again. " * bool(restored)
            self._said += entries.told(0, edited)
        elif self._lexicon:
            written = lexicon.write(session, self.access, self._speller, self._plan, applying.job.id)
            self._said = "The lexicon has the new spelling." * bool(written)
            if self._plan.numbers and ("morpheme", HEADWORD) in (
                t.key for t in tiers.declared(self.access.project)
            ):
                tiers.add(session, self.access.project.id, [KNOWN["morpheme", HOMOGRAPH]])
        return set()

    def finish(self, session: Session, applying: Applying) -> Json:
        return {"more": self._said.strip()} if self._said else {}

    def respelled(self, value: Any) -> Any:
        """The very same tree or glossed sentence, if nothing in it changes."""
        return value if (new := self._respelling.analysis(value)[0]) == value else new


def caught_up(session: Session, access: Access, sentence: Item, since: int, value: Any) -> Any:
    """An analysis after the respellings that have revised a sentence since, and were not undone in it."""
    made = select(Job).join(Revision, Revision.job_id == Job.id).where(Job.kind == KIND)
    made = made.where(Revision.item_id == sentence.id, Revision.id > since).order_by(Revision.id)
    in_force: dict[int, Json] = {}
    for job in session.scalars(made):
        if job.params.get("back"):
            in_force.pop(job.params["undoes"], None)
        else:
            in_force[job.id] = job.params
    for params in in_force.values():
        value = Respell(access, params).respelled(value)
    return value
