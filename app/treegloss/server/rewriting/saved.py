"""The rewrite rules that a project has saved, to run them again."""

from sqlalchemy.orm import Session

from treegloss.server.activity import fields, mentions, pseudonyms
from treegloss.server.changes.patterns import KeptPattern
from treegloss.server.platform import Access, Database, Permission, names
from treegloss.server.platform.answers import Named
from treegloss.server.platform.stores import Store, Stored
from treegloss.server.platform.tables import User
from treegloss.server.rewriting.rewrites import tidied
from treegloss.trees.rewriting.syntax import read_rules


class _StoredRule(Stored):
    rules: str


class SavedRewrite(Named):
    rules: str


_RULES = Store("rewrite rules", _StoredRule, "saved rule")


def listed(access: Access) -> list[SavedRewrite]:
    """The project's saved rules, by name."""
    with access.read(Permission.MANAGE) as session:
        found = [SavedRewrite.model_validate(entry) for entry in _RULES.all(session, access.project.id)]
    return sorted(found, key=lambda rule: names.key(rule.name))


def get(access: Access, rule_id: int) -> SavedRewrite:
    with access.read(Permission.MANAGE) as session:
        return SavedRewrite.model_validate(_RULES.get(session, access.project.id, rule_id))


def named(access: Access, name: str) -> SavedRewrite | None:
    key = names.key(names.checked(name))
    return next((rule for rule in listed(access) if names.key(rule.name) == key), None)


def save(access: Access, name: str, rules: str, replaces: int | None = None) -> SavedRewrite:
    """Keep rules under a name, unless they cannot be read."""
    access.require(Permission.MANAGE)
    read_rules(rules)
    with access.write() as session:
        entry = _StoredRule(name=name, rules=tidied(rules))
        if replaces is not None:
            entry.id = _RULES.get(session, access.project.id, replaces).id
            _RULES.remove(session, access.project.id, replaces)
        return SavedRewrite.model_validate(_RULES.add(session, access.project.id, entry))


def remove(access: Access, rule_id: int) -> SavedRewrite:
    with access.write(Permission.MANAGE) as session:
        rule = SavedRewrite.model_validate(_RULES.get(session, access.project.id, rule_id))
        _RULES.remove(session, access.project.id, rule_id)
    return rule


def kept_patterns(session: Session, project_id: int) -> list[KeptPattern]:
    return [KeptPattern("saved rule", one.name, one.rules) for one in _RULES.all(session, project_id)]


def remove_name(db: Database, user: User) -> None:
    """Take an erased person out of the saved rules. Their words and labels are language data, and stay."""
    unname = pseudonyms.replacer({user.name: mentions.ERASED})
    for project_id in _RULES.projects(db):
        with db.write(project_id) as session:
            rules = _RULES.all(session, project_id)
            for one in rules:
                one.name, one.rules = unname(one.name), fields.in_rules(one.rules, unname)
            _RULES.put(session, project_id, rules)
