"""Plots and the files of a report."""

import csv
import io
from concurrent.futures import ThreadPoolExecutor
from datetime import date

from lxml import etree

from treegloss.evaluation.reports import figures, online, plots, report
from treegloss.evaluation.reports.curves import Analysis, Point
from treegloss.evaluation.reports.inference import Estimate
from treegloss.evaluation.reports.report import Report, Share, Table
from treegloss.evaluation.simulation.marks import Marks


def texts(svg):
    return {text.text for text in etree.fromstring(svg).iter("{*}text")}


def test_names_stay_text_and_no_style_is_left():
    names = ["$\\frac{$", "_<b>&", "注釈者"]
    svg = plots.lines([plots.Series(name, [1, 2], [3, None]) for name in names], "$x$", "a\x00b")
    assert {*names, "$x$", "a b"} <= texts(svg)
    assert "style" not in svg


def test_a_panel_reaches_the_scale_of_the_others():
    assert "1000" in texts(
        plots.lines([plots.Series("a", [1, 2], [3, 4])], "", "", mark=1, reach=[(1000, 4)])
    )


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


def test_a_report_names_failed_fits_in_their_table_and_draws_them_by_their_dashes():
    def run(*rights):
        return [
            Point({"seconds": 10 * n}, Marks.from_rows([(right, 100, 0, 0)]))
            for n, right in enumerate(rights)
        ]

    analysis = Analysis({"rising": [run(40, 60, 66)], "flat": [run(40, 40, 40)]})
    drawn = figures.overview(analysis, {"all": "All"}, {"rising": (0, 0), "flat": (0, 1)})
    built = report.build(analysis, {"all": "All", "unknown": "New"}, (), (), 1, [("rising", "flat")], drawn)
    assert ["test set is small" in warning for warning in built.warnings] == [True]
    assert "flat,all,seconds,40.0,,,,,,,accuracy does not rise" in built.files()["fits.csv"].decode()
    paths = etree.fromstring(built.files()["all-by-seconds.svg"]).iter("{*}path")
    assert (
        len({path.get("stroke-dasharray") for path in paths if path.get("stroke") == plots.COLOURS[0]}) == 2
    )
    assert Report.model_validate_json(built.model_dump_json()) == built


def test_online_gains_have_wilcoxons_test_and_a_verdict_by_stretches():
    frozen = [50.0] * 100
    found, answer = online.gains(frozen, [50.0 + n % 4 for n in range(100)])
    assert (found["better"], found["same"], answer.effects[0].verdict) == (75, 25, "higher")
    found, answer = online.gains(frozen, [60.0] * 10 + frozen[10:])
    assert found["wilcoxon_p"] < 0.01 and answer.effects[0].verdict == "unclear"
    assert online.gains([1], [1]).figures["wilcoxon_p"] is None
