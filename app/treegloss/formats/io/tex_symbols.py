"""What LaTeX's commands stand for: accents, letters, and the glosses of the package leipzig."""

import re
from functools import cache

from treegloss.glosses.scheme.leipzig import STANDARD


def _table(pairs: str) -> dict[str, str]:
    return dict(zip(pairs.split()[::2], pairs.split()[1::2], strict=True))


ACCENTS = _table(
    "` \u0300 ' \u0301 ^ \u0302 ~ \u0303 = \u0304 u \u0306 . \u0307 \" \u0308 r \u030a H \u030b v \u030c "
    "d \u0323 c \u0327 k \u0328 b \u0331 t \u0361 s \u0329 textsubdot \u0323 textsubbar \u0331 "
    "textsubring \u0325 textsubtilde \u0330 textsubumlaut \u0324 textsubbridge \u032a textsubarch \u032f "
    "textsyllabic \u0329 textpolhook \u0328 texttoptiebar \u0361 textdoublegrave \u030f"
)

TIPA = str.maketrans('ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789@:;"', "ɑβɕðɛɸɣɦɪʝʁʎɱŋɔʔʕɾʃθʊʋɯχʏʒʉɨʌɜɥɐɒɤɵɘəːˑˈ")
"""The letters inside ``\\textipa``."""

RAISED = str.maketrans("0123456789hjlmnrswyɣʕŋ", "⁰¹²³⁴⁵⁶⁷⁸⁹ʰʲˡᵐⁿʳˢʷʸˠˤᵑ")
LOWERED = str.maketrans("0123456789aehijklmnopstx", "₀₁₂₃₄₅₆₇₈₉ₐₑₕᵢⱼₖₗₘₙₒₚₛₜₓ")

_PHONETIC = _table(
    "esh ʃ yogh ʒ teshlig ʧ dyoghlig ʤ epsilon ɛ openo ɔ bari ɨ baru ʉ baro ɵ sci ɪ scy ʏ upsilon ʊ "
    "scripta ɑ scriptg ɡ scriptv ʋ turna ɐ turnv ʌ turnm ɯ turnr ɹ turny ʎ turnh ɥ turnscripta ɒ gamma ɣ "
    "beta β chi χ ltailn ɲ ltailm ɱ rtailn ɳ rtailt ʈ rtaild ɖ rtails ʂ rtailz ʐ rtaill ɭ rtailr ɽ "
    "fishhookr ɾ scr ʀ invscr ʁ scn ɴ scg ɢ revglotstop ʕ crh ħ hth ɦ htb ɓ htd ɗ htg ɠ beltl ɬ ctc ɕ ctz ʑ "
    "ctj ʝ bardotlessj ɟ revepsilon ɜ ramshorns ɤ lengthmark ː primstress ˈ secstress ˌ eng ŋ raiseglotstop ˀ"
)
_MARKS = _table(
    "textasciitilde ~ sim ~ redp ~ textasciicircum ^ textasciigrave ` textquotesingle ' textquotedbl \" "
    "textless < textgreater > textbar | textunderscore _ emptyset ∅ varnothing ∅ % % slash / langle < "
    "rangle > lq ‘ rq ’ glq ‚ grq ‘ glqq „ grqq “ ob [ cb ] op ( cp ) ldots … dots … ast * textslash /"
)
_PERSONS = {"F": "1", "S": "2", "T": "3"}
_LABELS = {name.capitalize(): name for name in STANDARD if len(name) > 1}
_LABELS |= _table("First 1 Second 2 Third 3 Aarg A Parg P Sarg S M M F F N N Q Q")
_LABELS |= {a + n: f"{_PERSONS[a]}{n.upper()}" for a in _PERSONS for n in ("sg", "du", "pl")}


@cache
def symbols() -> dict[str, str]:
    """The commands that stand for some characters."""
    from pylatexenc.latex2text import get_default_latex_context_db

    given = (
        (spec.macroname, spec.simplify_repl) for spec in get_default_latex_context_db().iter_macro_specs()
    )
    found = {name: text for name, text in given if isinstance(text, str) and text and "%" not in text}
    return found | {f"text{name}": letter for name, letter in _PHONETIC.items()} | _MARKS


def label(command: str) -> str:
    r"""The gloss of a command such as leipzig's ``\Tsg`` or Language Science Press's ``\PST``, if it is one.

    >>> label("Tsg"), label("PST"), label("neg"), label("AE"), label("LaTeX")
    ('3SG', 'PST', 'NEG', '', '')
    """
    if command in _LABELS:
        return _LABELS[command]
    is_label = len(command) > 1 and command.upper() in STANDARD
    is_label = is_label or (bool(re.fullmatch("[A-Z]+", command)) and command not in symbols())
    return command.upper() * is_label
