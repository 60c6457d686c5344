"""Line and bar charts as SVG that a page can hold under a strict content security policy."""

import re
import threading
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import date
from io import BytesIO
from textwrap import fill
from typing import Any, Literal, NamedTuple

COLOURS = ("#2f7fd6", "#d9730d", "#169c7c", "#c2569c", "#8a6fdf", "#a08a12", "#e0524a", "#2a9db5")
DASHES = ("solid", (0, (5, 2)), (0, (1, 1.5)), (0, (6, 2, 1, 2)))
INK = "#737b88"
"""The colour of text and axes, legible on white and black. In a page, the style sheet's replaces it."""
SIZE = (6.4, 3.6)

_SETTINGS: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "treegloss",
    "text.parse_math": False,
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "date.converter": "concise",
    "grid.alpha": 0.2,
    "legend.frameon": False,
    "legend.fontsize": 9,
} | dict.fromkeys(
    ("text.color", "axes.edgecolor", "axes.labelcolor", "xtick.color", "ytick.color", "grid.color"), INK
)
_LOCK = threading.Lock()  # matplotlib's settings and font cache are global
_UNPRINTABLE = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_SHAPES = {
    f"{{http://www.w3.org/2000/svg}}{tag}"
    for tag in ("svg", "g", "defs", "clipPath", "path", "rect", "use", "text", "tspan")
}
_LABEL, _LEGEND = 36, 16  # characters and entries


class Series(NamedTuple):
    label: str
    """Its name in the legend; empty for one that is left out."""
    x: Sequence[Any]
    y: Sequence[float | None]
    style: Literal["line", "points", "both"] = "line"
    colour: int | None = None
    dashes: int = 0


class Interval(NamedTuple):
    label: str
    value: float
    low: float
    high: float
    dots: Sequence[float]


def intervals(rows: Sequence[Interval], x_label: str) -> str:
    """A row for each estimate, with its interval over the dots that it comes from, beside a line at 0."""
    with _axes((SIZE[0], 0.9 + 0.55 * len(rows))) as axes:
        for place, row in enumerate(rows):
            axes.plot(
                row.dots, [place + 0.22] * len(row.dots), "o", color=INK, markersize=4, alpha=0.6, mew=0
            )
            axes.plot([row.low, row.high], [place, place], color=COLOURS[0], linewidth=2.5)
            axes.plot([row.value], [place], "D", color=COLOURS[0], markersize=7)
        axes.axvline(0, color=INK, linestyle=DASHES[1], linewidth=1)
        axes.set_yticks(range(len(rows)), [fill(_text(row.label), 24) for row in rows])
        axes.set_ylim(len(rows) - 0.4, -0.5)
        return _finished(axes, x_label, "")


def lines(
    series: Sequence[Series],
    x_label: str,
    y_label: str,
    mark: float | None = None,
    size: tuple[float, float] = SIZE,
    from_zero: bool = False,
    floor: float | None = None,
    reach: Sequence[tuple[float, float]] = (),
) -> str:
    """A line chart. ``mark`` is the place of a dashed vertical line, and ``floor`` the lowest value shown.

    The axes also ``reach`` these points, so that several charts can have one scale.
    """
    with _axes(size) as axes:
        legend = []
        for number, one in enumerate(series):
            colour = number if one.colour is None else one.colour
            (line,) = axes.plot(
                one.x,
                [float("nan") if y is None else y for y in one.y],
                color=COLOURS[colour % len(COLOURS)],
                linestyle="none" if one.style == "points" else DASHES[one.dashes % len(DASHES)],
                linewidth=1.7,
                marker="" if one.style == "line" else "o",
                markersize=4 if len(one.x) < 40 else 2.5,
                markeredgewidth=0,
                alpha=0.6 if one.style == "points" else 1,
            )
            legend.append((line, one.label))
        _whole_ticks(axes.xaxis, (x for one in series for x in one.x))
        _whole_ticks(axes.yaxis, (y for one in series for y in one.y))
        if mark is not None:
            axes.axvline(mark, color=INK, linestyle=DASHES[1], linewidth=1)
        axes.update_datalim(reach)
        axes.autoscale_view()
        if from_zero or floor is not None:
            axes.set_ylim(bottom=floor or 0)
        _legend(axes, legend)
        return _finished(axes, x_label, y_label)


def bars(
    categories: Sequence[Any],
    values: Sequence[float],
    y_label: str,
    x_label: str = "",
    size: tuple[float, float] = SIZE,
    width: float = 0.8,
) -> str:
    """A bar chart. Categories are texts, dates or numbers."""
    with _axes(size) as axes:
        named = any(isinstance(category, str) for category in categories)
        places = range(len(categories)) if named else categories
        if categories:
            axes.bar(places, values, width, color=COLOURS[0])
        _whole_ticks(axes.xaxis, categories)
        _whole_ticks(axes.yaxis, values)
        if named:
            step, slant = 1 + len(categories) // 30, {"rotation": 35, "ha": "right"}
            names = [_label(str(category)) for category in categories[::step]]
            axes.set_xticks(places[::step], names, **(slant if sum(map(len, names)) > 50 else {}))
        return _finished(axes, x_label, y_label)


def inert(svg: str) -> str:
    """Only the shapes and the text of a stored plot, which may have come in an archive from anywhere."""
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        root = etree.fromstring(svg.encode(), parser)
    except etree.XMLSyntaxError:
        return ""
    if any(element.tag not in _SHAPES for element in root.iter()):
        return ""
    for element in root.iter():
        for name, value in element.items():
            if name.lower().startswith(("on", "style")) or (
                name.lower().endswith("href") and value[:1] != "#"
            ):
                del element.attrib[name]
    return etree.tostring(root, encoding="unicode")


@contextmanager
def _axes(size: tuple[float, float]) -> Iterator[Any]:
    with _LOCK:
        from matplotlib import rc_context
        from matplotlib.figure import Figure

        # The browser draws the text, in its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        with rc_context(_SETTINGS):
            yield Figure(size, layout="constrained").subplots()


def _whole_ticks(axis: Any, values: Iterable[Any]) -> None:
    """Put ticks only at whole numbers or days, where all values are such."""
    from matplotlib.dates import DayLocator, num2date
    from matplotlib.ticker import MaxNLocator

    known = [value for value in values if value is not None]
    if known and all(type(value) is date for value in known) and (max(known) - min(known)).days < 7:
        axis.set_major_locator(DayLocator())
        axis.set_major_formatter(lambda day, _: f"{num2date(day).day} {num2date(day):%b}")
    elif all(isinstance(value, int) for value in known):
        axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))


def _text(text: str) -> str:
    return _UNPRINTABLE.sub(" ", text)


def _label(text: str) -> str:
    return _text(text if len(text) <= _LABEL else text[: _LABEL - 1] + "…")


def _legend(axes: Any, legend: list[tuple[Any, str]]) -> None:
    if entries := [(handle, _label(label)) for handle, label in legend if label][:_LEGEND]:
        handles, labels = zip(*entries, strict=True)
        if len(entries) > 6:
            key = axes.figure.legend(handles, ["x"] * len(labels), loc="outside right upper")
        else:
            columns = max(1, int(11 * axes.figure.get_figwidth()) // (max(map(len, labels)) + 3))
            key = axes.figure.legend(handles, ["x"] * len(labels), loc="outside lower center", ncols=columns)
        for text, label in zip(key.get_texts(), labels, strict=True):
            text.set_text(label)  # given to the legend itself, one that starts with "_" would be dropped


def _finished(axes: Any, x_label: str, y_label: str) -> str:
    axes.set(xlabel=_text(x_label), ylabel=_text(y_label))
    axes.grid(axis="y")
    file = BytesIO()
    blank = dict.fromkeys(("Date", "Creator", "Format", "Type"))
    axes.figure.savefig(file, format="svg", transparent=True, metadata=blank)
    return _without_styles(file.getvalue(), _text(" by ".join(filter(None, (y_label, x_label)))))


def _without_styles(svg: bytes, description: str) -> str:
    """The SVG with each style property as an attribute of its own, since the policy forbids styles."""
    from lxml import etree

    root = etree.fromstring(svg, etree.XMLParser(remove_blank_text=True, remove_comments=True))
    etree.strip_elements(root, "{*}style", "{*}metadata")
    for element in root.iter():
        for declaration in filter(str.strip, element.attrib.pop("style", "").split(";")):
            name, value = map(str.strip, declaration.split(":", 1))
            if name == "font":
                name, value = "font-size", next(part for part in value.split() if part.endswith("px"))
            if name != "font-family":
                element.set(name, "currentColor" if value == INK else value)
        if etree.QName(element).localname == "g":
            element.attrib.pop("id", None)
    root.attrib.update({"class": "plot", "role": "img", "aria-label": description, "color": INK})
    root.attrib.update({"font-family": "system-ui, sans-serif", "stroke-linejoin": "round"})
    return etree.tostring(root, encoding="unicode")
