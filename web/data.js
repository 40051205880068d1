import { quantity } from "./units.js";

/** @type {PageData} */
export const page = JSON.parse(document.getElementById("data")?.textContent ?? "");
export const report = page.report;

const metricIndex = new Map(report.metrics.map((metric, index) => [metric.name, index]));

/** @param {string} name */
export function metricDoc(name) {
  return (
    report.metrics[metricIndex.get(name) ?? -1] ?? {
      name,
      title: name,
      doc: "",
      caveat: "",
      unit: "",
      formulas: [],
      inputs: [],
    }
  );
}

/**
 * @param {Launch} launch @param {string} name
 * @returns {Reading}
 */
export function read(launch, name) {
  const index = metricIndex.get(name) ?? -1;
  const metric = metricDoc(name);
  const value = launch.values[index];
  if (typeof value === "number") {
    return { metric, number: value, gap: null, text: quantity(value, metric.unit), label: launch.labels[index] ?? "" };
  }
  const gap = value ? report.gaps[value[0]] : { reason: `${name} was not collected`, on_chip: true, applies: true };
  return { metric, number: null, gap, text: "n/a", label: "" };
}

/** @param {Launch} launch */
export function warningsOf(launch) {
  return launch.findings.filter((finding) => finding.severity !== "info");
}
