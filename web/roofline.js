import { Chart } from "./chart.js";
import { el, plainTable, svg } from "./dom.js";
import { withMetric, withTooltip } from "./tooltip.js";
import { quantity } from "./units.js";

const memoryLevels = /** @type {const} */ ([
  { key: "l1", title: "L1", sign: "▲", shape: "M0,-7L6.5,5H-6.5Z" },
  { key: "l2", title: "L2", sign: "■", shape: "M-5,-5H5V5H-5Z" },
  { key: "dram", title: "DRAM", sign: "●", shape: "M-6,0a6,6 0 1,0 12,0a6,6 0 1,0 -12,0" },
]);
const seriesColours = 4;

/** @param {number} value */
function powerOfTenText(value) {
  const thousands = Math.min(5, Math.max(0, Math.floor(Math.round(Math.log10(value)) / 3)));
  return Number((value / 1000 ** thousands).toPrecision(1)) + ["", "k", "M", "G", "T", "P"][thousands];
}

/**
 * Whole decades around the values.
 * @param {number[]} values @param {string} title
 * @returns {Axis}
 */
function decadeAxis(values, title) {
  const first = Math.floor(Math.log10(Math.min(...values)));
  const last = Math.ceil(Math.log10(Math.max(...values)));
  const step = Math.ceil((last - first) / 8);
  const ticks = Array.from({ length: Math.floor((last - first) / step) + 1 }, (_, i) => 10 ** (first + i * step));
  return { low: 10 ** first, high: 10 ** last, log: true, ticks, text: powerOfTenText, title };
}

/** @param {Chart} chart @param {RooflinePoint} point @param {string} series */
function drawIntensities(chart, point, series) {
  for (const { key, title, shape } of memoryLevels) {
    const intensity = point[key];
    if (intensity === null) continue;
    const text = `${point.title} at ${title}: ${quantity(intensity, "FLOP/byte")}, ${quantity(point.rate, "FLOP/s")}`;
    const transform = `translate(${chart.x(intensity)},${chart.y(point.rate)})`;
    const mark = svg("path", { class: `mark ${series} ${key}`, d: shape, transform, role: "img", "aria-label": text });
    chart.node.append(withTooltip(mark, () => [text]));
  }
}

/** @param {Launch} launch */
function rooflineChart({ roofline, dram_roof: bandwidth }) {
  const intensities = roofline.flatMap((point) => memoryLevels.flatMap(({ key }) => point[key] ?? []));
  const ridges = roofline.flatMap((point) => [point.ridge / 20, point.ridge * 4]);
  const x = decadeAxis([...intensities.flatMap((value) => [value / 1.3, value * 1.3]), ...ridges], "FLOP per byte");
  const y = decadeAxis(
    [x.low * bandwidth, ...roofline.flatMap((point) => [point.rate / 1.5, point.roof * 1.5])],
    "FLOP/s",
  );
  const chart = new Chart("Roofline", innerWidth < 560 ? [340, 260] : [540, 290], x, y);

  const ridge = Math.max(...roofline.map((point) => point.ridge));
  chart.line("slope", [
    [x.low, x.low * bandwidth],
    [ridge, ridge * bandwidth],
  ]);
  const [left, bottom] = [chart.x(x.low), chart.y(x.low * bandwidth)];
  const angle = (Math.atan2(chart.y(ridge * bandwidth) - bottom, chart.x(ridge) - left) * 180) / Math.PI;
  const transform = `translate(${left},${bottom}) rotate(${angle})`;
  chart.node.append(svg("text", { x: 16, y: -8, transform, class: "halo" }, `DRAM ${quantity(bandwidth, "byte/s")}`));

  roofline.forEach((point, index) => {
    const series = `series${index % seriesColours}`;
    const label = `${point.title} ${quantity(point.roof, "FLOP/s")}`;
    // Two precisions can share a roof, so every other label goes below its line.
    const at = { x: chart.x(x.high) - 4, y: chart.y(point.roof) + (index % 2 === 0 ? -6 : 14) };
    chart.line(series, [
      [point.ridge, point.roof],
      [x.high, point.roof],
    ]);
    chart.node.append(svg("text", { ...at, class: `end halo ${series}` }, label));
    drawIntensities(chart, point, series);
  });
  return chart.node;
}

/** @param {Launch} launch */
export function rooflineView(launch) {
  if (launch.roofline.length === 0) {
    const why =
      launch.dram_roof > 0 ? "The kernel does no floating-point or tensor work to speak of." : "Not measured.";
    return [el("p", { class: "dim" }, why)];
  }
  const rows = launch.roofline.map((point, index) => {
    const cell = (/** @type {string} */ part, /** @type {string} */ text) =>
      withMetric(el("span", {}, text), launch, `roofline.${point.precision}.${part}`);
    return [
      el("strong", { class: `series${index % seriesColours}` }, point.title),
      cell("rate", quantity(point.rate, "FLOP/s")),
      cell("roof", quantity(point.roof, "FLOP/s")),
      cell("intensity", point.dram === null ? "no DRAM" : quantity(point.dram)),
      cell("ridge", quantity(point.ridge)),
      quantity(point.share, "share"),
    ];
  });
  const legend = memoryLevels.map(({ sign, title }) => `${sign} ${title}`).join("  ");
  return [
    rooflineChart(launch),
    el("p", { class: "dim legend" }, `Per byte at  ${legend}. Only the DRAM point is bound by the slope.`),
    plainTable(["", "achieved", "roof", "FLOP/byte", "ridge", "of its limit"], rows, [1, 2, 3, 4, 5]),
  ];
}
