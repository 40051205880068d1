import { badge, bar, el, foldedList, notice, plainTable } from "../shared/dom.js";
import { launchLink } from "./address.js";
import { fileName } from "./data.js";
import { formulaView, meaning, withTooltip } from "./tooltip.js";

const directionTones = { faster: "good", slower: "error", noise: "info", not_comparable: "warning" };

/** @param {KernelChange} change */
function timesView({ before, after, direction }) {
  const longest = Math.max(before.ns ?? 0, after.ns ?? 0);
  const row = (/** @type {string} */ title, /** @type {Time} */ { ns, text }, /** @type {string} */ tone) => [
    el("span", { class: "dim" }, title),
    el("span", { class: tone }, ns !== null && bar(ns / longest)),
    el("span", { class: "number" }, text),
  ];
  return el("div", { class: "times" }, row("before", before, "before"), row("after", after, directionTones[direction]));
}

/** @param {Finding} finding */
function introducedView({ message, rule, location, advice }) {
  const line = location?.file && `${fileName(location.file)}:${location.line}  ${(location.text ?? "").trim()}`;
  return el(
    "div",
    { class: "introduced" },
    notice("error", "introduced", `${message} [${rule}]`),
    line && el("p", { class: "place" }, el("code", {}, line)),
    advice && el("p", {}, el("strong", {}, "Try: "), advice),
  );
}

/** @param {KernelChange} change */
function linesView({ lines, lines_title: title }) {
  const rows = lines.map(([place, before, after, text]) => [place, before, after, el("code", {}, text)]);
  return (
    rows.length > 0 && el("div", { class: "lines" }, plainTable([title, "before", "after", "source"], rows, [1, 2]))
  );
}

/** @param {DiffData} diff @param {KernelChange} change */
function changeView(diff, change) {
  const explained = (/** @type {string} */ title, /** @type {MetricDoc} */ metric) =>
    withTooltip(el("span", {}, title), () => [...meaning(metric.doc, metric.caveat), formulaView(metric)]);
  const rows = change.figures.map(({ title, before, after, metric }) => [
    metric === null ? title : explained(title, diff.metrics[metric]),
    before,
    after,
  ]);
  if (change.verdicts[0] !== change.verdicts[1]) rows.unshift(["Verdict", ...change.verdicts]);
  return el(
    "article",
    { class: "entry" },
    el("h3", {}, launchLink(change.launch, change.name), badge(directionTones[change.direction], change.summary)),
    timesView(change),
    change.fixed.map(({ title, rule }) => notice("good", "fixed", `${title} [${rule}]`)),
    change.introduced.map(introducedView),
    rows.length > 0 && plainTable(["what changed", "before", "after"], rows, [1, 2]),
    linesView(change),
  );
}

/** @param {DiffData} diff */
export function diffView(diff) {
  const quiet = (/** @type {KernelChange} */ change) =>
    change.direction === "noise" &&
    change.figures.every(({ metric }) => metric === null) &&
    change.fixed.length + change.introduced.length === 0;
  const view = (/** @type {KernelChange} */ change) => changeView(diff, change);
  const order = diff.is_paired ? "The pairs are in the order that was given" : "The largest change in time comes first";
  const troubles = [diff.before.program_failure, ...diff.before.problems];
  return el(
    "section",
    { class: "card diff" },
    el("h2", {}, "Changes"),
    ["Before", "After"].map((side, i) => el("p", { class: "way" }, el("strong", {}, `${side}: `), diff.names[i])),
    el("p", { class: "dim" }, `${order}. The report below is of the later capture.`),
    troubles.map((trouble) => trouble && notice("error", "before", trouble)),
    diff.changes.length === 0 && notice("error", "problem", "The captures have no kernel in common."),
    foldedList(
      diff.changes.filter((change) => !quiet(change)),
      30,
      "more",
      view,
    ),
    foldedList(diff.changes.filter(quiet), 0, "within noise", view),
    diff.only_before.length > 0 && notice("info", "only before", diff.only_before.join(", ")),
    diff.only_after.length > 0 && notice("info", "only after", diff.only_after.join(", ")),
  );
}
