"""The inbox, and its count for the top bar."""

from collections.abc import Iterable

from flask import render_template, request
from flask.typing import ResponseReturnValue
from sqlalchemy.exc import SQLAlchemyError

from treegloss.server.corpus.tables import Item
from treegloss.server.discussion import comments, inbox
from treegloss.server.discussion.tables import Comment
from treegloss.server.platform import Access, Database
from treegloss.server.platform.tables import User
from treegloss.server.platform.web import SIGNED_IN, Pages, forms, go_to

pages = Pages("discussion")


@pages.template_global
def unread_notices(db: Database, user: User) -> int:
    """The count for the top bar, which the page that reports a failure of the database has too."""
    try:
        return inbox.unread(db, user)
    except SQLAlchemyError:
        return 0


@pages.template_global
def latest_comments(access: Access, sentences: Iterable[Item]) -> dict[int, Comment]:
    return comments.latest(access, sentences)


@pages.form("/inbox", SIGNED_IN)
def show_inbox(db: Database, user: User) -> ResponseReturnValue:
    page = forms.page_number()
    if request.method == "POST":
        one = forms.number_in(request.form, "read") or forms.number_in(request.form, "unread")
        inbox.mark(db, user, [one] if one else None, "unread" not in request.form)
        return go_to("discussion.show_inbox", page=page if page > 1 else None)
    notices, total = inbox.page(db, user, page)
    pages = forms.page_count(total, inbox.PAGE)
    return render_template(
        "discussion/inbox.html", notices=notices, kinds=inbox.KINDS, page=page, pages=pages
    )


@pages.get("/inbox/<int:notice_id>", SIGNED_IN)
def follow(db: Database, user: User, notice_id: int) -> ResponseReturnValue:
    """Lead from a notice to the editor, if it is about work, and otherwise to its thread."""
    notice = inbox.open_notice(db, user, notice_id)
    place = {"project_id": notice.project.id, "item_id": notice.item and notice.item.id}
    if notice.kind == "returned" or not notice.comment:
        return go_to("workspace.annotate", **place)
    return go_to("workspace.item_history", **place, _anchor=f"comment-{notice.comment}")
