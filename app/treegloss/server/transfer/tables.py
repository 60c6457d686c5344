"""The table of uploads."""

from datetime import datetime

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from treegloss.server.platform import now
from treegloss.server.platform.tables import Base


class Upload(Base):
    """Files that wait while somebody looks at their preview."""

    __tablename__ = "uploads"
    __table_args__ = ({"sqlite_autoincrement": True, "info": {"archive": False}},)

    id: Mapped[int] = mapped_column(primary_key=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"))
    name: Mapped[str]
    blob_id: Mapped[str] = mapped_column(ForeignKey("blobs.id"))
    created_at: Mapped[datetime] = mapped_column(default=now)
