"""What a reader asks where its guess of roles is doubtful."""

import shlex
from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Reply(NamedTuple):
    title: str
    mapping: dict[str, str]
    """The roles that it comes to."""
    sample: str = ""


class Question(NamedTuple):
    text: str
    replies: list[Reply]
    """The first is what the reader does meanwhile."""

    @property
    def doubles(self) -> bool:
        """Whether the reader meanwhile takes several fields for sentences, so that each may come twice."""
        return len(self.replies[0].mapping) > 1

    def is_answered(self, choices: Mapping[str, str]) -> bool:
        """Whether a field in doubt has a chosen role, or another field has been given its place."""
        in_doubt, *others = (reply.mapping for reply in self.replies)
        return any(name in choices for name in in_doubt) or any(o.items() <= choices.items() for o in others)

    def __str__(self) -> str:
        def options(reply: Reply) -> str:
            return " ".join(f"--map {shlex.quote(f'{name}={role}')}" for name, role in reply.mapping.items())

        ways = "; ".join(f"for {reply.title}, {options(reply)}" for reply in self.replies)
        return f"{self.text} Choose in the preview, with the API's “mapping”, or on the command line: {ways}."


def hardly_changes(values: Sequence[str]) -> bool:
    """Whether values repeat as the name of a text would, and sentences would not."""
    filled = [value for value in values if value]
    return len(filled) >= 3 * len(set(filled)) > 0


def which_has_text(doubt: str, samples: Mapping[str, str], role: str, otherwise: str) -> Question:
    """Which of some fields has the sentences, the likeliest first. If not that one, it is ``otherwise``."""
    guessed, *others = list(samples)[:6]
    replies = [Reply(f"“{guessed}”", {guessed: role}, samples[guessed])]
    replies += [Reply(f"“{one}”", {one: role, guessed: otherwise}, samples[one]) for one in others]
    return Question(f"{doubt} Which has the sentences?", replies)
