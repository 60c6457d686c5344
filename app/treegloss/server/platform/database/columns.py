"""Column types and expressions."""

import zlib
from datetime import UTC, datetime
from typing import Any

from pydantic_core import from_json, to_json
from sqlalchemy import BigInteger, DateTime, Dialect, Integer, LargeBinary, Text, TypeDecorator, type_coerce
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

# SQLite numbers rows by itself only in a column declared INTEGER, which has 64 bits there.
LongId = BigInteger().with_variant(Integer, "sqlite")


def now() -> datetime:
    return datetime.now(UTC)


class UTCTime(TypeDecorator[datetime]):
    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class AnyText(TypeDecorator[str]):
    """Text. PostgreSQL cannot store the character NUL, so there it becomes the replacement character."""

    impl = Text
    cache_ok = True

    def bind_processor(self, dialect: Dialect) -> Any:
        if dialect.name == "postgresql":
            return lambda text: text.replace("\0", "\ufffd") if isinstance(text, str) else text
        return None


class Packed(bytes):
    """A value for a ``PackedJSON`` column. Packing it beforehand shortens the transaction."""

    @classmethod
    def from_value(cls, value: Any) -> "Packed":
        return cls(zlib.compress(to_json(value), 1))


class PackedJSON(TypeDecorator[Any]):
    """JSON that no query looks into, compressed: analyses are mostly field names."""

    impl = LargeBinary
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> bytes | None:
        return value if value is None or isinstance(value, Packed) else Packed.from_value(value)

    def process_result_value(self, value: bytes | None, dialect: Dialect) -> Any:
        return None if value is None else from_json(zlib.decompress(value))


def as_packed(column: Any) -> Any:
    """A ``PackedJSON`` column's bytes, as they are stored."""
    return type_coerce(column, LargeBinary)


class unindexed(FunctionElement[int]):
    """An id in a condition for which SQLite must use no index, because it would pass over a better one.

    PostgreSQL gets the bare column: it chooses by statistics, which it does not have for an expression.
    """

    type, inherit_cache = Integer(), True


@compiles(unindexed)
def _bare(element: unindexed, compiler: SQLCompiler, **options: Any) -> str:
    return compiler.process(element.clauses, **options)


@compiles(unindexed, "sqlite")
def _hidden(element: unindexed, compiler: SQLCompiler, **options: Any) -> str:
    return f"({_bare(element, compiler, **options)} + 0)"
