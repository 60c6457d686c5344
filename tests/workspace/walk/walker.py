"""A seeded random walk through a workspace: what is the same for trees and glosses.

A step is one action. To add one, write a method under ``@action(weight)`` that drives the page and asserts
what should have come of it; it may return False if it does not apply now. What must hold at every moment
is checked in the page, by probe.js.
"""

import io
import json
import random
import time
from collections import Counter, deque
from itertools import count
from pathlib import Path
from types import SimpleNamespace

from tests.support import action as stamped
from tests.support import wait_for
from tests.support.editor import Editor
from tests.support.sounds import recording

EPISODE = 200
"""Steps in one project, unless the walk is too short to see three that way."""
OVERTIME = 1000
"""Steps that a short walk may add, until it has used every command and action."""
CONTROLS = "#workspace :is(button, summary, [role=option], .candidates li, .fragments li, #sentence span)"


def action(weight):
    def mark(method):
        method.weight = weight
        return method

    return mark


class Walk:
    """A subclass has a ``script`` for the probe, makes projects, and adds actions and ``leads``."""

    script = ""
    leads = (
        ("to_disputes", "dispute dispute-back take-version keep take-rest whole-versions send-back"),
        ("to_undone", "undo redo discard"),
        ("to_accepted", "withdraw"),
        ("to_hits", "hit pass unfollow"),
    )
    """Methods, with the commands that they make possible and that seldom are."""

    def __init__(self, server, open_page, seed):
        self.server, self.open_page, self.seed = server, open_page, seed
        self.random = random.Random(seed)
        marked = [name for name in dir(self) if hasattr(getattr(type(self), name, None), "weight")]
        self.actions = {name: getattr(self, name) for name in marked}
        self.step, self.trail, self.names = 0, deque(maxlen=60), count(1)
        self.used, self.possible = Counter(), Counter()
        self.page = None

    def run(self, steps):
        """Returns what was not used: commands by key or by mouse, and actions."""
        try:
            for episode in count(self.seed):
                self.begin(episode)
                for _ in range(min(EPISODE, max(steps // 3, 50))):
                    if self.step >= steps and (not self.unused() or self.step >= steps + OVERTIME):
                        self.end()
                        return self.unused()
                    self.step += 1
                    self.take_step(hurried=steps - self.step < EPISODE * 3)
                self.end()
        except Exception as error:
            error.add_note(f"Seed {self.seed}, step {self.step}, after:\n" + "\n".join(self.trail))
            raise

    def unused(self):
        ways = {(one["id"], "key") for one in self.commands if one["keys"]}
        ways |= {(one["id"], "mouse") for one in self.commands if one["title"]}
        return sorted((ways | {(name, "action") for name in self.actions}) - set(self.used))

    def take_step(self, hurried):
        now = self.look()
        self.possible.update(now.enabled.keys())
        if now.stage == "failed":
            return self.reload()
        if now.asking:
            return self.answer()
        if now.notice and self.chance(0.5):
            return self.click("#notice > button")
        if not now.editable and self.chance(0.3):
            return self.open_any()
        if self.chance(0.85 if hurried else 0.1) and self.pursue():
            return None
        name = self.random.choices(list(self.actions), [one.weight for one in self.actions.values()])[0]
        return self.perform(name)

    def perform(self, name):
        self.note(f"-- {name}")
        is_done = self.actions[name]() is not False
        self.used.update([(name, "action")] * is_done)
        return is_done

    def pursue(self):
        """Use something that has not been used yet, and first what is seldom possible."""
        unused = self.unused()
        now = self.calm() if unused else None
        ready = [(id, way) for id, way in unused if id in now.enabled and way != "action"]
        ready = [(id, way) for id, way in ready if way == "mouse" or now.enabled[id]]
        if ready and not now.asking:
            self.command(*min(ready, key=lambda pair: (self.possible[pair[0]], self.random.random())))
        elif unused and not now.asking:
            id, way = self.random.choice(unused)
            self.connect()
            if way != "action" or not self.perform(id):
                getattr(self, next((lead for lead, ids in self.leads if id in ids.split()), "wander"))()
        return bool(unused)

    # Projects

    def begin(self, episode):
        self.project = self.make_project(episode)
        self.api, self.colleague = (
            Editor(self.server.client(name), self.project) for name in ("meg", "admin")
        )
        for document in self.api.get("/documents")["documents"]:
            path = f"{self.api.base}/documents/{document['id']}/recordings"
            assert self.api.client.upload(path, "a.wav", recording(1))[0] < 300
        self.page = self.open_page("meg", "/healthz")
        folder = Path(__file__).parent
        source = "\n".join((folder / name).read_text() for name in (self.script, "probe.js"))
        self.page.context.add_init_script(
            f"if (/(annotate|adjudicate)\\b/.test(location.pathname)) {{{source}}}"
        )
        self.page.context.route("**/history", self._decline_pages)
        self.outage, self.requests = "", []
        self.visit("annotate")
        self.commands = self.page.evaluate("probe.commands()")

    @staticmethod
    def _decline_pages(route):
        route.abort() if route.request.is_navigation_request() else route.fallback()

    def end(self):
        """The download has, for each sentence, what was on the screen when it was last accepted."""
        self.rest()
        self.requests += self.page.evaluate("probe.memory.requests")
        self.page.context.close()
        job = self.api.call("POST", "/exports", {"format": self.format, "selection": "all"})
        done = wait_for(
            lambda: (
                (state := self.api.client.get(job["url"])[1])["state"] not in ("queued", "running") and state
            )
        )
        content = self.api.client.get(done["download"])[1] if done["state"] == "done" else b""
        downloaded = self.read(io.BytesIO(content)) if content else []
        for item in {request["item"] for request in self.requests}:
            own = [one for one in self.requests if one["item"] == item and one["status"] in (200, None)]
            last = max((n for n, one in enumerate(own) if one["status"]), default=0)
            stored = self.api.get(f"/items/{item}")
            if not own or any(one["action"] != "accept" for one in own[last:]) or not own[last]["status"]:
                continue
            assert stored["status"] in ("accepted", "replaced")
            assert self.essence(stored["analysis"]) in [self.essence(one["analysis"]) for one in own[last:]]
            assert stored["status"] == "replaced" or self.essence(stored["analysis"]) in downloaded
            self.used["downloads"] += 1

    def visit(self, path):
        self.connect()
        self.note(f"visit {path}")
        self.page.goto(f"/projects/{self.project}/{path}")
        return self.calm()

    # Looking

    def note(self, text):
        self.trail.append(f"{self.step}: {text}")

    def _ask(self, call):
        seen = self.page.evaluate(f"probe.{call}().then(JSON.stringify)")
        seen = json.loads(seen)
        self.now = now = SimpleNamespace(**seen, **json.loads(seen["state"]))
        self.trail.extend(f"    said: {text}" for text in now.toasts if text)
        assert not now.faults, "\n".join(now.faults)
        return now

    def look(self):
        return self._ask("look")

    def calm(self):
        return self._ask("calm")

    def ready(self, online=False):
        """Get to where the editor takes keys. Returns whether it takes edits too."""
        if online:
            self.connect(keep_delay=True)
        self.calm()
        while self.now.asking:
            self.press("Escape")
            self.calm()
        self.go_home()
        return self.now.editable

    def until(self, rule, condition):
        self.page.evaluate(f"probe.until({json.dumps(rule)}, () => !({condition}))")
        return self.look()

    # Hands

    def chance(self, probability):
        return self.random.random() < probability

    def name(self):
        """A text that nothing else has."""
        return f"zq{next(self.names)}x"

    def press(self, *keys):
        for key in keys:
            self.note(f"press {key}")
            self.page.keyboard.press(key.replace("Mod", "Control"))

    def type(self, text, interruptions=()):
        """Now and then with a pause in mid-word, or with one of the keys that must not disturb it."""
        at = self.random.randrange(1, len(text)) if len(text) > 1 and self.chance(0.4) else len(text)
        self.note(f"type {text[:at]!r} {text[at:]!r}")
        self.page.keyboard.type(text[:at])
        if text[at:] and interruptions and self.chance(0.6):
            self.press(*self.random.choice(interruptions))
        elif text[at:]:
            time.sleep(self.random.choice([0.1, 0.6, 0.6, 1.1]))
        self.page.keyboard.type(text[at:])

    def spot(self, selector, text=""):
        return self.page.evaluate("given => probe.spot(...given)", [selector, self.random.random(), text])

    def click(self, selector, text="", times=1):
        spot = self.spot(selector, text)
        if spot:
            self.note(
                f"{'click' if times == 1 else 'double-click'} {selector} {text} at {[round(x) for x in spot]}"
            )
            self.page.mouse.click(*spot, click_count=times)
        return bool(spot)

    def command(self, id, way="key", times=1):
        """By one of its keys, or else by its button or its line in the list of keys."""
        if way == "key" and self.now.enabled.get(id):
            self.go_home()
            self.press(self.random.choice(self.now.enabled.get(id) or ["Shift"]))
        elif not self.click(f"[data-command={id}]", times=times):
            way, title = "mouse", next(one["title"] for one in self.commands if one["id"] == id)
            self.click("[data-command=help]") or self.press(*self.now.enabled["help"][:1])
            if title and not self.click(".help li button", title, times):
                self.press("Escape")
        else:
            way = "mouse"
        if id in self.look().ran:
            self.used[id, way] += 1
        for other in self.page.context.pages[1:]:
            other is self.page or other.close()

    def answer(self):
        """Deal with a picker, a dialog or the letters beside the nodes."""
        if self.now.asking == "dialog" and self.now.item and self.chance(0.1):
            item = self.now.item["id"]
            if self.browser_back() is not False and (self.calm().item or {}).get("id") != item:
                assert not self.spot("dialog:not(.pause)"), "A question about another sentence is still open."
            return
        if self.now.asking == "chooser":
            letter = self.random.choice("asdfgh")
            ways = [
                (self.press, letter),
                (self.press, letter),
                (self.click, ".hint, .part .label"),
                (self.press, "Escape"),
            ]
        elif self.now.asking == "picker":
            typed = (
                lambda text: (self.type(text), self.press("Enter")),
                self.random.choice([self.name(), "N", "a b", "1"]),
            )
            ways = [
                typed,
                (self.press, "Enter"),
                (self.press, "ArrowDown", "Enter"),
                (self.press, "2"),
                (self.press, "Escape"),
            ]
            ways += [(self.click, ".picker li"), (self.click, ".picker li", "", 2)]
        elif self.spot("dialog #reason"):
            ways = [
                (lambda: (self.type("Why?"), self.press("Mod+Enter"), self.calm()),),
                (self.press, "Escape"),
            ]
        else:
            ways = [
                (self.press, "Escape"),
                (self.press, "Enter"),
                (self.click, "dialog button", "", self.random.choice([1, 2])),
            ]
        do, *arguments = self.random.choice(ways)
        do(*arguments)

    def connect(self, keep_delay=False):
        if self.outage == "offline":
            self.page.context.set_offline(False)
        if self.outage or not keep_delay:
            delay = "" if keep_delay else "probe.memory.latency = 0;"
            self.page.evaluate(f"if (window.probe) {{ {delay} probe.outage = '' }}")
        if self.outage:
            self.note("connect")
        self.outage = ""

    def disconnect(self):
        """The browser knows that it is offline, or does not; or only the answers are lost."""
        self.connect(keep_delay=True)
        self.outage = self.random.choice(["offline", "unreachable", "deaf"])
        self.note(f"outage: {self.outage}")
        self.page.evaluate("outage => (probe.outage = outage)", self.outage)
        if self.outage == "offline":
            self.page.context.set_offline(True)

    # Leads

    def wander(self):
        """Towards a sentence that takes edits, and another part of it."""
        now = self.calm()
        if not now.editable or (now.item["disputes"] and self.chance(0.3)):
            return self.open_any()
        return self.any_command()

    def open_any(self, *words):
        """One with any of these words, if there is one."""
        items = [row["item"] for row in self.api.get("/sentences")["sentences"]]
        ids = [item["id"] for item in [item for item in items if {*words} & {*item["words"]}] or items]
        self.visit(f"annotate/{self.random.choice(ids)}")

    def to_disputes(self):
        if not self.visit("adjudicate").item:
            self.open_any()

    def to_hits(self):
        self.visit("annotate?q=*")

    def to_accepted(self):
        if self.ready():
            self.command("accept")
            self.ready()
            self.command("back")

    def to_undone(self):
        if self.ready():
            self.edit()
            self.ready()
            self.command("undo")

    # Actions

    @action(30)
    def any_command(self):
        """Those that leave the sentence are rarer, so that drafts grow deep."""
        rare = (
            "accept",
            "accept-confirmed",
            "finish",
            "skip",
            "before",
            "after",
            "resume",
            "back",
            "history",
            "earlier",
        )
        rare += (
            "send-back",
            "split-sentence",
            "join-sentences",
            "discard",
            "texts",
            "export",
            "tour",
            "pause",
            "help",
        )
        ids = sorted(self.now.enabled)
        (id,) = self.random.choices(ids, [0.3 if id in rare else 1 for id in ids])
        self.command(id, self.random.choice(["key", "key", "mouse"]), self.random.choice([1, 1, 1, 2]))

    @action(6)
    def click_anything(self):
        return self.click(CONTROLS, times=self.random.choice([1, 1, 2]))

    @action(2)
    def hold_a_key(self):
        self.go_home()
        keys = sorted(key for keys in self.now.enabled.values() for key in keys if "+" not in key)
        key = self.random.choice(keys)
        self.note(f"hold {key}")
        for _ in range(4):
            self.page.keyboard.down(key)
        self.page.keyboard.up(key)

    @action(5)
    def undo_and_redo(self):
        if not self.ready() or not self.now.depth:
            return False
        steps = self.random.randint(1, min(self.now.depth, 5))
        self.press(*["Mod+Z"] * steps, *["Mod+Y"] * self.random.randint(0, steps))
        return True

    @action(3)
    def change_the_network(self):
        if self.chance(0.3):
            return self.disconnect()
        self.connect()
        latency = self.random.choice([0, 0, 100, 400, 1000])
        self.note(f"delay of up to {latency} ms")
        return self.page.evaluate("latency => void (probe.memory.latency = latency)", latency)

    @action(4)
    def rest(self):
        """Once the network is back, the panels and the server's draft catch up by themselves."""
        self.connect()
        now = self._ask("rest")
        if now.saving == "saved":
            data = self.api.get(f"/items/{now.item['id']}")["draft"]["data"]
            assert {name: data[name] for name in now.draft} == now.draft or self.look().draft != now.draft
            assert len(data.get("history", {}).get("done", ())) == now.depth or self.look().draft != now.draft

    @action(1)
    def reload(self):
        self.connect(keep_delay=True)
        self.note("reload")
        self.page.reload()
        self.calm()

    @action(1)
    def browser_back(self):
        """Within the page: the entries before it belong to other pages."""
        if not self.page.evaluate("navigation.entries()[navigation.currentEntry.index - 1]?.sameDocument"):
            if not self.now.asking:
                self.command("after")
            return False
        self.note("Back")
        return self.page.evaluate("probe.back()")

    @action(0.6)
    def change_pages(self):
        self.to_disputes() if self.chance(0.6) else self.visit(
            self.random.choice(["annotate", "annotate?q=*"])
        )

    @action(0.4)
    def second_tab(self):
        """Neither tab overwrites the other's draft unasked."""
        if not self.ready(online=True) or self.rest() or self.now.notice or self.now.saving == "failed":
            return False
        first, path = self.page, f"/items/{self.now.item['id']}"
        first.evaluate("probe.forget()")
        self.page = first.context.new_page()
        self.page.goto(first.url)
        self.ready()
        self.edit()
        self.rest()
        theirs = self.api.get(path)["draft"]["data"]
        self.page.close()
        self.page = first
        self.edit()
        self.rest()
        assert self.api.get(path)["draft"]["data"] == theirs and len(self.now.notice) == 2
        self.ready()
        self.click("#notice > button")
        return self.rest()

    @action(1.5)
    def accept_twice(self):
        """A double click, a bouncing key or a held one accepts one sentence."""
        if not self.ready() or not (spot := self.spot("[data-command=accept]")):
            return False
        before, way = len(self.now.accepts), self.random.choice(["click", "click", "key", "held"])
        gap = self.random.choice([0, 0.1, 0.2, 0.35])
        self.note(f"accept twice: {way}, {gap} s apart")
        self.page.keyboard.down("Shift") if way != "click" else self.page.mouse.move(*spot)
        for pause in (gap, 0):
            if way == "click":
                self.page.mouse.down()
                self.page.mouse.up()
            else:
                self.page.keyboard.press("Enter") if way == "key" else self.page.keyboard.down("Enter")
            time.sleep(pause)
        for key in ("Enter", "Shift"):
            self.page.keyboard.up(key)
        now = self.calm()
        # On a busy machine the two may have come further apart than a double click.
        if way == "held" or (len(now.presses) == 2 and now.presses[1] - now.presses[0] < 450):
            assert len(set(now.accepts[before:])) <= 1, "A sentence was accepted unseen."
        return True

    @action(1)
    def take_twice(self):
        """A double click on Take settles one difference."""
        if not self.ready(online=True) or not self.now.item["disputes"]:
            return self.to_disputes() or False
        self.command("dispute")
        depth = self.calm().depth
        if not self.click("[data-command=take-version]", times=2):
            return False
        assert self.calm().depth <= depth + 1
        return True

    @action(0.7)
    def discuss(self):
        """A colleague's comment appears while one is being typed, which arrives whole."""
        if not self.ready(online=True) or self.now.item["status"] == "review":
            return False
        path, mine, theirs = f"/items/{self.now.item['id']}/comments", self.name(), self.name()
        self.command("comment")
        self.press("Mod+A")
        self.type(f"{mine} one")
        self.colleague.call("POST", path, stamped(text=theirs))
        self.until("A reply appears", f"document.querySelector('.comments').textContent.includes('{theirs}')")
        self.type(" two")
        self.press("Enter")
        self.until(
            "A comment appears", f"document.querySelector('.comments').textContent.includes('{mine} one two')"
        )
        assert mine not in json.dumps(self.now.draft)
        return True
