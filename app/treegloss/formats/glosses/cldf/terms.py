"""The part of the CLDF ontology that concerns examples, and what Treegloss adds to it."""

FAMILY = "cldf"
EXAMPLES = "examples.csv"

COLUMNS = {
    "id": ("ID", "id", ""),
    "languageReference": ("Language_ID", "meta", "language"),
    "primaryText": ("Primary_Text", "text", ""),
    "analyzedWord": ("Analyzed_Word", "morphemes", ""),
    "gloss": ("Gloss", "gloss", ""),
    "translatedText": ("Translated_Text", "translation", ""),
    "metaLanguageReference": ("Meta_Language_ID", "meta", "Meta_Language_ID"),
    "comment": ("Comment", "note", ""),
}
"""For each property, its usual column, its role and its key."""

UNKNOWN = "und"
ORIGINAL_ID, UNALIGNED = "Original_ID", "Unaligned_Gloss"
"""Columns for an id and a gloss line that CLDF does not allow."""
