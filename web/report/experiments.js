import { el } from "../shared/dom.js";
import { card } from "./sections.js";

/** The launch's time with each change. @param {Launch} launch */
export function experimentsCard(launch) {
  const rows = launch.experiments.map(({ title, one_line: oneLine, duration, outcome }) =>
    el(
      "tr",
      { class: oneLine || !duration ? "dim" : "" },
      el("td", {}, oneLine ? `\u2003${title}` : title),
      el("td", { class: "number" }, duration),
      el("td", {}, outcome),
    ),
  );
  return card("experiments", "Experiments", launch.overlap, [
    el("div", { class: "scroll" }, el("table", {}, el("tbody", {}, rows))),
  ]);
}
