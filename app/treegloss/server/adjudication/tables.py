"""The tables behind agreement. They are written as sentences are finished, so that no page compares any."""

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from treegloss.server.platform.tables import Base


class VersionPair(Base):
    """Two people's versions of a sentence that all have finished, compared."""

    __tablename__ = "version_pairs"

    first_revision_id: Mapped[int] = mapped_column(ForeignKey("revisions.id"), primary_key=True)
    second_revision_id: Mapped[int] = mapped_column(ForeignKey("revisions.id"), primary_key=True, index=True)
    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), index=True)
    document_id: Mapped[int] = mapped_column(ForeignKey("documents.id"))
    item_id: Mapped[int] = mapped_column(ForeignKey("items.id"), index=True)
    first_user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    second_user_id: Mapped[int | None] = mapped_column(ForeignKey("users.id"))
    corrections: Mapped[int]  # 0 if they are the same
    terms: Mapped[bytes]  # as ``evaluation.measures.agreement`` packs them


class AgreementTerm(Base):
    """What a number in a pair's ``terms`` stands for. A project's numbers run from 0 without a break."""

    __tablename__ = "agreement_terms"
    __table_args__ = (UniqueConstraint("project_id", "key"),)

    project_id: Mapped[int] = mapped_column(ForeignKey("projects.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    key: Mapped[str]  # the term as JSON
