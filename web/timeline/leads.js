// The lists that lead into the chart: the findings, and the longest gaps.

import { button, el, plainTable, programFindingView } from "../shared/dom.js";
import { quantity } from "../shared/units.js";
import { lengthOf, longestOf, subjectOf, timeline, timesOf } from "./data.js";
import { durationText, instantText } from "./format.js";

const mostGapsListed = 8;

/** @param {ProgramFinding} finding @param {import("./chart.js").TimelineChart} chart */
function findingView(finding, chart) {
  const view = programFindingView(finding);
  const row = chart.rows.find(({ rule }) => rule === finding.rule);
  if (!row) return view;
  const show = () => chart.show(longestOf(row)[0]);
  const { count } = row.spans;
  const label = count === 1 ? "Show its place" : `Show the longest of the ${quantity(count)} places that are marked`;
  view.append(el("p", {}, button("link", show, label)));
  view.querySelector("h3")?.addEventListener("click", show);
  view.classList.add("leads");
  return view;
}

/** @param {import("./chart.js").TimelineChart} chart */
export function findingsView(chart) {
  return el(
    "section",
    { class: "card findings" },
    el("h2", {}, "Findings"),
    timeline.findings.map((finding) => findingView(finding, chart)),
    timeline.findings.length === 0 && el("p", { class: "dim" }, "No findings about the program."),
  );
}

/** @param {import("./chart.js").TimelineChart} chart */
export function gapsView(chart) {
  const rows = chart.rows.filter(({ group, rule }) => group === "idle" && !rule);
  const gaps = rows.flatMap((row) => longestOf(row).slice(0, mostGapsListed)).sort((a, b) => lengthOf(b) - lengthOf(a));
  const cells = gaps
    .slice(0, mostGapsListed)
    .map((gap) => [
      button("link", () => chart.show(gap), durationText(lengthOf(gap))),
      instantText(timesOf(gap)[0], lengthOf(gap)) + (rows.length > 1 ? `, ${gap.row.title}` : ""),
      subjectOf(gap)?.details[0][1],
    ]);
  const table = plainTable(["Idle for", "From", "The host"], cells, [0]);
  return gaps.length > 0 && el("section", { class: "card gaps" }, el("h2", {}, "The longest gaps"), table);
}
