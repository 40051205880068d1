import { el, notice, pageHeader, runNotices } from "../shared/dom.js";
import { quantity } from "../shared/units.js";
import { followAddress } from "./address.js";
import { TimelineChart } from "./chart.js";
import { keysView, listenToKeys, listenToPointer, toolButton, zoomButtons } from "./controls.js";
import { timeline, timelineRows } from "./data.js";
import { detailsView, kindTitles } from "./details.js";
import { durationText, instantText } from "./format.js";
import { findingsView, gapsView } from "./leads.js";

function legendView() {
  const present = new Set(timeline.subjects.map(({ kind }) => String(kind)));
  const entry = (/** @type {string} */ kind, /** @type {string} */ title) =>
    el("span", {}, el("span", { class: `swatch of-${kind}` }), title);
  return el(
    "p",
    { class: "legend dim" },
    Object.entries(kindTitles).map(([kind, title]) => present.has(kind) && entry(kind, title)),
    timeline.series.length > 0 && entry("sampled", "sampled; a blank is unknown, not zero"),
  );
}

/** @param {import("./window.js").TimeWindow} shown */
function windowText({ from, to, length, whole }) {
  if (length === whole) return `all ${durationText(whole)}`;
  const [first, last] = [from, to].map((time) => instantText(time, length / 200, to));
  return `${first} to ${last}`;
}

/** @param {TimelineChart} chart */
function matchText({ matches, selected }) {
  if (!matches) return "";
  const number = selected && matches.numberOf(selected);
  if (number) return `${quantity(number)} of ${quantity(matches.count)}`;
  return matches.count === 1 ? "1 match" : `${matches.count > 0 ? quantity(matches.count) : "no"} matches`;
}

/** @param {HTMLElement} main @param {Row[]} rows */
function addChart(main, rows) {
  const place = el("span", { class: "dim window" });
  const found = el("span", { class: "dim found", "aria-live": "polite" });
  const details = el("section", { class: "card details", "aria-live": "polite" }, detailsView(undefined));
  /** @type {Item | undefined} */
  let described;
  const chart = new TimelineChart(rows, () => {
    place.textContent = windowText(chart.shown);
    if (found.textContent !== matchText(chart)) found.textContent = matchText(chart);
    if (described !== chart.selected) details.replaceChildren(detailsView((described = chart.selected)));
    details.classList.toggle("filled", chart.selected !== undefined);
    saveAddress();
  });
  const search = el("input", { type: "search", placeholder: "Search by name", "aria-label": "Search by name" });
  search.addEventListener("input", () => chart.search(search.value));
  const toolbar = el(
    "div",
    { class: "toolbar" },
    el("div", {}, zoomButtons(chart), place),
    el(
      "div",
      { role: "search" },
      found,
      search,
      toolButton("‹", "Previous match", () => chart.selectMatch(-1)),
      toolButton("›", "Next match", () => chart.selectMatch(1)),
    ),
  );
  main.append(
    el(
      "div",
      { class: "beside" },
      el("section", { class: "card" }, toolbar, chart.node, legendView(), keysView()),
      details,
    ),
    el("div", { class: "below" }, findingsView(chart), gapsView(chart)),
  );
  const saveAddress = followAddress(chart, search);
  chart.start();
  listenToPointer(chart);
  listenToKeys(chart, search);
  chart.node.focus({ preventScroll: true });
}

const mainElement = el(
  "main",
  {},
  timeline.headlines.map((headline) => el("p", { class: "headline" }, headline)),
  runNotices(timeline),
);
document.body.append(pageHeader(timeline), mainElement);
if (timeline.lanes.length > 0) addChart(mainElement, timelineRows());
else mainElement.append(notice("warning", "empty", "No events were recorded, so there is no timeline to show."));
