"""The imported trees from which menus are filled. The model learns none that is still to be corrected."""

from sqlalchemy import select

from treegloss.server.corpus.tables import Document, Item, Revision
from treegloss.server.platform import Access, Json

READ = 200


def trees(access: Access, item_id: int) -> list[Json]:
    """The first of the other trees that all members may see."""
    query = (
        select(Revision.analysis, Item.source)
        .outerjoin_from(Item, Revision, Item.revision_id == Revision.id)
        .join(Document, Document.id == Item.document_id)
        .where(Item.project_id == access.project.id, Item.id != item_id, Item.wanted.is_(None))
        .where(Document.purpose.in_(("seed", "trees")), Document.is_visible, Document.deleted_at.is_(None))
        .order_by(Item.position)
        .limit(READ)
    )
    with access.read() as session:
        return [revised or source for revised, source in session.execute(query)]
