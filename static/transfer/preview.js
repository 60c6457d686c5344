// What an import would give: counts, warnings, the first sentences, and the roles of the file's fields.

import { valuesIn } from "../workspace/core/state/tiers.js";
import { fill, h } from "../workspace/core/view/dom.js";
import { draw } from "../platform/analysis.js";
import { all, one } from "../platform/dom.js";

/** @import {Field, ImportPreview} from "../platform/openapi.js" */

const NAMED = 4;

/** @param {number} count @param {string} noun */
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** @param {string} selector @param {Parameters<typeof fill>[1]} content none hides the element */
function show(selector, content) {
  const element = one(selector);
  element.hidden = Array.isArray(content) ? !content.length : !content;
  fill(element.querySelector(":scope > ul, :scope > .roles") ?? element, content);
}

/** @param {Partial<ImportPreview>} preview */
function countsLine({ counts = {}, fraction = 1 }) {
  if (counts.entries) return `${counts.entries.toLocaleString("en")} ${counts.entries === 1 ? "entry" : "entries"} · ${counted(counts.senses, "sense")}`;
  if (!counts.sentences) return "";
  const parts = [
    counts.files > 1 && counted(counts.files, "file"),
    counted(counts.sentences, "sentence"),
    counted(counts.tokens, one("#import").dataset.unit ?? ""),
    counts.morphemes > counts.tokens && counted(counts.morphemes, "morpheme"),
    counts.doubtful > 0 && `${counts.doubtful.toLocaleString("en")} flagged`,
  ];
  const line = parts.filter(Boolean).join(" · ");
  if (fraction === 1) return line;
  const all = fraction ? `, so about ${Number((counts.sentences / fraction).toPrecision(2)).toLocaleString("en")} sentences in all` : "";
  return `${line} in the first ${Math.max(1, Math.round(100 * fraction))}%${all}. The rest is checked by the import.`;
}

/** @param {Partial<ImportPreview>} preview */
function outcome({ documents = [], versions = 0, fraction, purpose, is_analysed, updates = [] }) {
  const every = purpose === "update" ? updates : documents.map(({ name }) => name);
  const names = every.slice(0, NAMED);
  const recordings = new Set(documents.flatMap((document) => document.recordings)).size;
  const listed = `${names.join(", ")}${every.length > NAMED ? ", …" : "."}`;
  const sentences = [
    purpose === "update" && updates.length > 0 && `It has sentences of ${listed} Nothing changes until you apply the update.`,
    documents.length > 1 && (fraction === 1 ? `${documents.length} new documents: ${listed}` : "Each file becomes a document."),
    recordings > 0 && `${counted(recordings, "recording")} will be attached.`,
    versions > 0 && `${counted(versions, "sentence")} that the project has will get this person's annotation. Any that is accepted already stays so, and goes to an adjudicator.`,
    purpose === "sentences" && is_analysed && "The analyses in the file are left out. To keep them, say that it is for something else.",
  ];
  return sentences.filter(Boolean).join(" ");
}

/**
 * Leaves that have glosses and no phrases yet are drawn as glossed text, which shows what each field was taken for.
 * @param {any} analysis a tree or a glossed sentence, whose fields with defaults may be missing
 */
function shown(analysis) {
  /** @type {Partial<import("../platform/openapi.js").Tree>} */
  const { tokens = [], nodes = [], meta = [] } = analysis;
  const words = tokens.map(({ form, pos, extra = [] }) => {
    const [gloss] = valuesIn(extra, "gloss");
    const [cut = ""] = valuesIn(extra, "morphemes");
    return { form, pos, morphemes: cut || gloss ? [{ form: cut, gloss }] : [] };
  });
  if (nodes.length || !words.some(({ morphemes }) => morphemes.length)) return analysis;
  return { words, translations: meta.filter(([name]) => name.startsWith("translation")) };
}

/** Its name, and who says it when. @param {string | number} name @param {{meta?: [string, string][]}} analysis */
function caption(name, { meta = [] }) {
  const [[speaker], [start], [end]] = ["speaker", "start", "end"].map((key) => valuesIn(meta, key));
  const time = start && end && Number(end) >= Number(start) && `${Number(start)}–${Number(end)} s`;
  return [name, speaker, time].filter(Boolean).join(" · ");
}

/** A button for each reply, with the roles that it comes to. @param {ImportPreview["questions"][number]} question */
function asking({ text, replies }) {
  const buttons = replies.map(({ title, mapping, sample }) =>
    h(
      "button",
      { type: "button", "data-roles": JSON.stringify(mapping) },
      h("strong", {}, title[0].toUpperCase() + title.slice(1)),
      sample && h("bdi", { class: "muted", title: sample }, sample),
    ),
  );
  return h("div", { class: "notice warn question", role: "group", "aria-label": text }, h("p", {}, text), buttons);
}

/** @param {Partial<ImportPreview> | null} preview null while the first one is being made */
export function showPreview(preview) {
  show("#counts", preview ? countsLine(preview) : "Reading…");
  const questions = preview?.questions ?? [];
  show("#problem", !questions.length && preview?.problem);
  show("#questions", questions.map(asking));
  show("#outcome", preview && !preview.problem && `${outcome(preview)} ${preview.dictionary ?? ""}`.trim());
  show("#warnings", (preview?.warnings ?? []).map((text) => h("li", {}, text)));
  const examples = (preview?.sentences ?? []).map(({ name, analysis }, n) => {
    const drawing = h("div");
    draw(drawing, shown(analysis));
    return h("div", { class: "example" }, h("bdi", { class: "muted", title: name }, caption(name || n + 1, analysis)), drawing);
  });
  show("#sentences", examples);
}

/** The menu that has the focus keeps it. @param {Field[]} fields */
export function showMapping(fields) {
  const focused = /** @type {HTMLElement | null} */ (document.activeElement)?.dataset.field;
  const rows = fields.map(({ name, role, roles, samples, is_option }, n) => {
    const options = Object.entries({ [role]: role, ...roles });
    const order = Object.keys(roles);
    options.sort(([a], [b]) => order.indexOf(a) - order.indexOf(b));
    const menu = h(
      "select",
      { id: `field-${n}`, "data-field": name, "data-is-option": is_option && "true" },
      options.map(([value, title]) => h("option", { value, selected: value === role }, title)),
    );
    const label = h("label", { for: menu.id, title: name }, is_option ? name[0].toUpperCase() + name.slice(1) : name);
    const sample = samples.length > 0 && h("small", { dir: "auto", title: samples.join("\n") }, samples.join(" · "));
    return h("div", { class: is_option ? "field" : "role" }, label, menu, sample);
  });
  show("#options", rows.filter((_, n) => fields[n].is_option));
  show("#mapping", rows.filter((_, n) => !fields[n].is_option));
  all("[data-field]").find(({ dataset }) => dataset.field === focused)?.focus();
}
