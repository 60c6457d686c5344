/**
 * The mouse on the drawing or the outline: click to select, drag over words for a range, drag a label to reattach, drag
 * the paper to pan.
 */

import { fill, svg } from "../../core/view/dom.js";
import { typeahead } from "../../core/input/typeahead.js";
import { ROOT, isNode, isToken } from "../model/outline.js";

/**
 * @import {Ref} from "../model/outline.js"
 * @import {Workspace} from "../workspace.js"
 * @typedef {{move?: (event: PointerEvent) => void, drop?: (event: PointerEvent) => void, click?: () => void}} Gesture
 */

const DRAG_DISTANCE = 5;
/** How near a label a drop has to be, in the drawing's units. */
const REACH = 16;
const EDGE = 24;
/** Turns of the wheel are one event in the log until it has rested this long. */
const WHEEL_PAUSE = 500;

/** The node under the pointer among those that are pinned above the outline. @param {PointerEvent} event */
const pinnedAt = ({ clientX, clientY }) =>
  document.elementFromPoint(clientX, clientY)?.closest("#path [data-ref]")?.getAttribute("data-ref");

/**
 * The label nearest to the pointer, if it is near enough.
 * @param {Workspace} workspace
 * @param {PointerEvent} event
 */
function labelAt({ canvas }, event) {
  const pinned = pinnedAt(event);
  if (pinned) return pinned;
  const { x, y } = canvas.viewport.locate(event);
  const boxes = [...(canvas.layout?.boxes.values() ?? [])];
  const distances = boxes.map((box) =>
    Math.hypot(Math.max(0, Math.abs(box.x - x) - box.width / 2), Math.max(0, Math.abs(box.y - y) - 10)),
  );
  const least = Math.min(...distances);
  return least < REACH ? boxes[distances.indexOf(least)].ref : null;
}

/**
 * Dragging against the frame's edge brings more of the tree in.
 * @param {Workspace} workspace
 * @param {PointerEvent} event
 */
function panAtEdge({ canvas }, event) {
  const { clientX, clientY } = event;
  const { left, right, top, bottom } = canvas.frame.getBoundingClientRect();
  const { cut } = canvas.viewport;
  const dx = clientX < left + EDGE && cut.left ? EDGE : clientX > right - EDGE && cut.right ? -EDGE : 0;
  const dy = clientY < top + EDGE && cut.top ? EDGE : clientY > bottom - EDGE && cut.bottom ? -EDGE : 0;
  if (!pinnedAt(event)) canvas.viewport.pan(dx, dy);
}

/** The word, gap or folded node at a point of the tree. @param {Workspace} workspace @param {{x: number, y: number}} point */
function wordAt({ canvas: { layout }, cursor }, { x, y }) {
  if (!layout || "columns" in layout) return layout?.columns.find((column) => Math.abs(column.x - x) <= column.width / 2)?.ref;
  const line = layout.lines.find(({ bottom }) => y < bottom);
  const distance = (/** @type {Ref} */ ref) => {
    const { from = 0, to = 0 } = layout.entries.get(ref) ?? {};
    return Math.max(from - x, x - to);
  };
  return line?.refs.filter((ref) => !isNode(ref) || cursor.folded.has(ref)).sort((a, b) => distance(a) - distance(b))[0];
}

/** @param {Workspace} workspace @param {PointerEvent} start @returns {Gesture} */
function onPaper({ canvas, cursor, chooser, shell }, start) {
  let last = start;
  return {
    move(event) {
      canvas.viewport.pan(event.clientX - last.clientX, event.clientY - last.clientY);
      last = event;
    },
    drop: () => shell.log.record("view", { action: "pan", ref: cursor.ref }),
    click: () => (chooser.finish ? chooser.finish(null) : cursor.select([])),
  };
}

/** @param {Workspace} workspace @param {Ref} ref @returns {Gesture} */
function onWord(workspace, ref) {
  const { canvas, cursor } = workspace;
  return {
    move(event) {
      const over = wordAt(workspace, canvas.viewport.locate(event));
      if (over && (over !== cursor.ref || !cursor.selection.includes(ref))) cursor.extend(over);
    },
  };
}

/** @param {Workspace} workspace @param {Ref} ref @param {() => void} click @returns {Gesture} */
function onLabel(workspace, ref, click) {
  const { canvas, cursor, editor } = workspace;
  if (ref === ROOT || !workspace.editable) return { click };
  return {
    click,
    move(event) {
      const from = canvas.layout?.boxes.get(ref) ?? { x: 0, y: 0 };
      const to = canvas.viewport.locate(event);
      const target = labelAt(workspace, event);
      panAtEdge(workspace, event);
      canvas.mark("target", target && target !== ref ? [target] : []);
      fill(canvas.overlay, svg("path", { class: "tether", d: `M${from.x} ${from.y}L${to.x} ${to.y}` }));
    },
    drop(event) {
      const parent = labelAt(workspace, event);
      if (parent && parent !== ref) editor.apply({ type: "move", refs: cursor.targets, parent });
    },
  };
}

/** @param {Workspace} workspace @param {PointerEvent} event @returns {Gesture} */
function begin(workspace, event) {
  const { cursor, chooser, shell } = workspace;
  const target = /** @type {Element} */ (event.target);
  const link = target.closest(".secondary")?.getAttribute("data-child");
  const ref = target.closest("[data-ref]")?.getAttribute("data-ref") ?? link;
  if (!ref) return onPaper(workspace, event);
  if (chooser.finish) return { click: () => chooser.finish?.(ref) };
  if (target.closest(".handle")) return { click: () => (cursor.select([], ref), shell.keymap.run("fold")) };
  if (target.closest("#path")) return { click: () => cursor.select([], ref) };
  if (event.shiftKey) return { click: () => cursor.extend(ref) };
  const word = target.matches(".word, .cell, .number, .roof, #words text");
  if (event.ctrlKey || event.metaKey) {
    // The part at the cursor looks selected, so adding to it keeps it.
    if (!cursor.selection.length && cursor.ref !== ref) cursor.toggle(cursor.ref);
    cursor.toggle(ref);
    return word ? onWord(workspace, ref) : {};
  }
  const again = cursor.targets.includes(ref);
  cursor.select(again && !word ? cursor.selection : [], ref);
  if (word) return onWord(workspace, ref);
  const command = target.matches(".function, .role") ? "function" : again && !link ? "label" : null;
  return onLabel(workspace, ref, () => command && shell.keymap.run(command));
}

/** @param {Workspace} workspace */
export function watchPointer(workspace) {
  const { canvas, predictor, cursor, shell } = workspace;
  canvas.frame.addEventListener("pointerdown", (start) => {
    if (start.button !== 0 || !start.isPrimary) return;
    const release = predictor.hold();
    const gesture = begin(workspace, start);
    const listening = new AbortController();
    const { signal } = listening;
    let dragged = false;
    /** @param {PointerEvent} [event] where the button came up, unless the gesture was cancelled */
    const end = (event) => {
      listening.abort();
      canvas.frame.classList.remove("dragging");
      canvas.mark("target", []);
      fill(canvas.overlay);
      if (event && dragged) typeahead.active || gesture.drop?.(event);
      else if (event) gesture.click?.();
      release();
    };
    const onMove = (/** @type {PointerEvent} */ event) => {
      dragged ||= Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > DRAG_DISTANCE;
      canvas.frame.classList.toggle("dragging", dragged);
      if (dragged) gesture.move?.(event);
    };
    addEventListener("pointermove", onMove, { signal });
    addEventListener("pointerup", end, { signal });
    addEventListener("pointercancel", () => end(), { signal });
    addEventListener("keydown", (event) => event.key === "Escape" && end(), { signal });
  });
  let wheeled = -Infinity;
  const onWheel = (/** @type {WheelEvent} */ { timeStamp, ctrlKey, metaKey }) => {
    if (timeStamp - wheeled > WHEEL_PAUSE)
      shell.log.record("view", { action: ctrlKey || metaKey ? "zoom" : "pan", ref: cursor.ref });
    wheeled = timeStamp;
  };
  canvas.frame.addEventListener("wheel", onWheel, { passive: true });
  canvas.frame.addEventListener("dblclick", ({ target }) => {
    if (/** @type {Element} */ (target).matches(".word, .cell"))
      shell.keymap.run(isToken(cursor.ref) ? "respell" : "fold");
  });
}
