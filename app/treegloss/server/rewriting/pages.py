"""The page on which a manager writes a rewrite rule, or runs a saved one."""

from flask import render_template, request
from flask.typing import ResponseReturnValue

from treegloss.errors import UserError
from treegloss.server.platform import Access, Cache, Permission
from treegloss.server.platform.web import Pages, forms, go_to
from treegloss.server.rewriting import rewrites, saved
from treegloss.server.rewriting.rewrites import Rewriting

pages = Pages("rewriting", task="trees")

EXAMPLES = {
    "Give a word another tag": "ADP=tag < like\n\nrelabel tag SCONJ",
    "Give a phrase a function": "VP < (VERB $. NP=np)\n\nrelabel np NP-obj",
    "Attach a phrase lower": "VP < (NP=np $. PP=pp)\n\nmove pp >-1 np",
    "Group two sisters": "NP < DET < (ADJ=adj $. NOUN=noun)\n\ncreateSubtree Nom adj noun",
    "Remove a node over one word": "NP=np <: PRON\n\nexcise np np",
    "Add an empty subject": "S=s !< :subj\n\ninsert (NP-subj *pro*) >1 s",
    "Correct a lemma": "{word=better pos=ADJ}=word\n\nrelabel word {lemma=good}",
}


@pages.get("/changes/rewrite", Permission.MANAGE)
def index(access: Access) -> str:
    shown = forms.filled(Rewriting, rules=request.args.get("rules", ""), drop_words=False)
    if rule_id := forms.number_in(request.args, "saved"):
        shown = Rewriting.model_validate(saved.get(access, rule_id).model_dump())
    elif key := request.args.get("previewed"):
        shown = rewrites.previewed(access, key)
    return render_template("rewriting/index.html", shown=shown, saved=saved.listed(access), examples=EXAMPLES)


@pages.post("/changes/rewrite", Permission.MANAGE)
def preview(access: Access, cache: Cache) -> ResponseReturnValue:
    asked = forms.filled(Rewriting, rules=request.form.get("rules", ""))
    if "save" not in request.form:
        return go_to("changes.preview", preview_id=rewrites.preview(access, cache, asked).id)
    if not asked.name.strip():
        raise UserError("Give the rule a name, to save it under.")
    old = saved.named(access, asked.name)
    if old and old.rules != rewrites.tidied(asked.rules):
        forms.confirm(f"Replace the saved rule “{old.name}”?")
    rule = saved.save(access, asked.name, asked.rules, old.id if old else None)
    return go_to("rewriting.index", f"Saved “{rule.name}”. No tree has changed.", saved=rule.id)


@pages.post("/changes/rewrite/<int:rule_id>", Permission.MANAGE)
def run_saved(access: Access, cache: Cache, rule_id: int) -> ResponseReturnValue:
    asked = Rewriting.model_validate(saved.get(access, rule_id).model_dump())
    return go_to("changes.preview", preview_id=rewrites.preview(access, cache, asked).id)


@pages.post("/changes/rewrite/<int:rule_id>/remove", Permission.MANAGE)
def remove_saved(access: Access, rule_id: int) -> ResponseReturnValue:
    return go_to("rewriting.index", f"Removed the rule “{saved.remove(access, rule_id).name}”.")
