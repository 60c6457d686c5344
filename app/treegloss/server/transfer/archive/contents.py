"""Reading an archive, which may be damaged or come from anywhere."""

import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from pydantic import TypeAdapter, ValidationError
from sqlalchemy import Table

from treegloss.errors import UserError
from treegloss.glosses.dictionary import LexicalEntry
from treegloss.server.corpus.lifecycle import plans
from treegloss.server.platform import Json, features, names
from treegloss.server.platform.permissions import ROLES
from treegloss.server.projects import projects
from treegloss.server.projects.tasks import task_named
from treegloss.server.transfer.archive import layout
from treegloss.tiers.declaration import Tier
from treegloss.tiers.naming import joined
from treegloss.tiers.stored import tiers_in

MAX_LINE = 64 * 2**20
MAX_GROWTH, ALWAYS_ALLOWED = 200, 256 * 2**20
"""An archive may unpack to this many times its size, or to this many bytes."""
TIERS_SINCE = 4
"""The first version in which a project declares its tiers."""
_TIERS = TypeAdapter(list[Tier])


class Contents:
    def __init__(self, file: IO[bytes], name: str) -> None:
        self.name = name
        size = file.seek(0, os.SEEK_END)
        try:
            self._zip = ZipFile(file)
            self._zip.getinfo(layout.MANIFEST)
        except (BadZipFile, KeyError, ValueError, NotImplementedError, OSError) as error:
            raise UserError(f"{name} is not the archive of a project, or only a part of one.") from error
        if sum(member.file_size for member in self._zip.infolist()) > max(ALWAYS_ALLOWED, MAX_GROWTH * size):
            raise UserError(
                f"{name} would unpack to over {MAX_GROWTH} times its size, which no project does."
            )
        with self.open(layout.MANIFEST) as member:
            self.manifest = layout.Manifest.model_validate_json(member.read(MAX_LINE))
        known = {table.name for table in layout.tables()}
        if self.manifest.version > layout.VERSION or self.manifest.rows.keys() - known:
            raise UserError(f"{name} needs a newer release of Treegloss. It is from {self.manifest.release}.")
        self._tasks: dict[int, str] = {}
        self._unlike: dict[int, str] = {}
        """The tasks of those items that stand in a part with another task than the project's."""
        self.tiers: dict[Tier, None] = {}
        """Those in the analyses that have been read, if the archive is from before tiers were declared."""

    def damaged(self, place: str, cause: object) -> UserError:
        if isinstance(cause, ValidationError):
            fault = cause.errors()[0]
            cause = ": ".join(filter(None, (".".join(map(str, fault["loc"])), fault["msg"])))
        return UserError(f"{self.name} is damaged, in {place}: {str(cause).rstrip('.')}.")

    @contextmanager
    def open(self, path: str) -> Iterator[IO[bytes]]:
        try:
            member = self._zip.open(path)
        except KeyError as error:
            raise self.damaged(path, "The file is missing") from error
        except (BadZipFile, RuntimeError, ValueError, OSError) as error:
            raise self.damaged(path, error) from error
        try:
            with member:
                yield member
        except (BadZipFile, zlib.error, EOFError, ValidationError) as error:
            raise self.damaged(path, error) from error

    def accounts(self) -> list[layout.Account]:
        ids: set[int] = set()
        keys: set[str] = set()

        def checked(line: bytes) -> layout.Account:
            account = layout.Account.model_validate_json(line)
            account.name = names.checked(account.name)
            if account.id in ids or names.key(account.name) in keys:
                raise UserError("This person is listed twice.")
            ids.add(account.id)
            keys.add(names.key(account.name))
            return account

        return list(self._lines(layout.ACCOUNTS, checked))

    def roles(self) -> dict[int, str]:
        """The roles of the project's members, by their accounts."""
        members = self.rows(next(table for table in layout.tables() if table.name == "members"))
        return {row["user_id"]: row["role"] for row in members if row["project_id"] == self.manifest.project}

    def rows(self, table: Table) -> Iterator[Json]:
        """A table's rows, each checked. The projects must be read first."""
        expected, count = self.manifest.rows.get(table.name, 0), 0
        read, check = layout.row_type(table).validate_json, getattr(self, f"_check_{table.name}", None)

        def checked(line: bytes) -> Json:
            row = read(line)
            if check:
                check(row)
            return row

        for row in self._lines(layout.path(table), checked) if expected else ():
            count += 1
            yield row
        if count != expected:
            raise self.damaged(layout.path(table), f"It has {count:,} rows, and should have {expected:,}")

    def _lines(self, path: str, read: Callable[[bytes], Any]) -> Iterator[Any]:
        with self.open(path) as member:
            for number, line in enumerate(iter(lambda: member.readline(MAX_LINE), b""), 1):
                try:
                    value = read(line)
                except (ValidationError, UserError, TypeError, KeyError) as error:
                    raise self.damaged(f"{path}, line {number:,}", error) from error
                yield value

    def _check_projects(self, row: Json) -> None:
        is_root = row["id"] == self.manifest.project
        if row.get("parent_id") != (None if is_root else self.manifest.project):
            raise UserError("This project does not belong to the archive.")
        self._tasks[row["id"]] = row["task"]
        plans.Plan.model_validate(row.get("plan") or {})
        if row.get("tiers"):
            given = _TIERS.validate_python([*map(Tier.from_json, row["tiers"]["declared"])])
            row["tiers"] = {"declared": [tier.checked()._asdict() for tier in joined((), given)]}
        row["settings"] = projects.defaults(row["task"]) | row["settings"]
        for name, setting in projects.choices(row["task"]).items():
            if is_root and row["settings"][name] not in setting.choices:
                raise UserError(f"There is no {name} “{row['settings'][name]}”.")
        projects.parse_settings(row["task"], row["settings"])

    def _check_members(self, row: Json) -> None:
        if row["role"] not in ROLES:
            raise UserError(f"There is no role “{row['role']}”.")

    def _check_entries(self, row: Json) -> None:
        imported = row.get("imported") and row["imported"]["file"]
        for value in filter(None, (row["value"], row.get("written"), imported and row["imported"]["entry"])):
            LexicalEntry.from_json(value)

    def _check_entry_edits(self, row: Json) -> None:
        for value in filter(None, (row.get("before"), row.get("after"))):
            LexicalEntry.from_json(value)

    def _check_models(self, row: Json) -> None:
        row.pop("scope", None)

    def _check_jobs(self, row: Json) -> None:
        if row["kind"] not in features.KINDS or row["kind"] in layout.OWN_JOBS:
            raise UserError(f"An archive cannot have a job of the kind “{row['kind']}”.")

    def _check_items(self, row: Json) -> None:
        task = self._tasks[row["project_id"]]
        if task != self._tasks[self.manifest.project]:
            self._unlike[row["id"]] = task
        self._check_analysis(row["id"], row["source"])

    def _check_analysis(self, item_id: int, analysis: Json) -> None:
        task_named(self._unlike.get(item_id) or self._tasks[self.manifest.project]).value(analysis)
        if self.manifest.version < TIERS_SINCE and item_id not in self._unlike:
            self.tiers.update(dict.fromkeys(tiers_in([analysis])))

    def _check_release_analyses(self, row: Json) -> None:
        task_named(self._tasks[row["project_id"]]).value(row["analysis"])

    def _check_revisions(self, row: Json) -> None:
        self._check_analysis(row["item_id"], row["analysis"])
