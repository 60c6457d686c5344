"""The named styles of a Word document, and the empty document that has them. Lengths are in points."""

import io
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

FONT, SPARE_FONT = "Charis SIL", "Times New Roman"
SIZE = 11
LEADING = 1.36
"""Lines have exact heights, so that words in different fonts stand level."""
NUMBER_WIDTH = 40


class Style(NamedTuple):
    name: str
    size: float = 0
    is_bold: bool = False
    is_italic: bool = False
    font: Mapping[str, bool] = {}
    """Further attributes of python-docx's ``Font``."""
    layout: Mapping[str, Any] = {}
    """Those of its ``ParagraphFormat``."""

    @property
    def id(self) -> str:
        return self.name.replace(" ", "")


_UNCHECKED = {"no_proof": True}
_KEPT = {"keep_with_next": True}
_INDENTED = {"left_indent": NUMBER_WIDTH}
PARAGRAPHS = {
    "title": Style("Title", 22, True, layout={"space_after": 24, "alignment": 1}),
    "heading": Style("Heading 1", 15, True, layout={"space_before": 20, "space_after": 8, **_KEPT}),
    "letter": Style(
        "Heading 2", 14, True, layout={"space_before": 12, "space_after": 4, "alignment": 1, **_KEPT}
    ),
    "field": Style("Text Field", layout={"space_after": 4, **_KEPT}),
    "text": Style("Text Line", layout={"first_line_indent": -NUMBER_WIDTH, "space_after": 3, **_INDENTED}),
    "translation": Style("Translation", layout=_INDENTED),
    "tier": Style("Tier Line", layout=_INDENTED),
    "entry": Style("Entry", 10, layout={"left_indent": 10, "first_line_indent": -10, "space_after": 2}),
    "number": Style("Example Number"),
    "form": Style("Interlinear Form", font=_UNCHECKED),
    "gloss": Style("Interlinear Gloss", font=_UNCHECKED),
    "plain": Style("Interlinear Tier", font=_UNCHECKED),
    "tree": Style("Tree", font=_UNCHECKED, layout=_KEPT),
    "space": Style("Example Space", 1, layout={"space_after": 10}),
}
"""By the style of a paragraph or of a row."""
CHARACTERS = {
    "form": Style("Form", is_italic=True, font=_UNCHECKED),
    "upright": Style("Upright Form", font=_UNCHECKED),
    "label": Style("Grammatical Label", font={"small_caps": True, **_UNCHECKED}),
    "name": Style("Field Name", 9.5),
    "headword": Style("Headword", is_bold=True, font=_UNCHECKED),
    "homograph": Style("Homograph Number", font={"subscript": True}),
    "category": Style("Part of Speech", 9, is_italic=True),
    "sense": Style("Sense Number", is_bold=True),
    "node": Style("Tree Label"),
    "function": Style("Tree Function", is_italic=True),
    "index": Style("Tree Index", font={"subscript": True}),
}
"""By the style of a span."""


class Page(NamedTuple):
    width: float
    height: float
    margin: float

    @property
    def line(self) -> float:
        return self.width - 2 * self.margin


PORTRAIT, LANDSCAPE = Page(595.3, 841.9, 71), Page(841.9, 595.3, 57)


def empty_document(title: str, page: Page) -> bytes:
    """A document with these styles and no others, and with page numbers."""
    from docx import Document  # It is slow to import.
    from docx.enum.section import WD_ORIENT
    from docx.enum.style import WD_STYLE_TYPE
    from docx.oxml import parse_xml
    from docx.oxml.ns import nsdecls, qn
    from docx.shared import Pt

    document = Document()
    styles, normal = document.styles, document.styles["Normal"]
    for old in [one for one in styles if not one.element.default and one.name != "Footer"]:
        old.delete()
    for link in styles.element.xpath("//w:link"):
        link.getparent().remove(link)
    normal.font.name, normal.font.size = FONT, Pt(SIZE)
    normal.element.rPr.rFonts.set(qn("w:cs"), SPARE_FONT)
    normal.paragraph_format.space_after, normal.paragraph_format.line_spacing = Pt(0), Pt(LEADING * SIZE)
    for kind, table in ((WD_STYLE_TYPE.PARAGRAPH, PARAGRAPHS), (WD_STYLE_TYPE.CHARACTER, CHARACTERS)):
        for style in table.values():
            made: Any = styles.add_style(
                style.name, kind, builtin=style.name.startswith(("Title", "Heading"))
            )
            made.style_id, made.quick_style = style.id, True
            weights = {"bold": style.is_bold, "italic": style.is_italic, "cs_bold": style.is_bold}
            for name, value in {**weights, **style.font}.items():
                setattr(made.font, name, value or None)
            if style.size:
                made.font.size = Pt(style.size)
                sized = parse_xml(f'<w:szCs {nsdecls("w")} w:val="{round(2 * style.size)}"/>')
                made.element.rPr.sz.addnext(sized)
            if table is PARAGRAPHS:
                made.base_style = normal
                made.paragraph_format.line_spacing = Pt(LEADING * style.size) if style.size else None
            for name, value in style.layout.items():
                setattr(
                    made.paragraph_format, name, Pt(value) if "_" in name and value is not True else value
                )
            if style.name.startswith("Heading"):
                level = f'<w:outlineLvl {nsdecls("w")} w:val="{int(style.name[-1]) - 1}"/>'
                made.element.pPr.append(parse_xml(level))
    (section,) = document.sections
    section.orientation = WD_ORIENT.LANDSCAPE if page.width > page.height else WD_ORIENT.PORTRAIT
    section.page_width, section.page_height = Pt(page.width), Pt(page.height)
    section.left_margin = section.right_margin = section.top_margin = section.bottom_margin = Pt(page.margin)
    section.footer_distance = Pt(page.margin / 2)
    footer: Any = section.footer.paragraphs[0]
    footer.alignment = 1
    footer._p.append(
        parse_xml(f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple>')
    )
    for mode in document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        mode.set(qn("w:val"), "15")
    facts = document.core_properties
    facts.title, facts.author, facts.comments = title[:255], "", ""
    facts.created = facts.modified = datetime.now(UTC)
    document.save(file := io.BytesIO())
    return file.getvalue()


def font_table(old: bytes) -> bytes:
    """The table of fonts, which tells a word processor what to take if ours is not installed."""
    ours = f'<w:font w:name="{FONT}"><w:altName w:val="{SPARE_FONT}"/><w:family w:val="roman"/></w:font>'
    return old.replace(b"</w:fonts>", f"{ours}</w:fonts>".encode())
