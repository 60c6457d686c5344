"""For whatever watches over the server."""

from apiflask import APIBlueprint
from sqlalchemy import select

from treegloss.store.tables import Json, User
from treegloss.web import guard

bp = APIBlueprint("health", __name__)


@bp.get("/healthz")
@guard.public
def check() -> Json:
    """Answers 200 when the server is ready and its database can be read."""
    with guard.site().db.read() as session:
        session.execute(select(User.id).limit(1))
    return {"status": "ok"}
