"""What a tier, a marker or a column probably holds, by its name."""

import re
from unicodedata import normalize

from treegloss.formats.io.sheets import key
from treegloss.glosses.spelling import folded

TITLES = {
    "id": "Sentence id",
    "text": "Text",
    "words": "Words",
    "morphemes": "Morphemes",
    "gloss": "Glosses",
    "pos": "Parts of speech",
    "translation": "Translation",
    "note": "Note",
    "guesses": "Marks of guesses",
    "speaker": "Speaker",
    "start": "Start time",
    "end": "End time",
    "media": "Recording",
    "meta": "Metadata",
    "keep": "Kept as it is",
}
SINGLE = ("id", "text", "words", "morphemes", "gloss", "pos")
"""Roles that only one line of a sentence can have."""

_NAMES = {
    "id": "ref id reference sentid sentenceid utteranceid exampleid segnum rf no nr number",
    "text": "tx t text primarytext sentence sentences txt transcription transcript trs utterance utt phrase"
    " spch speech baseline example vernacular orthography orth ort po or original surface"
    " texto texte satz außerung ausserung transkription transcripcion oracion frase phrases текст",
    "words": "words word wd w wrd mot mots wort worter palabra palabras tokens token grammaticalwords слова",
    "morphemes": "mb m morphemes morpheme morph morphs mr mo mph morphem morfemas morfema analyzed"
    " analysed analyzedword analysedword analyzedtext analysedtext segmentation segmented segmentedtext"
    " morphemebreak morphemebreaks morphemic parse морфемы",
    "gloss": "ge g gloss glosses gl gls glosse glossen glosa glosas glose gloses glossing morphemegloss"
    " morphemeglosses mgl глоссы",
    "pos": "ps p pos partofspeech partsofspeech postags tags msa wordclass category cat rx wortart",
    "translation": "ft f l fe translation translations translatedtext freetranslation backtranslation free"
    " fte tr trans transl english ubersetzung traduction traduccion traducao перевод",
    "note": "nt note notes comment comments comms comm cm cmt com not remark remarks kommentar nota notas",
    "guesses": "auto guesses",
    "speaker": "speaker participant elanparticipant eudicop speakerid spk sp",
    "start": "start begin starttime begintime elanbegin eudicot0 begintimessmsec begintimehh:mm:ssms",
    "end": "end endtime elanend eudicot1 endtimessmsec endtimehh:mm:ssms",
    "media": "media recording audio mediafile",
}
_ROLES = {name: (role, rank) for role, names in _NAMES.items() for rank, name in enumerate(names.split())}
_OTHER_TRANSLATIONS = re.compile(
    r"f[nr]|ft[a-z]{1,2}|lit|eng?|es|spa|de|ru|pt|spanish|french|german|russian|portuguese|indonesian"
)
_LANGUAGE = re.compile(r"(.+?)(?:\s*\((.+)\)|[-_ .]([a-z]{2,3}(?:-[A-Za-z0-9-]+)?))")


def titles(*roles: str) -> dict[str, str]:
    return {role: TITLES[role] for role in roles}


def rank(name: str) -> int:
    """How unusual a name is for its role, from 0."""
    return _ROLES.get(key(folded(name)), ("", 100))[1]


def guess(name: str) -> tuple[str, str]:
    """The role, if any, and the language that the name gives.

    >>> guess("Primary_Text"), guess("back_translation_en"), guess("Text_ID")
    (('text', ''), ('translation', 'en'), ('', ''))
    >>> guess("Translation \\uff08es\\uff09")
    ('translation', 'es')
    """
    plain = key(folded(name[:200]))
    if plain in _ROLES:
        return _ROLES[plain][0], ""
    if match := _LANGUAGE.fullmatch(normalize("NFKC", name[:200])):
        role = _ROLES.get(key(folded(match[1])), ("",))[0]
        if role in ("translation", "gloss") or (role == "text" and match[3] not in ("id", "no", "num")):
            return role, match[2] or match[3]
    if _OTHER_TRANSLATIONS.fullmatch(plain):
        return "translation", name
    if "translat" in plain:
        return "translation", ""
    return ("gloss", "") if "gloss" in plain else ("", "")
