import { bar, el } from "../shared/dom.js";
import { read, report } from "./data.js";
import { memoryView } from "./memory.js";
import { occupancyView } from "./occupancy.js";
import { rooflineView } from "./roofline.js";
import { withMetric } from "./tooltip.js";

/** @param {Launch} launch @param {Reading[]} readings @param {boolean} bars */
export function readingList(launch, readings, bars) {
  const largest = Math.max(...readings.map(({ number }) => number ?? 0));
  const rows = readings.map(({ metric, number, missing, text, label }) => {
    const full = metric.full_scale ?? largest;
    const remark = missing ?? label;
    return el(
      "div",
      { class: "reading" },
      el("dt", {}, withMetric(el("span", {}, metric.title), launch, metric.name)),
      bars && el("dd", {}, number !== null && bar(number / (full || 1))),
      el("dd", { class: number === null ? "number missing" : "number" }, text),
      remark && el("dd", { class: "remark dim" }, remark),
    );
  });
  return el("dl", { class: bars ? "readings bars" : "readings" }, rows);
}

/** @param {Launch} launch @param {Group} group @param {Reading[]} readings @returns {Child[]} */
function groupView(launch, group, readings) {
  if (group.show === "roofline") return launch.counted ? rooflineView(launch) : [];
  if (readings.length === 0) return [];
  const mostUnfolded = 8;
  const bars = group.show === "bars";
  const folds =
    group.sorted &&
    readings.length > mostUnfolded + 1 &&
    readings.every(({ number, metric }) => number !== null && (!bars || metric.unit === "share"));
  const rest = folds ? readings.splice(mostUnfolded) : [];
  return [
    group.title && el("h4", {}, group.title),
    readingList(launch, readings, bars),
    folds && el("details", {}, el("summary", {}, `${rest.length} smaller`), readingList(launch, rest, bars)),
  ];
}

/** @param {string} id @param {string} title @param {string} doc @param {Child[]} content */
export function card(id, title, doc, content) {
  return el(
    "section",
    { class: "card", "data-section": id },
    el("h3", {}, title),
    doc && el("p", { class: "dim" }, doc),
    content,
  );
}

/**
 * One card for each section that has something to show; the code comes last, at full width.
 * @param {Launch} launch @param {HTMLElement | undefined} code
 */
export function sectionCards(launch, code) {
  /** @type {HTMLElement[]} */
  const cards = [];
  /** @type {Child[]} */
  const besideCode = [];
  report.sections.forEach((section, index) => {
    const shows = (/** @type {string} */ name) => section.groups.some((group) => group.metrics.includes(name));
    const diagram = shows("l2.hit_rate") && launch.counted ? memoryView(launch) : null;
    const notDrawn = (/** @type {Reading} */ { metric, number }) =>
      number === null || !diagram?.metrics.includes(metric.name);
    const readings = launch.shown[index].map((list) =>
      report.metric_lists[list].map((metric) => read(launch, report.metrics[metric].name)).filter(notDrawn),
    );
    const content = [
      ...(diagram ? [diagram.node] : []),
      ...section.groups.flatMap((group, i) => groupView(launch, group, readings[i])),
      ...launch.remarks[index].map((remark) => el("p", {}, remark)),
      ...(shows("occupancy.theoretical") ? occupancyView(launch) : []),
    ];
    if (code && section.groups.some((group) => group.show === "hot_lines")) besideCode.push(...content);
    else if (content.length > 0) cards.push(card(section.id, section.title, section.doc, content));
  });
  return [el("div", { class: "cards" }, cards), code && card("code", "Source and SASS", "", [code, ...besideCode])];
}
