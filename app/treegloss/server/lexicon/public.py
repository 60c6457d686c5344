"""The lexicon for readers and for outputs: without what only restricted or unfinished sentences say."""

from collections import Counter, defaultdict
from collections.abc import Sequence, Set

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from treegloss.glosses.dictionary import LexicalEntry
from treegloss.glosses.lexicon import linking
from treegloss.glosses.lexicon.usage import Usage, form_key
from treegloss.server.corpus import queries
from treegloss.server.corpus.tables import Item, Revision
from treegloss.server.lexicon import entries, rows
from treegloss.server.lexicon.rows import Stored
from treegloss.server.lexicon.tables import Occurrence, UsageRow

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
    return [*filter(None, found.values())], [whole[id].marked for id in whole if not found[id]]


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
