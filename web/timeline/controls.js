import { button, el } from "../shared/dom.js";
import { hoverText } from "./details.js";

/** @typedef {import("./chart.js").TimelineChart} Chart */

const zoomStep = 2;
const panStep = 0.2;
const leastDrag = 4;
const wheelPixelsToDouble = 200;

/** @param {Chart} chart */
function viewActions(chart) {
  return {
    zoomIn: () => chart.shown.zoom(zoomStep, chart.pivot()),
    zoomOut: () => chart.shown.zoom(1 / zoomStep, chart.pivot()),
    showAll: () => chart.shown.place(0, 0, Infinity),
  };
}

/** @param {Chart} chart */
export function listenToPointer(chart) {
  const { node, shown, painter } = chart;
  const tip = document.body.appendChild(el("div", { id: "tooltip", role: "tooltip", hidden: "" }));
  /** @type {{ x: number, y: number, time: number, scroll: number, moved: boolean } | undefined} */
  let drag;

  const hover = (/** @type {PointerEvent} */ event) => {
    const item = chart.itemUnder(event);
    tip.hidden = !item;
    if (!item) return;
    tip.textContent = hoverText(item);
    tip.style.left = `${Math.max(8, Math.min(event.clientX + 12, document.documentElement.clientWidth - tip.offsetWidth - 8))}px`;
    tip.style.top = `${event.clientY + 16}px`;
  };
  node.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || !(event.target instanceof HTMLCanvasElement)) return;
    drag = { x: event.clientX, y: event.clientY, time: shown.from, scroll: node.scrollTop, moved: false };
    node.setPointerCapture(event.pointerId);
  });
  node.addEventListener("pointermove", (event) => {
    if (!drag) return hover(event);
    const [right, down] = [event.clientX - drag.x, event.clientY - drag.y];
    drag.moved ||= Math.hypot(right, down) >= leastDrag;
    if (!drag.moved) return;
    tip.hidden = true;
    shown.place(drag.time, right / painter.width);
    node.scrollTop = drag.scroll - down;
  });
  node.addEventListener("pointerup", (event) => {
    if (drag && !drag.moved) chart.select(chart.itemUnder(event));
    drag = undefined;
  });
  node.addEventListener("pointercancel", () => (drag = undefined));
  node.addEventListener("dblclick", () => chart.fitSelection());
  for (const name of ["pointerleave", "wheel", "keydown"]) node.addEventListener(name, () => (tip.hidden = true));

  const onWheel = (/** @type {WheelEvent} */ event) => {
    // Over the rows' names, the wheel scrolls.
    if (!(event.target instanceof HTMLCanvasElement)) return;
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 40;
    const [right, down] = [event.deltaX * unit, event.deltaY * unit];
    if (event.shiftKey || Math.abs(right) > Math.abs(down)) shown.pan((right || down) / painter.width);
    else shown.zoom(2 ** (-down / wheelPixelsToDouble), chart.timeUnder(event));
  };
  node.addEventListener("wheel", onWheel, { passive: false });
}

/** @param {Chart} chart @param {HTMLInputElement} search */
export function listenToKeys(chart, search) {
  const { zoomIn, zoomOut, showAll } = viewActions(chart);
  /** @type {Record<string, () => void>} */
  const anywhere = {
    "+": zoomIn,
    "=": zoomIn,
    w: zoomIn,
    "-": zoomOut,
    s: zoomOut,
    a: () => chart.shown.pan(-panStep),
    d: () => chart.shown.pan(panStep),
    0: showAll,
    f: () => chart.fitSelection(),
    n: () => chart.selectMatch(1),
    p: () => chart.selectMatch(-1),
    "/": () => {
      search.focus();
      search.select();
    },
  };
  /** @type {Record<string, () => void>} these keep their usual meaning elsewhere */
  const inChart = {
    ArrowLeft: () => chart.step(-1, 0),
    ArrowRight: () => chart.step(1, 0),
    ArrowUp: () => chart.step(0, -1),
    ArrowDown: () => chart.step(0, 1),
    Home: () => chart.step(-Infinity, 0),
    End: () => chart.step(Infinity, 0),
    Escape: () => chart.select(undefined),
  };
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    /** @type {Record<string, () => void>} */
    const inSearch = { Enter: () => chart.selectMatch(event.shiftKey ? -1 : 1), Escape: () => chart.node.focus() };
    const own = event.target === chart.node ? inChart[event.key] : undefined;
    const action = event.target === search ? inSearch[event.key] : (own ?? anywhere[event.key.toLowerCase()]);
    if (!action) return;
    event.preventDefault();
    action();
  });
}

/** @param {string} text @param {string} label @param {() => void} action */
export function toolButton(text, label, action) {
  const node = button("tool", action, text);
  node.title = node.ariaLabel = label;
  return node;
}

/** @param {Chart} chart */
export function zoomButtons(chart) {
  const { zoomIn, zoomOut, showAll } = viewActions(chart);
  return [
    toolButton("+", "Zoom in", zoomIn),
    toolButton("−", "Zoom out", zoomOut),
    toolButton("All", "Show all", showAll),
  ];
}

export function keysView() {
  const keys = [
    ["wheel|W|S", "zoom"],
    ["drag|A|D", "pan"],
    ["click|←|→|↑|↓", "select"],
    ["double click|F", "zoom to it"],
    ["0", "show all"],
    ["/", "search"],
    ["N|P", "next, previous match"],
  ];
  const caps = (/** @type {string} */ names) => names.split("|").map((name) => el("kbd", {}, name));
  return el(
    "p",
    { id: "keys", class: "dim" },
    keys.map(([names, meaning]) => el("span", {}, caps(names), meaning)),
  );
}
