"""The adjudication queue, and the pages on agreement."""

from flask import flash, render_template, request
from flask.typing import ResponseReturnValue

from treegloss.server.adjudication import agreement, review_queue
from treegloss.server.platform import Access, Permission, jobs
from treegloss.server.platform.jobs.runner import Runner
from treegloss.server.platform.web import Pages, forms, go_to
from treegloss.server.projects.tasks import task_named

pages = Pages("adjudication")


@pages.get("/review", Permission.ADJUDICATE)
def index(access: Access) -> str:
    wanted = forms.asked(review_queue.ReviewFilter, leniently=True)
    rows, total = review_queue.find(access, wanted, forms.page_number())
    return render_template(
        "adjudication/index.html",
        rows=rows,
        total=total,
        **forms.paging(total, review_queue.PAGE),
        **forms.filter_form(wanted),
        shown=review_queue.SHOWN,
        counts=review_queue.counts(access),
        job=next((job for job in jobs.recent(access, "identical", 1) if job.state in jobs.UNFINISHED), None),
        **agreement.choices(access),
    )


@pages.post("/review/identical", Permission.ADJUDICATE)
def accept_identical(access: Access, runner: Runner) -> ResponseReturnValue:
    job = review_queue.accept_identical(access, runner)
    if job.state not in jobs.UNFINISHED:
        flash(job.message, "ok" if job.state == "done" else "danger")
    return go_to("adjudication.index")


@pages.get("/review/identical/<int:job_id>", Permission.ADJUDICATE)
def identical_job(access: Access, job_id: int) -> str:
    return render_template("adjudication/job.html", job=jobs.get(access, "identical", job_id))


ROWS = 12
MAX_ROWS = 300
"""Of a table on the page, at first and on request. The downloads have all."""


@pages.get("/agreement", Permission.MONITOR)
def agreement_report(access: Access) -> str:
    task, wanted = task_named(access.project.task), forms.asked(agreement.PairFilter, leniently=True)
    limit = MAX_ROWS if request.args.get("all") else ROWS
    report = agreement.report(access, wanted, limit)
    tiers = {
        name: title
        for name, title in agreement.label_tiers(access).items()
        if any(r["tier"] == name for r in report["labels"])
    }
    tier = named if (named := request.args.get("tier", "")) in tiers else next(iter(tiers), "")
    return render_template(
        "adjudication/agreement.html",
        report=report,
        measures={name: measure for name, measure in task.measures.items() if name in report["overall"]},
        tier_measures=agreement.tier_measures(access, report["overall"]),
        tiers=tiers,
        tier=tier,
        labels=[row for row in report["labels"] if row["tier"] == tier],
        confusions=[row for row in report["confusions"] if row["tier"] == tier],
        limit=limit,
        **forms.filter_form(wanted),
        **agreement.choices(access),
    )


@pages.get("/agreement/sentences", Permission.MONITOR)
def disagreements(access: Access) -> str:
    wanted = forms.asked(agreement.PairFilter, leniently=True)
    declared = agreement.tier_measures(access, {request.args.get("tier", ""): 0})
    tiers = agreement.label_tiers(access) | {id: measure.title for id, measure in declared.items()}
    given = {name: request.args[name] for name in agreement.Labels._fields if name in request.args}
    labels = None
    if given.get("tier") in tiers:
        labels = agreement.Labels(
            given["tier"], given.get("label", ""), given.get("rival"), "unmatched" in given
        )
    rows, total = agreement.disagreements(access, wanted, labels, forms.page_number())
    return render_template(
        "adjudication/disagreements.html",
        rows=rows,
        total=total,
        labels=labels,
        tiers=tiers,
        **forms.filter_form(wanted),
        given=given,
        **forms.paging(total, agreement.PAGE),
    )
