import { commandView, el } from "../shared/dom.js";
import { quantity } from "../shared/units.js";
import { subjectOf, timesOf } from "./data.js";
import { durationText, instantText } from "./format.js";

export const kindTitles = {
  kernel: "kernel",
  copy: "copy",
  memset: "memset",
  call: "CUDA call",
  range: "NVTX range",
  lost: "lost samples",
  gap: "idle GPU",
  finding: "place of a finding",
};

/** @param {Item} item */
function itemName(item) {
  const { title, series } = item.row;
  return series ? `${title} ${quantity(series.permille[item.index] / 1000, "share")}` : (subjectOf(item)?.name ?? "");
}

/** @param {Item} item */
export function hoverText(item) {
  const [start, end] = timesOf(item);
  return `${itemName(item)} ${item.row.series ? "over" : "·"} ${durationText(end - start)}`;
}

/** @param {Item} item @returns {[string, string | false | undefined][]} */
function factsOf(item) {
  const { row, index } = item;
  const [start, end] = timesOf(item);
  const bytes = row.lane?.bytes?.[index] ?? 0;
  const rate = end > start ? `, at ${quantity((bytes / (end - start)) * 1e9, "byte/s")}` : "";
  const gap = row.group === "gpu" && index > 0 && Math.max(0, start - row.spans.reach[index - 1]);
  const unsampled = row.lane?.unsampled?.[index];
  /** @type {[string, string][]} */
  const sampled = unsampled ? [["Sampled figures", `none: ${unsampled}`]] : (subjectOf(item)?.sampled ?? []);
  return [
    ["Duration", durationText(end - start)],
    ["Start", instantText(start)],
    ["End", instantText(end)],
    ["Row", row.title],
    ["Gap before it", gap !== false && `${durationText(gap)} in this row`],
    ["Size", bytes > 0 && quantity(bytes, "byte") + rate],
    ["Meaning", row.series?.doc],
    ...(subjectOf(item)?.details ?? []),
    ...sampled,
  ];
}

/** @param {Item | undefined} item */
export function detailsView(item) {
  if (!item) return el("p", { class: "dim" }, "Click an event, or press an arrow key, to see its times and details.");
  const subject = subjectOf(item);
  const facts = factsOf(item).flatMap(([label, text]) => (text ? [el("dt", {}, label), el("dd", {}, text)] : []));
  return el(
    "div",
    {},
    el(
      "h2",
      {},
      el("span", { class: "kernel" }, itemName(item)),
      el("span", { class: "dim kind" }, subject ? kindTitles[subject.kind] : "sample"),
    ),
    subject?.command && commandView("To measure a launch like it in full", subject.command),
    el("dl", {}, facts),
  );
}
