"""Jinja filters."""

from datetime import datetime

from flask import Flask
from markupsafe import Markup

from treegloss.evaluation.reports import plots
from treegloss.formats.io.latex import direction
from treegloss.formats.printed.interlinear import small_capitals
from treegloss.wording import amounts, counted


def number(value: int) -> str:
    return f"{value:,}"


def moment(time: datetime | str, exact: bool = False) -> Markup:
    """A time in UTC, which a script puts in the reader's zone: as a day, unless today or ``exact``."""
    time = datetime.fromisoformat(time) if isinstance(time, str) else time
    element = Markup('<time datetime="{}"{}>{}</time>')
    return element.format(time.isoformat(), " data-exact" * exact, f"{time:%Y-%m-%d %H:%M} UTC")


def gloss(text: str) -> Markup:
    """A gloss with its grammatical labels in small capitals."""
    label = Markup('<span class="label">{}</span>')
    return Markup().join(
        label.format(piece) if is_label else piece for piece, is_label in small_capitals(text)
    )


def plot(svg: str) -> Markup:
    return Markup(plots.inert(svg))


def install(app: Flask) -> None:
    app.jinja_env.trim_blocks = app.jinja_env.lstrip_blocks = True
    app.jinja_env.filters.update(
        number=number,
        counted=counted,
        amounts=amounts,
        moment=moment,
        gloss=gloss,
        plot=plot,
        direction=direction,
    )
