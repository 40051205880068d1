import { Chart } from "../shared/chart.js";
import { el, svg } from "../shared/dom.js";
import { lanePictures } from "../shared/lanes.js";

/** A paragraph for each line. Backticks enclose code. @param {string} text */
export function paragraphs(text) {
  const marked = (/** @type {string} */ line) =>
    line.split(/`([^`]+)`/).map((part, i) => (i % 2 === 1 ? el("code", {}, part) : part));
  return text.split("\n").map((line) => line && el("p", {}, marked(line)));
}

/** @param {HandoutAxis} axis @returns {Axis} */
function axisOf({ low, high, log, ticks, title }) {
  const labels = new Map(ticks);
  return { low, high, log, title, ticks: [...labels.keys()], text: (tick) => labels.get(tick) ?? "" };
}

/** @param {HandoutPlot} plot */
function plotView({ x, y, curve, marks }) {
  const margin = 12 + 7 * Math.max(...y.ticks.map(([, label]) => label.length));
  const chart = new Chart(`${y.title}, predicted and measured`, [560, 240], axisOf(x), axisOf(y), margin);
  chart.line("predicted", curve);
  for (const [at, value, agrees] of marks) {
    const tone = agrees ? "agrees" : "disagrees";
    chart.node.append(svg("circle", { class: tone, cx: chart.x(at), cy: chart.y(value), r: 3.5 }));
  }
  const legend = "The line is predicted, and the dots are measured. A hollow dot disagrees.";
  return el("figure", {}, chart.node, el("figcaption", { class: "dim" }, legend));
}

/** @param {HandoutStep} step */
export function explanationView({ explanation }) {
  return explanation.map((part) => {
    if (typeof part === "string") return el("pre", { tabindex: 0 }, part);
    return Array.isArray(part) ? el("div", {}, lanePictures(part)) : plotView(part);
  });
}
