import { Chart } from "../shared/chart.js";
import { el, plainTable, svg } from "../shared/dom.js";
import { page } from "../shared/page.js";
import { quantity } from "../shared/units.js";
import { read, report } from "./data.js";
import { withMetric, withTooltip } from "./tooltip.js";

const memoryLevels = /** @type {const} */ ([
  { key: "l1", title: "L1", sign: "▲", shape: "M0,-7L6.5,5H-6.5Z" },
  { key: "l2", title: "L2", sign: "■", shape: "M-5,-5H5V5H-5Z" },
  { key: "dram", title: "DRAM", sign: "●", shape: "M-6,0a6,6 0 1,0 12,0a6,6 0 1,0 -12,0" },
]);
const seriesColours = 4;
const slopeLabelRoom = 120;

/** "0.1", "10k", "1T". @param {number} value */
function powerOfTenText(value) {
  const prefixes = page.units.scaled["FLOP/s"].names.map((name) => name.replace("FLOP/s", ""));
  const thousands = Math.min(prefixes.length - 1, Math.max(0, Math.floor(Math.round(Math.log10(value)) / 3)));
  return Number((value / 1000 ** thousands).toPrecision(1)) + prefixes[thousands];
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

/**
 * One roof for each height, named after the precisions in use there or, failing that, after the chip's others.
 * @param {Launch} launch
 */
function roofsOf(launch) {
  const used = launch.roofline.map(({ title, roof }, index) => ({
    title,
    roof,
    series: `series${index % seriesColours}`,
  }));
  const others = report.metrics
    .filter(({ name }) => /^roofline\..*\.roof$/.test(name))
    .map(({ name, title }) => ({
      title: title.replace(/ roof$/, ""),
      roof: read(launch, name).number ?? 0,
      series: "unused",
    }));
  /** @type {typeof used} */
  const roofs = [];
  for (const next of [...used, ...others.filter(({ roof }) => roof > 0)]) {
    const level = roofs.find(({ roof }) => Math.abs(roof / next.roof - 1) < 0.01);
    if (!level) roofs.push(next);
    else if ((level.series === "unused") === (next.series === "unused")) level.title += `, ${next.title}`;
  }
  return roofs;
}

/** @param {Launch} launch */
function rooflineChart(launch) {
  const { roofline, dram_roof: bandwidth } = launch;
  const roofs = roofsOf(launch);
  const highest = Math.max(...roofs.map(({ roof }) => roof));
  const intensities = roofline.flatMap((point) => memoryLevels.flatMap(({ key }) => point[key] ?? []));
  const ridges = [...roofline.map((point) => point.ridge / 10), (20 * highest) / bandwidth];
  const x = decadeAxis([...intensities.flatMap((value) => [value / 1.3, value * 1.3]), ...ridges], "FLOP per byte");
  const y = decadeAxis([x.low * bandwidth, highest * 2, ...roofline.map((point) => point.rate / 1.5)], "FLOP/s");
  const chart = new Chart("Roofline", innerWidth < 560 ? [340, 340] : [580, 340], x, y);

  chart.line("slope", [
    [x.low, x.low * bandwidth],
    [highest / bandwidth, highest],
  ]);
  const [left, bottom] = [chart.x(x.low), chart.y(x.low * bandwidth)];
  const angle = (Math.atan2(chart.y(highest) - bottom, chart.x(highest / bandwidth) - left) * 180) / Math.PI;
  // The slope's label ends below the lowest roof, since the roofs' labels can reach across the slope.
  const lowest = Math.max(x.low * bandwidth, Math.min(...roofs.map(({ roof }) => roof)));
  const along = Math.max(slopeLabelRoom, Math.hypot(chart.x(lowest / bandwidth) - left, chart.y(lowest) - bottom) - 8);
  const transform = `translate(${left},${bottom}) rotate(${angle}) translate(${along},-7)`;
  chart.node.append(svg("text", { transform, class: "end halo" }, `DRAM ${quantity(bandwidth, "byte/s")}`));

  /** @type {number[]} */
  const labelled = [];
  for (const { title, roof, series } of roofs) {
    chart.line(series, [
      [Math.max(x.low, roof / bandwidth), roof],
      [x.high, roof],
    ]);
    const at = { x: chart.x(x.high) - 4, y: chart.y(roof) - 3 };
    if (labelled.some((other) => Math.abs(other - at.y) < (series === "unused" ? 10 : 12))) continue;
    labelled.push(at.y);
    const label =
      series === "unused" ? title.replace(/(?<=Tensor.*, )Tensor /g, "") : `${title} ${quantity(roof, "FLOP/s")}`;
    chart.node.append(svg("text", { ...at, class: `end halo ${series}` }, label));
  }
  roofline.forEach((point, index) => drawIntensities(chart, point, `series${index % seriesColours}`));
  return chart.node;
}

/** @param {Launch} launch */
export function rooflineView(launch) {
  const notes = launch.roofline_note ? [el("p", { class: "dim" }, launch.roofline_note)] : [];
  if (launch.roofline.length === 0) return notes;
  // The last figure is no metric of its own.
  const metrics = ["rate", "roof", "intensity", "ridge"];
  const rows = launch.roofline.map(({ title, precision, figures }, index) => [
    el("strong", { class: `series${index % seriesColours}` }, title),
    ...figures.map((text, i) =>
      metrics[i] ? withMetric(el("span", {}, text), launch, `roofline.${precision}.${metrics[i]}`) : text,
    ),
  ]);
  const legend = memoryLevels.map(({ sign, title }) => `${sign} ${title}`).join("  ");
  return [
    ...notes,
    rooflineChart(launch),
    el(
      "p",
      { class: "dim legend" },
      `Per byte at  ${legend}. The slope bounds the DRAM point. Dashed roofs are unused.`,
    ),
    plainTable(["", "achieved", "roof", "FLOP per byte", "ridge", "of its limit"], rows, [1, 2, 3, 4, 5]),
  ];
}
