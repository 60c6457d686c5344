"""Plots and the files of a report."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor
from datetime import date

from lxml import etree

from treegloss.evaluation.reports import plots, report
from treegloss.evaluation.reports.curves import Analysis, Estimate, Point
from treegloss.evaluation.reports.report import Report, Share, Table
from treegloss.evaluation.simulation.marks import Marks


def texts(svg):
    return {text.text for text in etree.fromstring(svg).iter("{*}text")}


def test_names_stay_text_and_no_style_is_left():
    names = ["$\\frac{$", "_<b>&", "注釈者"]
    svg = plots.lines([plots.Series(name, [1, 2], [3, None]) for name in names], "$x$", "a\x00b")
    assert {*names, "$x$", "a b"} <= texts(svg)
    assert "style" not in svg


def test_threads_draw_the_same():
    def draw(_):
        return plots.bars([date(2026, 1, 1), date(2026, 1, 2)], [1, 2], "$a$")

    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(draw, range(2))
    assert first == second
    assert {"$a$", "1 Jan"} <= texts(first)


def test_a_table_has_one_number_a_field_and_no_formula():
    table = Table("t", "T", ["", "x", "y"], [["=a", Estimate(1.5, 1, 2), Share(90.0, 4)], ["b", None, "–"]])
    assert list(csv.reader(io.StringIO(table.to_csv().decode("utf-8-sig")))) == [
        ["", "x", "x low", "x high", "y", "y count"],
        ["'=a", "1.5", "1", "2", "90.0", "4"],
        ["b", "", "", "", "–", ""],
    ]


def test_a_report_warns_of_failed_fits_and_a_small_test_set():
    def run(*rights):
        return [
            Point({"seconds": 10 * n}, Marks.from_rows([(right, 100, 0, 0)]))
            for n, right in enumerate(rights)
        ]

    analysis = Analysis({"rising": [run(40, 60, 66)], "flat": [run(40, 40, 40)]})
    built = report.build(analysis, {"all": "All", "unknown": "New"}, test_size=1, pairs=[("rising", "flat")])
    small, rough, failed = built.warnings
    assert ("test set is small" in small, "rough" in rough) == (True, True)
    assert "All: the fit failed for flat by seconds (accuracy does not rise" in failed
    assert built.tables[0].rows == [["rising/flat", None]]
    assert "flat (no fit)" in texts(built.files()["all-by-seconds.svg"])
    assert Report.model_validate_json(built.model_dump_json()) == built


def test_curves_without_a_fit_are_told_apart_by_their_dashes_and_not_listed():
    run = [Point({"seconds": 10 * n}, Marks.from_rows([(40 - n, 100, 0, 0)])) for n in range(3)]
    built = report.build(
        Analysis({"A": [run], "B": [run]}), {"all": "All"}, styles={"A": (0, 0), "B": (0, 1)}
    )
    assert "the fit failed for every curve" in built.warnings[0]
    paths = etree.fromstring(built.figures[0].svg).iter("{*}path")
    assert (
        len({path.get("stroke-dasharray") for path in paths if path.get("stroke") == plots.COLOURS[0]}) == 2
    )
