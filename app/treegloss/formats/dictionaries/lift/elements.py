"""Changing the elements of a LIFT record, and making those of the fields that other formats bring."""

from collections.abc import Callable, Iterable, Sequence

from treegloss.formats.dictionaries import fields
from treegloss.formats.dictionaries.lift.reading import TITLES, forms_of, text_of
from treegloss.formats.io import markup
from treegloss.formats.io.markup import Element

_OWN_NAMES = {title: name for name, title in TITLES.items()}
_NOTE_TYPES = ("anthropology", "bibliography", "discourse", "encyclopedic", "grammar", "phonology")
_NOTES = {f"{kind} note": kind for kind in (*_NOTE_TYPES, "restrictions", "sociolinguistics", "source")}


def add(parent: Element, tag: str, /, **attributes: str) -> Element:
    child = parent.makeelement(tag, {name: markup.clean(text) for name, text in attributes.items()})
    if parent.tag in ("entry", "sense", "subsense", "header", "fields"):
        parent.text, child.tail = parent.text or "\n", "\n"
    parent.append(child)
    return child


def child(parent: Element, tag: str) -> Element:
    """The first child of this name, which is made if there is none."""
    found = next(parent.iterchildren(tag), None)
    return add(parent, tag) if found is None else found


def put(form: Element, text: str) -> None:
    element = child(form, "text")
    element.clear(keep_tail=True)
    element.text = markup.clean(text)


def add_form(parent: Element, language: str, text: str, tag: str = "form") -> None:
    """Give a parent a text. It may have only one form in a language, so an empty one is filled."""
    same = (form for form in parent.iterchildren(tag) if form.get("lang") == language and not text_of(form))
    form = next(same, None)
    put(add(parent, tag, lang=language) if form is None else form, text)


def remove(form: Element) -> None:
    """Remove a form, and the element that was only there to hold it."""
    parent = form.getparent()
    parent.remove(form)
    if parent.tag not in ("sense", "subsense") and parent.find("form") is None:
        parent.getparent().remove(parent)


def set_texts(
    forms: Sequence[Element], texts: Sequence[tuple[str, str]], append: Callable[[str, str], None]
) -> None:
    """Make some forms say these texts, and touch only those that differ."""
    for language in dict.fromkeys([*(code for code, _ in texts), *(form.get("lang", "") for form in forms)]):
        own = [form for form in forms if form.get("lang", "") == language]
        old = [" ".join(text_of(form).split()) for form in own]
        for at, text in fields.edits(old, [" ".join(t.split()) for code, t in texts if code == language]):
            if at is None:
                append(language, text)
            elif text:
                put(own[at], text)
            else:
                remove(own[at])


def add_further(parent: Element, further: Iterable[tuple[str, str]], vernacular: str, language: str) -> None:
    """Give an entry or a sense further fields: in LIFT's own elements, or else as named fields."""
    is_entry = parent.tag == "entry"
    named: dict[str, list[str]] = {}
    example = etymology = None
    for name, text in further:
        if name == fields.CITATION and is_entry and parent.find("citation") is None:
            add_form(add(parent, "citation"), vernacular, text)
        elif name == fields.PRONUNCIATION and is_entry:
            add_form(add(parent, "pronunciation"), vernacular, text)
        elif name == fields.ETYMOLOGY and is_entry:
            add_form(etymology := add(parent, "etymology", type="proto", source=""), language, text)
        elif name == "etymology gloss" and etymology is not None and etymology.find("gloss") is None:
            add_form(etymology, language, text, "gloss")
        elif name == fields.DOMAIN and not is_entry:
            add(parent, "trait", name=_OWN_NAMES[name], value=text)
        elif name == fields.REFERENCE and not is_entry:
            example = add(parent, "example", source=text)
        elif name == fields.EXAMPLE and not is_entry:
            if example is None or len(example):
                example = add(parent, "example")
            add_form(example, vernacular, text)
        elif name == fields.TRANSLATION and example is not None and example.find("translation") is None:
            add_form(add(example, "translation"), language, text)
        else:
            named.setdefault(name, []).append(text)
    for name, texts in named.items():
        tag, kind = ("note", _NOTES[name]) if name in _NOTES else ("field", _OWN_NAMES.get(name, name))
        if name == fields.NOTE and not is_entry:
            tag, kind = "note", ""
        # LIFT allows one note and one field of each type.
        holder = next((other for other in parent.iterchildren(tag) if other.get("type", "") == kind), None)
        if holder is None:
            holder = add(parent, tag, type=kind) if kind else add(parent, tag)
        if same := [form for form in forms_of([holder]) if form.get("lang") == language]:
            put(same[0], fields.JOINT.join([text_of(same[0]), *texts]))
        else:
            add_form(holder, language, fields.JOINT.join(texts))
