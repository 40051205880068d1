import { page } from "../shared/page.js";
import { quantity } from "../shared/units.js";

export const report = /** @type {ReportData} */ (page.report);

const metricIndex = new Map(report.metrics.map((metric, index) => [metric.name, index]));

/** @param {string} name */
function metricDoc(name) {
  return (
    report.metrics[metricIndex.get(name) ?? -1] ?? {
      name,
      title: name,
      doc: "",
      caveat: "",
      unit: "",
      full_scale: null,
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
    return {
      metric,
      number: value,
      missing: null,
      text: quantity(value, metric.unit),
      label: launch.labels[index] ?? "",
    };
  }
  const missing = value ? report.reasons[value[0]] : `${name} was not collected`;
  return { metric, number: null, missing, text: "n/a", label: "" };
}

/** @param {string} path */
export function fileName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** @param {Launch} launch */
export function isSkipped(launch) {
  return launch.status === "skipped";
}

/** @param {Launch} launch */
export function warningsOf(launch) {
  return launch.findings.filter((finding) => finding.severity !== "info");
}
