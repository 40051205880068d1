import { read, report } from "./data.js";
import { bar, el } from "./dom.js";
import { memoryView } from "./memory.js";
import { occupancyView } from "./occupancy.js";
import { rooflineView } from "./roofline.js";
import { withMetric } from "./tooltip.js";

/**
 * What does not exist here is left out. What should have been measured and was not is shown as missing.
 * @param {Launch} launch @param {Group} group
 */
function shownReadings(launch, group) {
  const readings = group.metrics
    .map((name) => read(launch, name))
    .filter(({ number, gap }) =>
      gap ? gap.on_chip && launch.counted && (gap.applies || !group.hide_zero) : number !== 0 || !group.hide_zero,
    );
  return group.sorted ? readings.sort((a, b) => (b.number ?? 0) - (a.number ?? 0)) : readings;
}

/** @param {Launch} launch @param {Reading[]} readings @param {boolean} bars */
export function readingList(launch, readings, bars) {
  const largest = Math.max(...readings.map(({ number }) => number ?? 0));
  const rows = readings.map(({ metric, number, gap, text, label }) => {
    const full = metric.unit === "share" ? 1 : metric.unit === "percent" ? 100 : largest;
    const remark = gap?.reason ?? label;
    return el(
      "div",
      { class: "reading" },
      el("dt", {}, withMetric(el("span", {}, metric.title), launch, metric.name)),
      bars && el("dd", {}, number !== null && bar(number / (full || 1))),
      el("dd", { class: gap ? "number missing" : "number" }, text),
      remark && el("dd", { class: "remark dim" }, remark),
    );
  });
  return el("dl", { class: bars ? "readings bars" : "readings" }, rows);
}

/** @param {Launch} launch @param {Group} group @returns {Child[]} */
function groupView(launch, group) {
  if (group.show === "roofline") return launch.counted ? rooflineView(launch) : [];
  const readings = shownReadings(launch, group);
  if (readings.length === 0) return [];
  const mostUnfolded = 8;
  const bars = group.show === "bars";
  const folds =
    group.sorted &&
    readings.length > mostUnfolded + 1 &&
    readings.every(({ gap, metric }) => !gap && (!bars || metric.unit === "share"));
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
    const notDrawn = (/** @type {string} */ name) => !diagram?.metrics.includes(name) || read(launch, name).gap;
    const content = [
      ...(diagram ? [diagram.node] : []),
      ...section.groups.flatMap((group) => groupView(launch, { ...group, metrics: group.metrics.filter(notDrawn) })),
      ...launch.remarks[index].map((remark) => el("p", {}, remark)),
      ...(shows("occupancy.theoretical") ? occupancyView(launch) : []),
    ];
    if (code && section.groups.some((group) => group.show === "hot_lines")) besideCode.push(...content);
    else if (content.length > 0) cards.push(card(section.id, section.title, section.doc, content));
  });
  return [el("div", { class: "cards" }, cards), code && card("code", "Source and SASS", "", [code, ...besideCode])];
}
