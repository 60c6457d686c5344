import lxml.html
import pytest

from treegloss.formats.io import markdown
from treegloss.server.projects import guidelines


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script> <img src=x onerror=alert(1)> <style>p {}</style>",
        "[a](javascript:alert(1)) [b](JaVa&#x53;cript:alert(1)) <vbscript:x> [c](<java\tscript:x>)",
        "[a]\n\n[a]: data:text/html;base64,AAAA",
        '[a](https://example.org "\\" onclick=\\"x") ![b](https://example.org/b.png)',
        '# " onclick="x\n\n``` "><script>\n</code>\n```',
        "| a |\n|:-:|\n| b |",
    ],
)
def test_markdown_gives_no_script_style_or_foreign_picture(text):
    for element in lxml.html.fromstring(f"<div>{markdown.render(text).html}</div>").iter():
        assert element.tag not in ("script", "style", "img")
        assert set(element.attrib) <= {"href", "title", "target", "rel", "id", "class", "dir"}
        address = element.get("href", "")
        assert ":" not in address or address.startswith(("https:", "java%09"))


def test_links_lead_to_headings_of_any_script():
    html, headings = markdown.render("# Noun *phrases*\n## Падеж\n## Падеж\n[a](#noun-phrases) [b](#падеж-1)")
    page = lxml.html.fromstring(html)
    assert [heading.title for heading in headings] == ["Noun phrases", "Падеж", "Падеж"]
    assert [page.get_element_by_id(link[1:]).sourceline for link in page.xpath("//@href")] == [1, 3]


def test_a_save_from_an_old_version_is_refused_with_what_changed(make_project, editor):
    project = make_project()
    meg, admin, ann = (editor(name, project) for name in ("meg", "admin", "ann"))
    assert ann.get("/guidelines")["version"] == 0
    meg.call("PUT", "/guidelines", {"base": 0, "text": "# Rules\r\n\r\nBe flat."})
    for _ in "twice":
        saved = admin.call("PUT", "/guidelines", {"base": 1, "text": "# Rules\n\nBe deep."})
    assert (saved["version"], saved["user"]) == (2, "admin")
    refusal = meg.call("PUT", "/guidelines", {"base": 1, "text": "Mine"}, 409)
    assert refusal["detail"] == {"version": 2, "changes": "− Be flat.\n+ Be deep."}
    meg.call("PUT", "/guidelines", {"base": 2, "text": "x" * (guidelines.MAX_CHARACTERS + 1)}, 422)
    assert (
        "Be deep" in ann.get("/guidelines")["html"] and "Be flat" in ann.get("/guidelines?version=1")["text"]
    )
    assert [one["user"] for one in ann.get("/guidelines/versions")["versions"]] == ["admin", "meg"]
    assert "earlier version" in ann.client.get(f"/projects/{project}/guidelines?version=1").text
    assert editor("meg", make_project()).get("/guidelines")["text"] == ""
