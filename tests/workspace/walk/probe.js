// Runs in the page before its own scripts. It shapes the network, and watches for what must hold at every moment.
// `kind` comes from trees.js or glosses.js, and reads the screen without the editor's help.

const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const one = (selector) => document.querySelector(selector);
const sorted = (_, value) =>
  value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
const json = (value) => JSON.stringify(value, sorted);
const bare = ({ history, mark, late, ...draft }) => draft;

/** What outlasts a reload. `drafts` and `states` are by sentence, the latter for each depth of the undo history. */
const memory = JSON.parse(sessionStorage.walk ?? "null") ?? { faults: [], requests: [], drafts: {}, states: {}, latency: 0 };
const fault = (rule, ...details) => memory.faults.push([rule, ...details].join("\n  "));
const expectSame = (rule, found, wanted) => json(found) === json(wanted) || fault(rule, json(found), json(wanted));
/** What is typed becomes a step when the page closes. */
let remember = () => {};
addEventListener("pagehide", () => (remember = () => (sessionStorage.walk = JSON.stringify(memory)))());

const probe = (window.probe = { memory, kind, outage: "", ran: [], presses: [], toasts: [], events: [] });
let workspace, shell, editor;
let underWay = 0;
/** The screen when Accept was pressed, unless there was typing that it could not show. */
let pressedOn = null;

const hooked = new Promise((resolve) => addEventListener("DOMContentLoaded", resolve)).then(async () => {
  if (!one("#workspace")) return;
  ({ workspace } = await import(one("script[src$='/main.js']").src));
  ({ shell, editor } = probe.workspace = workspace);
  watchCommands();
  watchFocus();
  watchState();
});

/** The drafts that this page has stored last. On a very busy machine, Chromium has given an earlier one back. */
const written = {};
const { setItem } = Storage.prototype;
Storage.prototype.setItem = function (key, value) {
  setItem.call(this, key, value);
  if (/draft:\d+$/.test(key)) written[key.replace(/.*:(?=draft)/, "")] = JSON.parse(value);
};

const realFetch = window.fetch;
window.fetch = async (url, init) => {
  const lag = () => memory.latency && !init?.keepalive && sleep((Math.random() * memory.latency) / 2);
  const [, item, action] = /items\/(\d+)\/(accept|withdraw|send-back|tree\/split|tree\/join)$/.exec(url) ?? [];
  const request = action && { item: Number(item), action, analysis: JSON.parse(init.body).analysis, status: null };
  if (action === "accept") checkAccept(request);
  if (action || init?.method === "DELETE") probe.forget();
  underWay++;
  try {
    await hooked;
    await lag();
    if (probe.outage === "unreachable") throw new TypeError("Unreachable");
    if (request) memory.requests.push(request);
    const response = await realFetch(url, init);
    if (request) request.status = response.status;
    const isPlain = /(analyse|draft|compare|take)$/.test(url) && !/"edit":|"repredict":true/.test(init.body);
    if (response.status >= 500 || (isPlain && response.status === 400))
      fault("The server takes what the editor sends", url, init.body, await response.clone().text());
    await lag();
    if (probe.outage === "deaf") throw new TypeError("The answer is lost");
    return response;
  } finally {
    underWay--;
  }
};

function checkAccept({ item, analysis }) {
  const rule = "Accept stores what is on the screen";
  expectSame(rule, item, Number(one("#workspace").dataset.open));
  kind.checkStored(rule, analysis, pressedOn);
}

let wasBusy = false;
let byPerson = false;
function notePerson() {
  byPerson = true;
  setTimeout(() => (byPerson = false));
}
for (const type of ["keydown", "keyup", "input", "pointerdown", "pointermove", "mousedown", "pointerup", "click", "dblclick", "popstate"])
  addEventListener(type, notePerson, true);

function watchCommands() {
  const { keymap, log } = shell;
  for (const { id } of keymap.groups.flatMap(({ commands }) => commands)) {
    const command = keymap.get(id);
    const { run } = command;
    command.run = (key) => {
      notePerson();
      probe.ran.push(id);
      if (/^(accept|finish)/.test(id)) pressedOn = kind.isTyping(workspace) ? null : kind.screen();
      return run(key);
    };
  }
  const record = log.record.bind(log);
  log.record = (type, data) => {
    if (type === "discard") probe.forget();
    if (type === "answer") probe.events.push(data);
    return record(type, data);
  };
  new MutationObserver(() => probe.toasts.push(one("#toast").textContent)).observe(one("#toast"), { childList: true });
}

/** The focus and the cursor move by a key or a click, or while the keys are waiting for them to. */
function watchFocus() {
  const busy = new MutationObserver(() => ((wasBusy = true), setTimeout(() => (wasBusy = false))));
  busy.observe(one("#workspace"), { attributeFilter: ["aria-busy"] });
  const isAllowed = () => byPerson || wasBusy || one("[aria-busy=true]#workspace") || busy.takeRecords().length;
  const name = (element) => element?.outerHTML.slice(0, 80);
  addEventListener("focusin", ({ target, relatedTarget }) => {
    if (relatedTarget && !isAllowed()) fault("Only the person moves the focus", name(relatedTarget), name(target), new Error().stack);
  });
  (workspace.cursor ?? workspace.typist).moved.on(() => isAllowed() || fault("Only the person moves the cursor", new Error().stack));
}
for (const type of ["keydown", "click"])
  addEventListener(type, (event) => event.isTrusted && (event.key ?? "Enter") === "Enter" && probe.presses.push(event.timeStamp), true);

function watchState() {
  let before = null;
  let screens = [];
  let isGuess = false;
  const adopt = editor.adopt.bind(editor);
  editor.adopt = (view, options) => {
    isGuess = options.event === "repredict";
    adopt(view, options);
    isGuess = false;
  };
  editor.changed.on(({ cause, step }) => {
    const [{ id }, { draft }, depth] = [shell.queue.item, editor, editor.steps.length];
    if (cause === "load") {
      if (memory.drafts[id]) expectSame("A draft outlasts a reload and a visit elsewhere", draft, memory.drafts[id]);
      if (json(memory.states[id]?.[depth]) !== json(draft)) memory.states[id] = [];
      screens = [];
      kind.checkOpened(draft, shell.queue);
    } else if (cause === "history") {
      const rule = "Undo and redo restore the state exactly";
      if (memory.states[id]?.[depth]) expectSame(rule, draft, memory.states[id][depth]);
      if (screens[depth]) expectSame(rule, kind.restorable(), screens[depth]);
      else kind.checkUndone(rule, before, draft);
    } else if (cause === "model" || cause === "display") expectSame("Only a step changes the draft", draft, before);
    else kind.checkStep({ before, draft, step, isGuess });
    if (cause === "display") return;
    // Beyond this depth the history forgets its oldest steps.
    memory.states[id] = depth < 199 ? Object.assign(memory.states[id] ?? [], { [depth]: draft }) : [];
    screens = depth < 199 ? Object.assign(screens, { [depth]: kind.restorable() }) : [];
    if (shell.queue.draft.data) memory.drafts[id] = draft;
    before = structuredClone(draft);
    remember();
  });
}

function checkKeys() {
  const { keymap } = shell;
  const active = keymap.groups.flatMap(({ commands }) => commands).filter(({ id }) => keymap.can(id));
  const keys = active.flatMap(({ id }) => keymap.keysOf(id));
  const shared = keys.filter((key, n) => keys.indexOf(key) !== n);
  const robbed = active.filter(({ id, keys }) => keys.length && !keymap.keysOf(id).length && !kind.mayLoseKeys.includes(id));
  if (shared.length || robbed.length) fault("Two commands never share a key", shared, robbed.map(({ id }) => id));
  return Object.fromEntries(active.map(({ id }) => [id, keymap.keysOf(id)]));
}

function checkDraft() {
  const { draft: keeper, storage, item } = shell.queue;
  kind.checkScreen("The screen shows the draft", workspace);
  if (keeper.data) expectSame("The draft that is kept is the one on the screen", bare(keeper.data), editor.draft);
  const copy = storage.get(`draft:${item.id}`);
  const isKept = json(copy?.data) === json(keeper.data) || (copy && json(written[keeper.key]?.data) === json(keeper.data));
  if (keeper.unsent && !isKept) fault("The browser has what the server lacks", keeper.state, keeper.data.mark, copy?.data.mark);
}

/** What is still to happen before the page is at rest. */
function unmet() {
  const panel = one("#sidebar:not([hidden]) #panel");
  // While Accept asks its question, the screen stays as it was.
  const isHeld = workspace.predictor.pending && (kind.holds || one("dialog:modal"));
  const conditions = {
    requests: underWay > 0,
    saving: /saving|offline/.test(one("#saving").dataset.state),
    view: !editor.current && !isHeld,
    panel: !isHeld && /cannot be reached|Parsing…|Loading…|not be loaded/.test(panel?.textContent) && !one("#panel [aria-invalid]"),
    address: !location.pathname.endsWith(`/${shell.queue.item?.id}`),
    ...kind.unmet(workspace),
  };
  return shell.queue.item ? Object.keys(conditions).filter((name) => conditions[name]) : [];
}

Object.assign(probe, {
  /** The open sentence's draft is about to be used up, or replaced from elsewhere. */
  forget() {
    for (const kept of [memory.drafts, memory.states]) delete kept[shell?.queue.item?.id];
  },

  commands: () => shell.keymap.groups.flatMap(({ commands }) => commands.map(({ id, keys, title }) => ({ id, keys, title }))),

  /** A sentence that opens at the same moment calls it off. */
  back: () => Promise.race([new Promise((done) => (addEventListener("popstate", () => done()), history.back())), sleep(2000)]),

  /** Wait until `condition` gives nothing more to wait for. */
  async until(rule, condition) {
    await hooked;
    for (const start = performance.now(); String(condition() || ""); await sleep(5))
      if (performance.now() - start > 30_000) return fault(rule, condition(), one("#panel").textContent.slice(0, 300));
  },

  /** Wait as a person does for a sentence, but not for answers that the keys do not depend on. */
  async calm() {
    const isBusy = () => !one("#workspace[aria-busy=false]:not([data-unseen], [data-stage=loading])");
    await probe.until("The page does not hang", isBusy);
    return probe.look();
  },

  async rest() {
    await probe.calm();
    await new Promise(requestAnimationFrame);
    await probe.until("Every panel and the server's draft follow the state", unmet);
    return probe.calm();
  },

  async look() {
    await hooked;
    const { item, draft } = shell.queue;
    if (item) checkDraft();
    const focused = document.activeElement;
    const open = { chooser: "#question *", picker: ".picker", dialog: "dialog:modal" };
    return {
      item: item && { id: item.id, name: item.name, status: item.status, disputes: item.review?.disputes.length ?? 0 },
      editable: shell.editable,
      stage: one("#workspace").dataset.stage,
      busy: one("#workspace").ariaBusy === "true",
      asking: Object.keys(open).findLast((name) => one(open[name])) ?? "",
      notice: all("#notice > button").map((choice) => choice.textContent),
      home: focused.matches("#canvas, #cell"),
      saving: draft?.state ?? "",
      panel: one("#sidebar:not([hidden])")?.dataset.panel ?? "",
      enabled: checkKeys(),
      // As text, which crosses to Python much faster.
      state: JSON.stringify({ draft: editor.draft, depth: editor.steps.length, ...kind.facts(workspace) }),
      ...Object.fromEntries(["ran", "presses", "toasts", "events"].map((name) => [name, probe[name].splice(0)])),
      faults: memory.faults.splice(0),
      accepts: memory.requests.filter(({ action }) => action === "accept").map(({ item }) => item),
    };
  },

  /** The middle of one of the matching elements that the mouse can reach. `share`, from 0 to 1, says of which. */
  spot(selector, share, text) {
    const found = all(selector).filter((element) => !element.disabled && element.checkVisibility({ visibilityProperty: true }));
    const named = found.filter((element) => !text || [element, element.firstChild].some((part) => part?.textContent === text));
    const first = Math.floor(share * named.length);
    for (const element of [...named.slice(first), ...named.slice(0, first)]) {
      if (!element.closest("svg")) element.scrollIntoView({ block: "nearest", inline: "nearest" });
      const { x, y, width, height } = element.getBoundingClientRect();
      const hit = document.elementFromPoint(x + width / 2, y + height / 2);
      if (element.contains(hit) || hit?.closest("#cursor") || (element.closest("svg") && hit?.closest(".part")))
        return [x + width / 2, y + height / 2];
    }
    return null;
  },
});
