import { Chart } from "../shared/chart.js";
import { el, svg } from "../shared/dom.js";
import { quantity } from "../shared/units.js";
import { report } from "./data.js";
import { withTooltip } from "./tooltip.js";

/** @param {Curve} curve @param {string} title @param {string} unit @param {number} scale of the ticks' labels */
function occupancyChart({ points, here }, title, unit, scale) {
  const high = Math.max(here[0], 1, ...points.map(([x]) => x));
  const step = 2 ** Math.ceil(Math.log2(high / 4));
  const ticks = Array.from({ length: Math.floor(high / step) + 1 }, (_, i) => i * step);
  const chart = new Chart(
    `Occupancy against ${title}`,
    [250, 170],
    { low: 0, high, ticks, text: (value) => String(value / scale), title },
    { low: 0, high: 1, ticks: [0, 0.25, 0.5, 0.75, 1], text: (value) => `${100 * value}%`, title: "" },
  );
  chart.line("series0", points);
  const text = `This launch: ${quantity(here[0], unit)}, ${quantity(here[1], "share")}`;
  const at = { cx: chart.x(here[0]), cy: chart.y(here[1]), r: 5 };
  const mark = svg("circle", { ...at, class: "mark dram series1", role: "img", "aria-label": text });
  chart.node.append(withTooltip(mark, () => [text]));
  return chart.node;
}

/** @param {Launch} launch */
export function occupancyView(launch) {
  if (launch.curves === null) return [];
  const { registers, shared, threads } = report.curves[launch.curves];
  return [
    el("h4", {}, "Theoretical occupancy if one need changed; the dot is this launch"),
    el(
      "div",
      { class: "curves" },
      occupancyChart(registers, "registers per thread", "register", 1),
      occupancyChart(shared, "shared KiB per block", "byte", 1024),
      occupancyChart(threads, "threads per block", "thread", 1),
    ),
  ];
}
