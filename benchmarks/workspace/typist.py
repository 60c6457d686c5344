"""An annotator who knows the gold tree, reads the drawing and has only the keyboard.

It makes the topmost, leftmost wrong thing right, waits for the parser, and looks again. An edit is one step
of the undo history: a new node with its category, a deletion, or one category, POS tag or function. As in
the scores, punctuation, lemmas, morphology and secondary edges are left alone.
"""

from typing import NamedTuple

from playwright.sync_api import Page

from treegloss.trees.comparison.scoring import scored_positions, scored_spans
from treegloss.trees.tree import Node, Span, Token, Tree

MAX_EDITS = 200

_READ = """() => [...document.querySelectorAll(".part:not(.root)")].map(part => ({
    ...part.dataset,
    cursor: part.matches(".cursor"),
    label: part.querySelector(".name").textContent,
    function: part.querySelector(".function")?.textContent ?? "",
}))"""

# Each time runs from the key's own timestamp until the frame that shows the change has been rendered.
_STOPWATCH = """() => {
    const page = document.getElementById("workspace");
    const painted = () => new Promise(done => requestAnimationFrame(() => {
        const channel = new MessageChannel();
        channel.port1.onmessage = () => done(performance.now());
        channel.port2.postMessage(null);
    }));
    const idle = () => page.dataset.pending === "false" && page.ariaBusy === "false";
    const settled = () => new Promise(done => {
        const observer = new MutationObserver(() => idle() && done(observer.disconnect()));
        observer.observe(page, {attributes: true});
    });
    addEventListener("keydown", ({timeStamp}) => {
        window.lap = Promise.all([painted(), settled().then(painted)])
            .then(times => times.map(time => time - timeStamp));
    }, {capture: true, once: true});
}"""


class Part(NamedTuple):
    """A drawn token or node. ``tokens`` leaves out punctuation."""

    ref: str
    tokens: Span
    label: str
    function: str


class Typist:
    def __init__(self, page: Page, times: dict[str, list[float]]) -> None:
        self.page, self.times = page, times
        self.edits = self.keystrokes = 0

    def correct(self, gold: Tree) -> None:
        self.kept = scored_positions(gold)
        wanted = self._parts(gold)
        for _ in range(MAX_EDITS):
            if not self._mend(wanted, self._look()):
                return
            self.edits += 1
        raise RuntimeError(f"Sentence {gold.id} is still wrong after {MAX_EDITS} edits.")

    def accept(self) -> None:
        self.page.wait_for_selector("#workspace:not([data-unseen])")
        self.times["next_ms"].append(self._timed("Shift+Enter")[1])

    def _parts(self, tree: Tree) -> list[Part]:
        """From the top down, and from left to right."""
        spans = scored_spans(tree, self.kept)
        parts = [
            Part(f"n{n.id}", spans[n.id], n.category, n.function) for n in tree.top_down() if spans[n.id]
        ]
        for rank, position in enumerate(self.kept):
            token = tree.tokens[position]
            parts.append(Part(f"t{position}", frozenset([rank]), token.pos, token.function))
        return sorted(parts, key=lambda part: (-len(part.tokens), min(part.tokens)))

    def _look(self) -> list[Part]:
        rows = self.page.evaluate(_READ)
        self.cursor = next((row["ref"] for row in rows if row["cursor"]), "n0")
        self.parents = {row["ref"]: row["parent"] for row in rows}
        facts = {row["ref"]: (row["label"], row["function"], int(row["parent"][1:])) for row in rows}
        tokens = tuple(
            Token("word", *facts[ref]) for ref in sorted(facts, key=lambda ref: int(ref[1:])) if ref[0] == "t"
        )
        nodes = tuple(Node(int(ref[1:]), *facts[ref]) for ref in facts if ref[0] == "n")
        return self._parts(Tree(tokens, nodes))

    def _mend(self, wanted: list[Part], drawn: list[Part]) -> bool:
        """Make one edit, unless the drawing is right."""
        pairs: dict[Part, Part] = {}
        for fields in (3, 2):  # Over the same tokens, those with the same label are paired first.
            for goal in (goal for goal in wanted if goal not in pairs):
                free = (part for part in drawn if part not in pairs.values() and part.ref[0] == goal.ref[0])
                if match := next((part for part in free if part[1:fields] == goal[1:fields]), None):
                    pairs[goal] = match
        missing = [goal for goal in wanted if goal not in pairs]

        def displaced(part: Part) -> bool:
            """Whether a missing node crosses it, so that it will give way by itself."""
            shares = ((goal, goal.tokens & part.tokens) for goal in missing)
            return any(shared and shared not in (goal.tokens, part.tokens) for goal, shared in shares)

        wrong: list[tuple[Part | None, Part | None, Part]] = [
            (goal, pairs.get(goal), goal)
            for goal in wanted
            if goal not in pairs or pairs[goal][2:] != goal[2:]
        ]
        wrong += [(None, part, part) for part in drawn if part not in pairs.values() and not displaced(part)]
        if not wrong:
            return False
        goal, part, _ = min(wrong, key=lambda fault: (-len(fault[2].tokens), min(fault[2].tokens)))
        if goal and part:
            self._go(part.ref)
            self._press("c" if part.label != goal.label else "f")
            self._pick(goal.label if part.label != goal.label else goal.function)
        elif goal:
            self._select(goal, drawn)
            self._press("g")  # This only asks for the category. The node is made with the answer.
            self._pick(goal.label)
        elif part:
            self._go(part.ref)
            self._edit("x")
        return True

    def _select(self, goal: Part, drawn: list[Part]) -> None:
        if twin := next((part for part in drawn if part.tokens == goal.tokens), None):
            return self._go(twin.ref)
        stretches: list[list[int]] = []
        for rank in sorted(goal.tokens):
            between = range(self.kept[rank - 1] + 1, self.kept[rank])
            if rank - 1 in goal.tokens and all(self.parents[f"t{n}"] == "n0" for n in between):
                stretches[-1].append(self.kept[rank])
            else:
                stretches.append([self.kept[rank]])
        texts = [f"{first + 1}.{rest[-1] + 1}" if rest else str(first + 1) for first, *rest in stretches]
        return self._press(*",".join(texts))

    def _go(self, ref: str) -> None:
        if ref == self.cursor:
            return
        if ref[0] == "t":
            self._press(*str(int(ref[1:]) + 1))
        elif self.parents.get(self.cursor) == ref:
            self._press("ArrowUp")
        else:
            self._press("j")
            self._press(*(self.page.text_content(f".hint[data-ref={ref}]") or "").lower())

    def _pick(self, label: str) -> None:
        """By the row's digit if it is in view, and otherwise by typing until it is the marked row."""
        shown = label or "none"
        self.page.wait_for_selector(".picker .value")  # The ranking may still be on its way.
        rows = self.page.locator(".picker .value").all_text_contents()
        if shown in rows[:8]:
            return self._edit(str(rows.index(shown) + 1))
        for letter in shown:
            self._press(letter)
            if self.page.text_content(".picker [aria-selected=true] .value") == shown:
                break
        return self._edit("Enter")

    def _press(self, *keys: str) -> None:
        for key in keys:
            self.page.keyboard.press(key)
        self.keystrokes += len(keys)

    def _timed(self, key: str) -> list[float]:
        """Milliseconds until the key's own effect is drawn, and until the server's answer is."""
        *held, last = key.split("+")
        for modifier in held:
            self.page.keyboard.down(modifier)
        self.page.evaluate(_STOPWATCH)
        self._press(last)
        for modifier in held:
            self.page.keyboard.up(modifier)
        return self.page.evaluate("lap")

    def _edit(self, key: str) -> None:
        drawn, repredicted = self._timed(key)
        self.times["drawn_ms"].append(drawn)
        self.times["repredicted_ms"].append(repredicted)
