// What the probe knows of trees.

const partsOf = ({ tokens, nodes, gaps }) =>
  new Map([...tokens.map((part, n) => [`t${n}`, part]), ...nodes.map((part) => [`n${part.id}`, part]), ...gaps.map((part) => [`g${part.id}`, part])]);

function spanOf(tree, ref) {
  const parts = partsOf(tree);
  const isUnder = (other) => other === ref || (other !== "n0" && isUnder(`n${parts.get(other).parent}`));
  return [...tree.tokens.keys()].filter((n) => isUnder(`t${n}`));
}

/** Each part's parent, label, function and index, and a token's word. */
const described = (tree) =>
  Object.fromEntries(
    [...partsOf(tree)].map(([ref, part]) => [
      ref,
      [`n${part.parent}`, part.pos ?? (part.category || "?"), part.function, part.coindex, ref[0] === "t" ? part.form : ""],
    ]),
  );

/** Without the ids, which differ between a preview and the tree that is taken. */
function bracketed(parts, top = "n0") {
  const below = Object.keys(parts).filter((ref) => parts[ref][0] === top);
  return `(${top[0] === "t" ? top : top[0]} ${parts[top]?.slice(1) ?? ""} ${below.map((ref) => bracketed(parts, ref)).sort()})`;
}

function flawsOf(tree) {
  const parts = partsOf(tree);
  const indices = [...parts.values()].flatMap(({ coindex }) => [...new Set(coindex.split("=").filter(Boolean))]);
  return {
    "dangling index": indices.filter((name) => indices.indexOf(name) === indices.lastIndexOf(name)).length,
    "empty category": tree.nodes.filter(({ category }) => !category).length,
    "edge to the parent": tree.secondary.filter(({ child, parent }) => parent === `n${parts.get(child).parent}`).length,
  };
}

const kind = {
  /** A prediction that would take away the part at the cursor waits until the cursor moves. */
  holds: true,
  mayLoseKeys: ["word", "doubt", "doubt-back", "link"],

  screen() {
    const read = (part) => {
      const [name, role, index, word] = [".name", ".function", ".index", ".word"].map((of) => part.querySelector(of)?.textContent ?? "");
      return [part.dataset.ref, [part.dataset.parent, name, role, index, part.matches(".token") ? word : ""]];
    };
    return { parts: Object.fromEntries(all("#canvas .part:not(.root)").map(read)), isWhole: !one("#canvas .folded") };
  },

  restorable: () => [probe.workspace.editor.view.violations, one("#sentence").textContent],

  isTyping: ({ editor }) => one(".brackets textarea:read-write") && one(".brackets textarea").value !== editor.view.text,

  checkScreen(rule, { editor }, tree = editor.preview?.tree ?? editor.draft.tree) {
    const [{ parts, isWhole }, wanted] = [kind.screen(), described(tree)];
    expectSame(rule, parts, isWhole ? wanted : Object.fromEntries(Object.keys(parts).map((ref) => [ref, wanted[ref]])));
    if (isWhole) expectSame(rule, all("#canvas .secondary").length, tree.secondary.length);
    if (isWhole && !editor.preview)
      expectSame(rule, all("#canvas .part:has(.change-dot)").map(({ dataset }) => dataset.ref).sort(), [...new Set(editor.unseen.map(({ at }) => at))].sort());
    for (const cell of all("#canvas .part [data-tier=gloss]:not(.suggested)")) {
      const { extra } = partsOf(tree).get(cell.closest(".part").dataset.ref);
      const [text, gloss] = [(cell.querySelector("text") ?? cell).textContent, extra.find(([name]) => name === "gloss")?.[1] ?? ""];
      if (!text.endsWith("…")) expectSame(rule, text, gloss);
    }
  },

  checkStored(rule, tree, pressedOn) {
    kind.checkScreen(rule, probe.workspace, tree);
    if (pressedOn?.isWhole) expectSame(rule, bracketed(described(tree)), bracketed(pressedOn.parts));
    if (one(".brackets [aria-invalid]")) fault(rule, "The text has an error.");
  },

  /** Here the file's own tags begin with “given”. The walk's own imports have no flaws. */
  checkOpened({ tree }, { item, draft }) {
    for (const { form, pos, morph } of item.analysis || draft.data ? [] : tree.tokens)
      if (form.startsWith("given")) expectSame("A guess never replaces a given value", [pos, morph], ["SCONJ", ""]);
    if (!item.review) kind.checkFlaws({ tokens: [], nodes: [], gaps: [], secondary: [] }, tree);
  },

  checkUndone() {},

  checkFlaws(before, tree) {
    const [old, flaws] = [flawsOf(before), flawsOf(tree)];
    for (const name in flaws) if (flaws[name] > old[name]) fault("No edit leaves a flaw", name, json(before), json(tree));
  },

  checkStep({ before, draft, step, isGuess }) {
    kind.checkFlaws(before.tree, draft.tree);
    const retagged = step?.field === "label" && /^zq\d+x$/.test(step.value) ? step.refs : [];
    for (const ref of retagged) if (partsOf(draft.tree).get(ref).morph) fault("A new tag takes the old one's morphology away", ref);
    if (!isGuess) return;
    const rule = "A guess never replaces a given value";
    const [old, parts] = [partsOf(before.tree), partsOf(draft.tree)];
    const forms = ({ tokens }) => tokens.map(({ form }) => form);
    expectSame(rule, forms(draft.tree), forms(before.tree));
    const isListed = ({ guessed = [] }, { child, parent }) => guessed.some((ends) => json(ends) === json([child, parent]));
    for (const edge of before.tree.secondary.filter((one) => !isListed(before, one)))
      if (isListed(draft, edge) || !draft.tree.secondary.some((one) => json(one) === json(edge))) fault(rule, json(edge), json(before), json(draft));
    for (const ends of draft.guessed ?? [])
      if (draft.blocked.some(({ tokens, parent }) => json([tokens, parent]) === json(ends.map((ref) => spanOf(draft.tree, ref)))))
        fault("A removed edge never returns", json(ends), json(draft));
    const tiers = (tree) => [tree.meta, [...partsOf(tree)].flatMap(([ref, { extra }]) => (extra.length ? [json([ref, extra])] : [])).sort()];
    expectSame(rule, tiers(draft.tree), tiers(before.tree));
    for (const [ref, locks] of Object.entries(before.locks)) {
      // A morphology goes with a tag that the person has blocked.
      const held = locks.filter((lock) => lock !== "morph" || old.get(ref).pos === parts.get(ref).pos);
      const fields = held.flatMap((lock) => ({ gap: ["form", "pos", "function", "position"], span: [], parent: [] })[lock] ?? [lock]);
      const values = (tree, part) => part && [ref, fields.map((field) => part[field]), ref[0] === "n" && spanOf(tree, ref)];
      const [found, wanted] = [values(draft.tree, parts.get(ref)), values(before.tree, old.get(ref))];
      if (json(found) !== json(wanted)) fault(rule, json(found), json(wanted), json(before), json(draft));
    }
  },

  unmet({ editor, predictor }) {
    const area = one("#sidebar:not([hidden]) .brackets textarea:not(:focus, [aria-invalid])");
    const preview = one("#sidebar:not([hidden]) .question") && !editor.preview;
    return predictor.pending ? {} : { text: area && (area.value !== editor.view.text || area.ariaBusy === "true"), preview };
  },

  facts: ({ editor, cursor }) => ({
    cursor: cursor.ref,
    selection: cursor.selection,
    preview: editor.preview !== null,
    outlined: Boolean(one("#canvas .outline")),
    faulty: Boolean(one(".brackets [aria-invalid]")),
    answers: all(".questions .constraints li").length,
  }),
};
