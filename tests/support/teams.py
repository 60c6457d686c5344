"""Setting up work for several people."""

from tests.support import sites

from treegloss.server.accounts import accounts
from treegloss.server.corpus.lifecycle import plans
from treegloss.server.platform import permissions
from treegloss.server.platform.permissions import OPERATOR
from treegloss.server.projects import members
from treegloss.server.transfer import imports


def plan(site, project_id, **fields):
    plans.change(permissions.enter(site.db, OPERATOR, project_id), plans.Plan(**fields))


def add_reference(site, project_id, trees, name="answers.jsonl"):
    access = permissions.enter(site.db, OPERATOR, project_id)
    imports.load(access, site.cache, sites.as_file(trees), name, "reference")
    return next(document.id for document in plans.references(access) if document.name == name)


def give_role(site, project_id, name, role):
    members.set_role(permissions.enter(site.db, OPERATOR, project_id), user_id(site, name), role)


def user_id(site, name):
    return accounts.named(site.db, name).id
