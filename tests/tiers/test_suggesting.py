"""What follows from accepted values."""

import random

from treegloss.glosses.sentence import Morpheme, Sentence, Word
from treegloss.glosses.tiers import TIERED
from treegloss.tiers.cells import Basis
from treegloss.tiers.declaration import Tier
from treegloss.tiers.suggesting import TierMemory

BY_FORM, BY_GLOSS = (Tier("word", "x", "X", follows=follows) for follows in ("form", "gloss"))


def sentence(text):
    """Words as ``form/gloss/value+value``."""
    fields = ([*word.split("/"), "", ""][:3] for word in text.split())
    return Sentence(
        tuple(
            Word(form, (Morpheme(form, gloss),), extra=tuple(("x", one) for one in values.split("+") if one))
            for form, gloss, values in fields
        )
    )


def learned(*texts):
    memory = TierMemory(TIERED)
    for key, text in enumerate(texts):
        memory.learn(key, sentence(text))
    return memory


def suggestion(memory, tier, form, gloss=""):
    return "+".join(memory.suggest(tier, Basis("w0", (), form, gloss)))


def test_the_commonest_value_for_the_same_basis_is_suggested():
    memory = learned("yüz/face/cara", "yüz/100/cien", "yüz/100/cien", "don't//do+n't")
    assert suggestion(memory, BY_FORM, "yüz") == "cien"
    assert suggestion(memory, BY_GLOSS, "Yüz,", "face") == "cara"
    assert suggestion(memory, BY_GLOSS, "yüz", "swim") == ""
    assert suggestion(memory, BY_FORM, "Don't") == "Do+n't"
    assert suggestion(memory, BY_FORM._replace(values=("cara",)), "yüz") == ""


def test_a_new_form_has_the_value_of_its_gloss_if_that_is_sure():
    memory = learned("lar/PL/pl ler/PL/pl ev/house/casa a/DAT/a e/DAT/e")
    assert [suggestion(memory, BY_GLOSS, "new", gloss) for gloss in ("PL", "house", "DAT")] == ["pl", "", ""]
    assert suggestion(memory, BY_GLOSS._replace(language="es"), "new", "house") == "casa"


def test_a_new_word_is_cut_like_others_of_its_shape():
    memory, tier = learned("isn't//is+n't Max's//Max+'s", "won't//wo+n't"), BY_FORM._replace(is_repeated=True)
    assert [suggestion(memory, tier, form) for form in ("Hasn't", "Ann's", "hasnt")] == ["Has+n't", "", ""]


def test_an_exception_is_not_suggested_but_a_new_tier_is():
    usual, exception = ["go to it"] * 3, "me to//too then"
    assert suggestion(learned(exception, usual[0]), BY_FORM, "to") == ""
    assert suggestion(learned(*usual, exception), BY_FORM, "to") == "too"
    assert suggestion(learned("me//yo to//a", *usual), BY_FORM, "to") == "a"


def test_forgetting_and_counting_leave_no_trace():
    rng = random.Random(1)

    def text():
        return " ".join("/".join(rng.choice(one) for one in ("abA", "gh", ["", "", "u", "v"])) for _ in "12")

    def answers(memory):
        return [suggestion(memory, t, form, g) for t in (BY_FORM, BY_GLOSS) for form in "abAc" for g in "gh"]

    for _ in range(50):
        texts = ["a/g/u", *(text() for _ in range(8))]
        memory = TierMemory.from_bytes(TIERED, learned(*texts).to_bytes())
        with memory.counting([sentence(text())]):
            pass
        gone = rng.sample(range(1, 9), 4)
        for key in gone:
            memory.forget(key, sentence(texts[key]))
        assert answers(memory) == answers(learned(*(one for key, one in enumerate(texts) if key not in gone)))
