import { page } from "../shared/page.js";
import { Spans } from "./spans.js";

export const timeline = /** @type {TimelineData} */ (page.timeline);

/** Lost samples become events of their own, to be seen, found and selected. @returns {Row[]} */
function lostRows() {
  if (timeline.losses.length === 0) return [];
  const meaning = "The GPU had work, but its counters' samples were lost. Their values here are unknown, not zero.";
  const subject = timeline.subjects.length;
  timeline.subjects.push({ kind: "lost", name: "samples lost", details: [["Meaning", meaning]], command: "" });
  return timeline.losses.map((loss) => ({
    group: "counters",
    title: loss.title,
    spans: new Spans(loss),
    lane: { subject: loss.start.map(() => subject) },
  }));
}

/** From the top down: the counters stand right below the work that they measure. @returns {Row[]} */
export function timelineRows() {
  /** @type {Row[]} */
  const lanes = timeline.lanes.map((lane) => ({
    group: ["call", "range"].includes(timeline.subjects[lane.subject[0]].kind) ? "host" : "gpu",
    title: lane.title,
    spans: new Spans(lane),
    lane,
  }));
  const losses = lostRows();
  /** @type {Row[]} */
  const tracks = timeline.series.map((series) => ({
    group: "counters",
    title: series.title,
    spans: new Spans(series, series.permille),
    series,
    lost: series.loss === undefined ? undefined : losses[series.loss],
  }));
  return [
    ...lanes.filter(({ group }) => group === "gpu"),
    ...losses,
    ...tracks,
    ...lanes.filter(({ group }) => group === "host"),
  ];
}

/** What the event is an instance of; undefined for a sample of a counter. @param {Item} item */
export function subjectOf({ row, index }) {
  return row.lane && timeline.subjects[row.lane.subject[index]];
}

/** @param {Item} item */
export function timesOf({ row, index }) {
  return [row.spans.starts[index], row.spans.ends[index]];
}
