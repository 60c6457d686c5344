"""A project's larger data, by name."""

from typing import Any

from sqlalchemy.orm import Session

from treegloss.server.platform.tables import Resource


def get(session: Session, project_id: int, name: str) -> Any:
    row = session.get(Resource, (project_id, name))
    return row and row.data


def put(session: Session, project_id: int, name: str, data: Any) -> None:
    session.merge(Resource(project_id=project_id, name=name, data=data))
