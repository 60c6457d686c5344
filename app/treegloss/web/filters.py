"""Jinja filters."""

from datetime import datetime

from flask import Flask
from markupsafe import Markup


def number(value: int) -> str:
    return f"{value:,}"


def counted(value: int, noun: str) -> str:
    return f"{value:,} {noun}{'' if value == 1 else 's'}"


def moment(time: datetime | str) -> Markup:
    """In UTC, until a script puts it in the reader's time zone."""
    time = datetime.fromisoformat(time) if isinstance(time, str) else time
    return Markup('<time datetime="{}">{}</time>').format(time.isoformat(), f"{time:%Y-%m-%d %H:%M} UTC")


def install(app: Flask) -> None:
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(number=number, counted=counted, moment=moment)
