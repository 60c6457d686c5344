"""Running text, split into sentences by sentencex and then into tokens.

Tokenisers that know a language cut up the words of others: an apostrophe, a colon or ``=`` is a letter in
many spellings. So a word loses only the punctuation at its edges, unless its language is named. ICU finds the
words of the languages that are written without spaces.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from treegloss.formats.base import MAX_SENTENCE_TOKENS, MAX_TOKEN_LENGTH

ANY, WITH_COLON = "any", "any-colon"
LANGUAGES = {ANY: "Any language", WITH_COLON: "Any language in which a colon is a letter"}
LANGUAGES |= {"en": "English, as Penn: does n't, Kim 's, it 's"}
LANGUAGES |= {"en-cgel": "English, as CGEL: doesn't, Kim's, it 's"}
LANGUAGES |= {"nl": "Dutch", "de": "German", "fr": "French"}
LANGUAGES |= {"es": "Spanish", "it": "Italian", "pt": "Portuguese", "da": "Danish", "fi": "Finnish"}
LANGUAGES |= {"pl": "Polish", "ru": "Russian", "el": "Greek", "ar": "Arabic", "hi": "Hindi"}
_UNSPACED = {"zh": "Chinese", "ja": "Japanese", "th": "Thai", "lo": "Lao", "km": "Khmer", "my": "Burmese"}
LANGUAGES |= _UNSPACED
_LONG_CODES = {"eng": "en", "nld": "nl", "deu": "de", "fra": "fr", "ita": "it", "jpn": "ja", "tha": "th"}
_LONG_CODES |= {"zho": "zh", "cmn": "zh", "lao": "lo", "khm": "km", "mya": "my"}
_UNSPACED_SCRIPTS = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"

_APOSTROPHES = "'’‘"
_IN_WORDS = frozenset("-‐_@#&%/\\*·" + _APOSTROPHES)
_ALWAYS = re.compile(r"(\.{2,}|-{2,}|[…—。，、！？；：「」『』《》（）])")
_MARKS = re.compile(r"(.)\1*", re.DOTALL)
_EMOTICON = re.compile(r"[:;]-?[()DP]")
_ABBREVIATION = re.compile(r"(?:[^\W\d_]{1,2}\.){2,}")
_PRICE = r"(?<=^[$£€])(?=\d)"
_WITHOUT_GENITIVE = ("he", "she", "it", "that", "there", "here", "what", "who", "where", "when", "why", "how")
_AUXILIARY_S = "|".join(f"(?<=^{word})" for word in _WITHOUT_GENITIVE)
_CLITICS = {
    "en": re.compile(rf"(?i)(?<=\w)(?=(?:n['’]t|['’](?:s|re|ve|ll|d|m))$)|{_PRICE}"),
    "en-cgel": re.compile(rf"(?i)(?<=\w)(?=['’](?:re|ve|ll|d|m)$)|(?:{_AUXILIARY_S})(?=['’]s$)|{_PRICE}"),
    "fr": re.compile(r"(?i)(?:(?<=^[cdjlmnst]['’])|(?<=qu['’]))(?=\w)"),
    "it": re.compile(r"(?<=\w['’])(?=\w)"),
}
_PAIRS = {")": "(", "]": "[", "}": "{"}


def language_for(code: str, sample: str = "") -> str:
    """The one of ``LANGUAGES`` for a project's language, and for a text like this.

    >>> language_for("en-GB"), language_for("tr"), language_for("", "ka:m ta:")
    ('en', 'any', 'any-colon')
    """
    main = code.lower().partition("-")[0]
    if known := next((one for one in (code, _LONG_CODES.get(main, main)) if one in LANGUAGES), None):
        return known
    return WITH_COLON if re.search(r"[^\W\d]:[-=]?[^\W\d]", sample) else ANY


def is_untokenised(sentences: Sequence[str], language: str = ANY) -> bool:
    """Whether punctuation touches the words more often than it stands apart, or words touch each other.

    >>> is_untokenised(["It rains, Bo.", "So?"]), is_untokenised(["It rains , Dr. Bo .", "In the U.S."])
    (True, False)
    """
    touching = r"[^\s.,?!]{2}(?:, |[.?!…।؟۔։።][\"'”’»)]*$)|\S[。，、！？]"
    touching += rf"|[{_UNSPACED_SCRIPTS}]{{12}}|^[{_UNSPACED_SCRIPTS}]{{4,}}$" * (language in _UNSPACED)
    # French has a space before a question mark anyway.
    apart = rf" [.,।؟۔։።。，、{'?!' * (language != 'fr')}](?: |$)"
    raw, done = (sum(bool(re.search(marks, one[-500:])) for one in sentences) for marks in (touching, apart))
    return raw > done and 4 * raw >= len(sentences)


def _is_mark(character: str, letters: str) -> bool:
    return (
        unicodedata.category(character)[0] == "P" and character not in _IN_WORDS and character not in letters
    )


def _peeled(word: str, quotes: str, language: str) -> tuple[str, str, str]:
    """The marks before, the word itself, and the marks after. ``walk(ed)`` keeps its bracket."""
    start, end = 0, len(word)
    letters = ":" * (language == WITH_COLON)
    while start < end and (_is_mark(word[start], "") or word[start] in quotes):
        start += 1
    # Before a letter, these are a click and a glottal stop.
    if language.startswith(ANY) and 0 < start < end and word[start - 1] in "!?":
        start -= 1
    while start < end and (
        _is_mark(last := word[end - 1], letters)
        or last in quotes
        or (last in _APOSTROPHES and word[end - 2] in ".,?!")
    ):
        end -= 1
    if end < len(word) and _PAIRS.get(word[end], " ") in word[start:end]:
        end += 1
    if start and word[start - 1] == "." and word[start : start + 1].isdigit():
        start -= 1
    return word[:start], word[start:end], word[end:]


def _parts(word: str, language: str) -> list[str]:
    if language in _UNSPACED and re.search(f"[{_UNSPACED_SCRIPTS}]", word):
        from icu4py.breakers import WordBreaker

        return list(WordBreaker(word, language))
    return _CLITICS[language].split(word) if language in _CLITICS else [word]


def tokens(sentence: str, language: str = ANY) -> list[str]:
    """The tokens of a sentence, as far as shows that it is too long to be admitted.

    >>> tokens('Dr. Li said: "I walk(ed), and/or ran."')
    ['Dr.', 'Li', 'said', ':', '"', 'I', 'walk(ed)', ',', 'and/or', 'ran', '.', '"']
    >>> tokens("It's $5, but Kim's isn't.", "en-cgel")
    ['It', "'s", '$', '5', ',', 'but', "Kim's", "isn't", '.']
    """
    if language.startswith(ANY):
        # A mark that nothing closes is a letter, as in Hawaiian ‘ōlelo.
        quotes = "‘’" if re.search(r"(?<!\w)‘", sentence) and re.search(r"’(?!\w)", sentence) else ""
    else:
        quotes = _APOSTROPHES if re.search(r"(?<!\w)['‘](?!(?:[stndm]|re|ve|ll)\b)", sentence) else ""
    words = [
        piece for word in sentence.split() for piece in _ALWAYS.split(word, MAX_SENTENCE_TOKENS) if piece
    ]
    found: list[str] = []
    for word, following in zip(words, [*words[1:], ""], strict=False):
        if len(found) > MAX_SENTENCE_TOKENS:
            break
        if len(word) > MAX_TOKEN_LENGTH or _EMOTICON.fullmatch(word):
            found.append(word)
            continue
        before, core, after = _peeled(word, quotes, language)
        if core and after[:1] == ".":
            goes_on = after[1:2] in (",", ";", ":") or (after == "." and following[:1].isalnum())
            is_short = len(core) < 5 and (core[0].isupper() or core.isdigit())
            if _ABBREVIATION.fullmatch(f"{core}.") or (goes_on and (is_short or not following[:1].isupper())):
                core, after = f"{core}.", after[1:]
        found += (match[0] for match in _MARKS.finditer(before))
        found += filter(None, _parts(core, language))
        found += (match[0] for match in _MARKS.finditer(after))
    return found


def _split(paragraph: str, language: str) -> Iterator[tuple[int, str]]:
    import sentencex

    start = end = 0
    for piece in sentencex.segment(
        "en" if language.startswith(ANY) else language.partition("-")[0], paragraph
    ):
        end = max(paragraph.find(piece, end), end) + len(piece)
        # What follows the last space of a piece, and touches the next word, opens the next sentence.
        opening = re.search(r" ([^\w\s]{1,3})$", piece) if paragraph[end : end + 1].isalnum() else None
        cut = end - len(opening[1]) if opening and opening[1][0] in "\"'‘“„«¿¡([" else end
        if any(map(str.isalnum, paragraph[start:cut])):
            yield start, paragraph[start:cut]
            start = cut
    if paragraph[start:].strip():
        yield start, paragraph[start:]


def is_wrapped(head: str) -> bool:
    """Whether lines end in the middle of sentences, so that only an empty line ends a paragraph."""
    breaks = re.findall(r"(\S)[ \t]*\n[ \t]*(\S)", head)
    return 4 * sum(before not in ".?!" and after.islower() for before, after in breaks) > len(breaks)


def sentences(text: str, language: str = ANY, wrapped: bool = False) -> Iterator[tuple[int, str]]:
    """Each sentence with its offset."""
    for match in re.finditer(r"\S[^\n]*+(?:\n[^\S\n]*+\S[^\n]*+)*+" if wrapped else r"\S[^\n]*+", text):
        for start, sentence in _split(match[0].replace("\n", " "), language):
            yield match.start() + start, " ".join(sentence.split())


def looks_running(head: str) -> bool:
    """Whether full stops touch their words, and many lines have the end of a sentence in their middle."""
    inner = len(re.findall(r"[^\W\d_]{3}[.?!।؟։።][\"'”’»)]? +[\"“‘«¿¡(]?[^\W\d]|\w[。！？]\w", head))
    loose = len(re.findall(r"(?m) [.?!,](?: |$)", head))
    filled = len(re.findall(r"(?m)^[^\S\n]*\S", head))
    return inner > loose and 3 * inner > filled
