"""The lexicon for readers and for outputs: without what only restricted or unfinished sentences say."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from more_itertools import split_before
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treegloss.glosses.dictionary import LexicalEntry
from treegloss.glosses.lexicon import linking
from treegloss.glosses.lexicon.usage import Usage, form_key
from treegloss.glosses.spelling import folded
from treegloss.server.corpus import queries
from treegloss.server.corpus.tables import Item, Revision
from treegloss.server.lexicon import entries, rows
from treegloss.server.lexicon.rows import Stored
from treegloss.server.lexicon.tables import Occurrence, UsageRow
from treegloss.tiers.cells import Attributes

MIN_QUOTE = 15
"""With fewer letters, a field quotes a sentence only if it has all of that."""

_SEQUEL = re.compile(r".+ (translation|source|gloss|form)|\\x[nrg]")
_SENTENCE = func.coalesce(Item.original_id, Item.id)


def changed(session: Session, project_id: int, restricted: Set[int]) -> dict[int, LexicalEntry | None]:
    """By id, the entries that differ without those sentences. None is one that nothing else attests.

    The index may lag, so all that it has of a revision that no longer counts is withheld too.
    """
    is_open = queries.visible(project_id) & queries.IS_FINISHED & (Item.revision_id == Revision.id)
    revisions = select(Revision.id, _SENTENCE, is_open).join(Item, Item.id == Revision.item_id)
    revisions = revisions.where(Item.project_id == project_id)
    found = session.connection().execute(revisions if restricted else revisions.where(is_open.is_not(True)))
    withheld = {
        id: sentence in restricted for id, sentence, counts in found if sentence in restricted or not counts
    }
    occurring = select(Occurrence.revision_id, UsageRow.entry_id, UsageRow.id, Occurrence.uses).join(UsageRow)
    hidden, secret = defaultdict[int, Counter[int]](Counter), set[int]()
    for revision, entry, usage, uses in rows.among(session, occurring, Occurrence.revision_id, withheld):
        if entry:
            hidden[entry][usage] += uses
            secret.update([usage] * withheld[revision])
    used = rows.usages_of(session, hidden)
    own = {id: [one.usage for one in used[id] if one.uses > hidden[id][one.id]] for id in hidden}
    stored = rows.load(session, project_id, [id for id in hidden if len(own[id]) < len(used[id])])
    return {
        id: _without(entry, own[id], [one.usage for one in used[id] if one.id in secret])
        for id, entry in stored.items()
    }


def listed(session: Session, project_id: int, restricted: Set[int]) -> tuple[list[LexicalEntry], list[str]]:
    """The entries in the order in which morphemes link to them, and the headwords of those withheld."""
    whole = entries.by_precedence(session, project_id)
    found = whole | changed(session, project_id, restricted)
    kept, withheld = [*filter(None, found.values())], [whole[id].marked for id in whole if not found[id]]
    if restricted:
        own = select(Item.id, Item.words).filter_by(project_id=project_id).order_by(*queries.READING_ORDER)
        said = [_letters("".join(words)) for id, words in session.execute(own) if id in restricted]
        named = {*map(_letters, withheld)} - {_letters(entry.headword) for entry in kept}
        quotes = _Quotes(named.union(said) - {""}, "".join(said))
        kept = list(map(quotes.removed_from, kept))
    return kept, withheld


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, folded(text)))


class _Quotes(NamedTuple):
    """Finds the fields of an imported dictionary that quote a restricted text, or name a withheld entry."""

    whole: set[str]
    running: str

    def removed_from(self, entry: LexicalEntry) -> LexicalEntry:
        senses = tuple(sense._replace(extra=tuple(self._others(sense.extra))) for sense in entry.senses)
        return entry._replace(senses=senses, extra=tuple(self._others(entry.extra)))

    def _others(self, fields: Attributes) -> Iterator[tuple[str, str]]:
        """A field takes its sequels with it, as an example does its translation."""
        for group in split_before(fields, lambda field: not _SEQUEL.fullmatch(field[0])):
            texts = (_letters(text) for name, text in group if name[:1] != "_")
            if not any(one in self.whole or (len(one) >= MIN_QUOTE and one in self.running) for one in texts):
                yield from group


def _without(stored: Stored, own: Sequence[Usage], secret: Sequence[Usage]) -> LexicalEntry | None:
    """An entry as the usages that may be seen make it. What is written goes if only secret ones have it."""
    value, entry = stored
    if not own and (secret or not entry):
        return None
    if entry:
        senses = {linking.sense_of(entry, one) for one in secret}
        senses -= {linking.sense_of(entry, one) for one in own}
        forms = {form_key(one.form) for one in secret} - {form_key(one.form) for one in own}
        entry = entry._replace(
            senses=tuple(sense for at, sense in enumerate(entry.senses) if at not in senses),
            allomorphs=tuple(form for form in entry.allomorphs if form_key(form) not in forms),
        )
    else:
        entry = linking.begun(min(own, key=linking.precedence))
    for usage in own:
        entry = linking.grown(entry, usage)
    return entry._replace(homograph=value.homograph)
