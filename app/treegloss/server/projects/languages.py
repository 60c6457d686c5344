"""A project's languages: checking them, taking them from a file, and declaring the tiers that they need."""

from collections.abc import Collection

from sqlalchemy.orm import Session

from treegloss.errors import UserError
from treegloss.server.platform import Json
from treegloss.server.platform.tables import Project
from treegloss.server.projects import tiers
from treegloss.server.projects.settings import Settings
from treegloss.tiers import naming
from treegloss.tiers.declaration import Tier
from treegloss.tiers.languages import MAX_LANGUAGES, Languages, codes, listed, tidied
from treegloss.tiers.naming import TRANSLATION, gloss_name, translation_name

SETTINGS = ("language", "gloss_languages", "translation_languages")
_PLAIN = naming.declared("sentence", TRANSLATION)


def languages_of(project: Project) -> Languages:
    return Settings.from_project(project).languages


def checked(settings: Json) -> Json:
    """These settings, with the code of each language among them."""
    typed = {name: tidied(settings[name]) for name in SETTINGS if isinstance(settings.get(name), str)}
    if len(codes(typed.get("language", ""))) > 1:
        raise UserError("Name one language of the texts.")
    return settings | typed


def declare(session: Session, project: Project, old: Languages) -> None:
    """Declare the tiers of the languages that the project has gained. Those of one that it has lost stay."""
    new, known = languages_of(project), {tier.key: tier for tier in tiers.declared(project)}
    if new.gloss != old.gloss and (own := known.get(("morpheme", gloss_name(new.gloss)))):
        raise UserError(
            f"The first language of glosses is that of the Gloss line, and {listed([new.gloss])} has the "
            f"tier “{own.title}”. Name another language first, or remove that tier."
        )
    glosses = [code for code in new.glosses[1:] if code not in old.glosses[1:] and project.task == "glosses"]
    further = [code for code in new.translations[1:] if code not in old.translations[1:]]
    is_named = ("sentence", translation_name(new.translation)) in known
    wanted = [naming.declared("morpheme", gloss_name(code)) for code in glosses]
    wanted += [_PLAIN] * (bool(further) and not is_named)
    wanted += [naming.declared("sentence", translation_name(code)) for code in further]
    tiers.add(session, project.id, wanted)


def adopt(
    session: Session, project_id: int, told: Languages, brought: Collection[Tier], is_first: bool
) -> None:
    """Fill the empty settings with what a file tells. Its tiers are declared already."""
    project = session.get_one(Project, project_id)
    known = tiers.declared(project)
    keys, glosses = {tier.key for tier in known}, list(told.glosses)
    glosses += [t.language for t in brought if glosses and t.key == ("morpheme", gloss_name(t.language))]
    translations = [t.language for t in brought if t.key == ("sentence", translation_name(t.language))]
    translations.sort(key=lambda code: code != told.gloss)
    found = {
        "language": [told.vernacular],
        "gloss_languages": [] if ("morpheme", gloss_name(told.gloss)) in keys else glosses,
        # Nothing tells that translations without a language are in one of the others.
        "translation_languages": [] if _PLAIN.key in keys else translations,
    }
    taken = {
        name: listed([*dict.fromkeys(filter(None, some))][:MAX_LANGUAGES]) for name, some in found.items()
    }
    taken = {name: text for name, text in taken.items() if text and not project.settings.get(name)}
    project.settings = project.settings | taken
    main = "sentence", translation_name(languages_of(project).translation)
    if is_first and _PLAIN in known and main in keys and _PLAIN.key not in {tier.key for tier in brought}:
        # The file has its own tier for the first language, so the one that was declared for it stays empty.
        own = [tier for tier in known if tier.key == main]
        rest = (own if tier == _PLAIN else [tier] * (tier.key != main) for tier in known)
        tiers.store(session, project_id, (tier for some in rest for tier in some))
