"""Active time from a person's events on one sentence."""

import random

import pytest

from treegloss.evaluation.measures.timing import IDLE_AFTER, Moment, Times, times


def tab(name, text, clock=0.0):
    """Events as ``type@second``."""
    events = (part.split("@") for part in text.split())
    return [Moment(type, clock + float(at), name, f"{name}-{n:07}") for n, (type, at) in enumerate(events)]


def test_a_hidden_tab_and_a_reload_leave_a_minute():
    first = tab("a", "open@0 edit@12 hide@30 show@630 edit@640 close@650 hide@650")
    second = tab("b", "open@652 edit@655 accept@662 close@663")
    assert times(first + second) == Times(active=60, hidden=600)
    assert times(first + second).raw == 660


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ("open@0 pause@5 activity@20 hide@30 show@50 resume@65 accept@70", Times(10, paused=60)),
        ("open@0 edit@5 edit@305 accept@310", Times(130, idle=180)),
        (f"open@0 accept@{IDLE_AFTER}", Times(IDLE_AFTER)),
        ("open@0 hide@1 repredict@2 repredict@9 show@10 skip@11", Times(2, hidden=9)),
        ("open@0 skip@5 close@6 open@66 accept@70 repredict@71 close@99", Times(9)),
        ("open@0 close@5 hide@5 show@50 accept@53", Times(8)),  # Back from the browser's page cache.
        ("open@0 edit@10 edit@-3590 accept@-3585", Times(15)),  # The clock is set back an hour.
        ("edit@0 accept@4", Times(4)),
        ("accept@4", Times()),
    ],
)
def test_one_tab(events, expected):
    assert times(tab("a", events)) == expected


def test_waiting_for_a_prediction_is_counted_apart_unless_work_goes_on_meanwhile():
    events = tab("a", "open@0 edit@5 repredict@9 edit@10 select@12 repredict@13 accept@20")
    assert times(m._replace(waited=3 * (m.type == "repredict")) for m in events) == Times(16, waiting=4)


def test_a_second_computer_may_have_any_clock():
    assert times(tab("a", "open@0 close@20") + tab("b", "open@0 accept@7", clock=-1e8)) == Times(27)


def test_ids_that_do_not_count_up_are_ordered_by_time():
    assert times([Moment("accept", 9, "t", "a"), Moment("open", 2, "t", "z")]) == Times(7)


@pytest.mark.parametrize("seed", range(30))
def test_overlapping_tabs_in_any_order_against_a_count_of_seconds(seed):
    """Each tab acts out a script of known states, and every second is counted as its most active one."""
    chance, moments, seconds = random.Random(seed), [], {}
    acts = {
        "active": (None, "edit"),
        "idle": (None, "edit"),
        "paused": ("pause", "resume"),
        "hidden": ("hide", "show"),
    }
    for name in "abc":
        now = chance.randrange(400)
        script = [f"open@{now}"]
        for state in chance.choices(list(acts), k=6):
            length = chance.randrange(121, 200) if state == "idle" else chance.randrange(121)
            begin, end = acts[state]
            script += [f"{begin}@{now}"] * bool(begin) + [f"{end}@{now + length}"]
            for second in range(now, now + length):
                own = "active" if state == "idle" and second < now + IDLE_AFTER else state
                seconds[second] = min(seconds.get(second, 9), Times._fields.index(own))
            now += length
        moments += tab(name, " ".join([*script, f"close@{now}"]))
    chance.shuffle(moments)
    assert times(moments) == tuple(list(seconds.values()).count(state) for state in range(5))
