"""Replacement rules, against an enumeration of every way to read a word."""

import random
from itertools import product
from unicodedata import normalize

import pytest

from treegloss.errors import UserError
from treegloss.respelling import rules
from treegloss.respelling.rules import Rule
from treegloss.respelling.speller import Speller

SIGNS = ["n", "g", "a", "á"]


def divisions(text, allowed):
    """Every way to write a sequence as a row of allowed ones."""
    if not text:
        yield ()
    for size in range(1, len(text) + 1):
        if allowed(text[:size], len(text) - size):
            yield from ((text[:size], *rest) for rest in divisions(text[size:], allowed))


def by_brute_force(word, given, multigraphs):
    """Of all divisions into letters, and of those into rules, the one that is longest soonest."""
    letters = max(
        divisions(word, lambda part, _: len(part) == 1 or part in multigraphs),
        key=lambda row: [*map(len, row)],
    )

    def fitting(part, left):
        is_first = len(part) + left == len(letters)
        found = (
            r for r in given if r.old == "".join(part) and r.at_start <= is_first and r.at_end <= (not left)
        )
        return max(found, key=lambda rule: rule.at_start + rule.at_end, default=None)

    rows = divisions(letters, lambda part, left: len(part) == 1 or fitting(part, left))
    written, left = "", len(letters)
    for part in max(rows, key=lambda row: [*map(len, row)]):
        left -= len(part)
        written += rule.new if (rule := fitting(part, left)) else part[0]
    return written


def test_rules_do_what_an_enumeration_says_in_any_case_and_normal_form():
    chance = random.Random(1)
    words = ["".join(row) for size in range(1, 5) for row in product(SIGNS, repeat=size)]

    def text(signs, shortest):
        return "".join(chance.choices(signs, k=chance.randint(shortest, 3)))

    for _ in range(60):
        olds = {(text(SIGNS, 1), chance.random() < 0.25, chance.random() < 0.25) for _ in range(6)}
        given = [Rule(old, text([*SIGNS, "ŋ"], 0), *edges) for old, *edges in sorted(olds)]
        multigraphs = {text(SIGNS[:2], 2) for _ in range(chance.randint(0, 2))}
        form = chance.choice(["NFC", "NFD"])
        speller = Speller([rule._replace(old=normalize(form, rule.old)) for rule in given], multigraphs)
        for word in chance.sample(words, 60):
            wanted = by_brute_force(word, given, multigraphs)
            cases = [(word, wanted), (word.capitalize(), wanted.capitalize())]
            cases += [(word.upper(), wanted.upper())] * (len(word) > 1)
            for old, new in cases:
                assert speller.text(f"«{old}», {old}") == f"«{new}», {new}", (given, multigraphs)
                apart = speller.text(normalize("NFD", old))
                assert apart == normalize("NFD" if "á" in word else "NFC", new), (given, multigraphs)


@pytest.mark.parametrize(
    ("text", "options", "old", "new"),
    [
        ("n > m\ng > k", {"letters": ["Ng"]}, "Nangag", "Mangak"),
        ("' > q", {}, "'Ana k'a", "Qana kqa"),
        ("kh > h\nsw > w", {}, "Khan kiSwa KHAN", "Han kiWa HAN"),
        ("N > Ng\nn > m", {}, "Nan", "Ngam"),
        ("i > ɨ", {"match_case": True}, "sIzi", "sIzɨ"),
        ("e > i\n#Pedro# > Pedro", {}, "Pedro, Pedros", "Pedro, Pidros"),
        ("a > ah\nn > m\ne >", {"under_accents": True, "letters": ["ñ"]}, "ñáné", "ñáhm"),
        ("◌\u0301 > ◌\u0300\n◌\u0303 >", {}, "Áñé", "Ànè"),
        ("ʃ > sh\nt > d", {}, "t͡ʃaʃt", "t͡ʃashd"),
        ("가 > 나", {}, "가각", "나각"),
        ("a# > e\n: > ː", {}, "ba: ba.", "baː be."),
        ("\\# -> ǂ\nσ# → ς", {}, "a#a Σασ", "aǂa Σας"),
    ],
)
def test_capitals_accents_and_signs(text, options, old, new):
    given = rules.checked(rules.parse(text))
    assert Speller(given, **options).text(old) == new
    assert rules.parse("\n".join(map(str, given))) == given


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("a > b\nn > m / _p", "Line 2, “n > m / _p”, is no rule"),
        ("a > b > c", "Line 1"),
        ("# > a", "which letters"),
        ("é > a\ne\u0301 > b", "contradict"),
        ("a > a", "differs"),
        ("", "Give an old spelling"),
        ("a > \x00", "control characters"),
        ("a > " + "b" * 101, "at most 100"),
        pytest.param("\n".join(f"{n} > a" for n in range(501)), "at most 500", id="many"),
    ],
)
def test_what_is_no_rule_is_refused(text, reason):
    with pytest.raises(UserError, match=reason):
        rules.checked(rules.parse(text))
