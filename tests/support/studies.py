"""A study and its participants, through the API and in a browser."""

from itertools import count

from sqlalchemy import select
from tests.support import wait_for
from tests.support.editor import Editor, base

from treegloss.server.corpus.tables import Document
from treegloss.server.experiments.tables import Arm, StudyItem, StudySentence

_numbers = count(1)


def plan(site, project, **fields):
    """One short round on all of the project's documents."""
    with site.db.read() as session:
        pool = session.scalars(select(Document.id).filter_by(project_id=project, is_visible=True)).all()
    people = {"name": f"Study {next(_numbers)}", "consent": "You are timed.", "participants": ["ann", "bob"]}
    return people | {
        "pool": pool,
        "rounds": 1,
        "batch_size": 2,
        "seed_size": 5,
        "material": "shared",
        **fields,
    }


def truth(site, item_id):
    """What the participant must not know of an item: its condition, its place in the pool, its reference."""
    with site.db.read() as session:
        item = session.get(StudyItem, item_id)
        arm = session.get(Arm, item.project_id)
        sentence = session.get(StudySentence, (arm.study_id, "pool", item.sentence))
    return arm.condition, item.sentence, sentence.analysis


class Study:
    """Started, with the jobs run as they come."""

    def __init__(self, site, client, project, **fields):
        self.site, self.client, self.project = site, client, project
        self.researcher = Editor(client("res"), project)
        self.id = self.researcher.call("POST", "/studies", plan(site, project, **fields), 201)["id"]
        self.path = f"/studies/{self.id}"
        self.change("start")

    def change(self, action, status=200):
        self.researcher.call("POST", f"{self.path}/state", {"action": action}, status)
        return self.details()

    def details(self):
        self.site.jobs.drain(("quick",))
        return self.researcher.get(self.path)

    def report(self):
        self.site.jobs.drain()
        return self.researcher.get(f"{self.path}/report")

    def join(self, name):
        participant = Participant(self, name)
        participant.do("consent")
        return participant


class Participant:
    def __init__(self, study, name):
        self.site, self.client = study.site, study.client(name)
        self.parent, self.path = Editor(self.client, study.project), f"/participation/{study.id}"

    def do(self, action, status=200, **body):
        return self.parent.call("POST", f"{self.path}/{action}", body, status)

    def standing(self):
        return self.parent.get(self.path)

    def begin(self):
        """The editor of the next batch."""
        self.site.jobs.drain(("quick",))
        self.child = self.do("begin")["workspace"]
        return Editor(self.client, self.child)

    def finish(self, editor, change=lambda analysis: analysis):
        """Accept the references, and return the condition and the sentences' places in the pool."""
        item, places = editor.next(), []
        while item:
            condition, place, analysis = truth(self.site, item["id"])
            item = editor.act("accept", item, base=base(item), analysis=change(analysis))["item"]
            places.append(place)
        return condition, places

    def work(self, batches, **how):
        return [self.finish(self.begin(), **how) for _ in range(batches)]


def table(report, name):
    """Its rows by their headings, and their cells by their columns' names."""
    (found,) = (one for one in report["tables"] if one["name"] == name)
    return {row[0]: dict(zip(found["header"][1:], row[1:], strict=True)) for row in found["rows"]}


def consent(open_page, name, project):
    page = open_page(name, f"/projects/{project}")
    page.get_by_role("link", name="Read the invitation").click()
    page.get_by_label("agree to take part").check()
    page.get_by_role("button", name="Take part").click()
    return page


def begin(page, study):
    """Reloading is quicker than waiting for the page to refresh itself."""
    wait_for(lambda: page.request.get(study).json()["state"] == "ready")
    page.reload()
    page.get_by_role("button", name="Start batch").click()
    page.wait_for_selector("#workspace[data-stage=open]")
