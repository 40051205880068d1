import { page } from "../shared/page.js";
import { Spans } from "./spans.js";

export const timeline = /** @type {TimelineData} */ (page.timeline);

/** @param {Subject["kind"]} kind @param {string} name @param {[string, string]} detail @returns {number} its index */
function addSubject(kind, name, detail) {
  return timeline.subjects.push({ kind, name, details: [detail], command: "" }) - 1;
}

/** Gaps, and the places of findings, become events too. @returns {Row[]} */
function idleRows() {
  /** @type {Row[]} */
  const gaps = timeline.gaps.map((data) => {
    const subjects = data.activities.map((activity) => addSubject("gap", "gap", ["The host", activity]));
    const subject = data.activity.map((index) => subjects[index]);
    return { group: "idle", title: data.title, spans: new Spans(data), lane: { subject } };
  });
  /** @type {Row[]} */
  const findings = timeline.findings.map(({ rule, title, message, places }) => {
    const subject = Array(places.start.length).fill(addSubject("finding", title, ["Finding", message]));
    return { group: "idle", title: rule, rule, spans: new Spans(places), lane: { subject } };
  });
  return [...gaps, ...findings].filter(({ spans }) => spans.count > 0);
}

/** The row's events, the longest first. @param {Row} row @returns {Item[]} */
export function longestOf(row) {
  return Array.from({ length: row.spans.count }, (_, index) => ({ row, index })).sort(
    (a, b) => lengthOf(b) - lengthOf(a),
  );
}

/** @param {Item} item */
export function lengthOf(item) {
  const [start, end] = timesOf(item);
  return end - start;
}

/** Lost samples become events of their own, to be seen, found and selected. @returns {Row[]} */
function lostRows() {
  if (timeline.losses.length === 0) return [];
  const meaning = "The GPU had work, but its counters' samples were lost. Their values here are unknown, not zero.";
  const subject = addSubject("lost", "samples lost", ["Meaning", meaning]);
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
    ...idleRows(),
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
