"""Things that a ``Team`` does in many tests."""

from datetime import timedelta

from sqlalchemy import update

from treegloss.server.corpus.tables import Lease
from treegloss.server.platform.database.columns import now


def batch(team, *names, **order):
    order = {"name": team.mark()[2:], "users": [team.ids[name] for name in names], "share": 100, **order}
    return team.send("meg", "POST", "/batches", order)["id"]


def take(team, name):
    return team.send(name, "POST", "/next", {})["item"]


def work(team, name, count=1000):
    """The marks of what this person accepts, by sentence."""
    done = {}
    while len(done) < count and (item := take(team, name)):
        done[item["id"]] = mark = team.mark()
        assert team.accept(name, item, mark)
    return done


def inbox(team, name):
    return [(one["kind"], one["text"]) for one in team.get(name, "/api/inbox")["notices"] if not one["read"]]


def question(team, form, path, **fields):
    """What a page asks before it takes this form."""
    answer = team.clients["meg"].post(
        f"/projects/{team.project}{path}", data=form | fields, headers={"X-Requested-With": "form"}
    )
    assert answer.json["code"] == "unconfirmed"
    return answer.json["message"]


def upload_as(team, name, mark):
    """This person's finished annotation of every sentence."""
    values = [team.analysis(one.words, mark)._replace(id=one.name) for one in team.sentences().values()]
    assert team.upload(values, purpose="finished", annotator=team.ids[name])


def let_leases_run_out(team):
    with team.site.db.write() as session:
        session.execute(update(Lease).values(expires_at=now() - timedelta(seconds=1)))


def states(team):
    return [one.status for one in team.sentences().values()]
