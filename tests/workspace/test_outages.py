"""An annotator's own machine and network going wrong."""

from datetime import UTC, datetime, timedelta

from sqlalchemy import select, update
from tests.support import wait_for
from tests.workspace.annotator import tree

from treegloss.server.corpus.tables import Lease
from treegloss.server.platform.database.columns import now
from treegloss.server.platform.tables import Event


def test_an_hour_offline_with_a_wrong_clock_and_then_a_killed_server(project, server):
    work = project(trees=[tree("(S (N Anna) (V left))"), tree("(S (N Tom) (V stayed))")])
    ann = work.annotator()
    page, item = ann.page, ann.item
    page.clock.install(time=datetime(2001, 1, 1, tzinfo=UTC))
    ann.reload()
    page.context.set_offline(True)
    for label in "ABC":
        ann.keys(f"1 c '{label} ⏎").expect("#saving").to_have_text("Offline: kept in this browser")
        page.clock.fast_forward("20:00")
    with server.site.db.write() as session:
        session.execute(
            update(Lease).filter_by(item_id=item).values(expires_at=now() - timedelta(minutes=30))
        )
    page.context.set_offline(False)
    ann.saved()

    server.stop(kill=True)
    try:
        ann.keys("2 c 'D ⏎").expect("#saving").to_have_text("Offline: kept in this browser")
    finally:
        server.start()
    ann.saved().accept()
    assert [token.pos for token in work.stored(item).tokens] == ["C", "D"]

    def edits():
        with server.site.db.read() as session:
            found = session.scalars(
                select(Event).filter_by(item_id=item, type="edit").order_by(Event.id)
            ).all()
        return len(found) >= 4 and found

    logged = wait_for(edits)
    assert [event.data["step"]["value"] for event in logged] == ["A", "B", "C", "D"]
    assert logged[3].client_time - logged[0].client_time > timedelta(hours=1)
    assert {(event.client_time.year, event.server_time.year) for event in logged} == {(2001, now().year)}
