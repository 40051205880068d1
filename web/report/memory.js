import { bar, el } from "../shared/dom.js";
import { read } from "./data.js";
import { withMetric } from "./tooltip.js";

/**
 * The memory hierarchy from the top down, with the traffic on each edge, and the metrics that it shows.
 * @param {Launch} launch
 */
export function memoryView(launch) {
  /** @type {string[]} */
  const metrics = [];
  const figure = (/** @type {string} */ name, /** @type {string} */ words) => {
    metrics.push(name);
    return withMetric(el("span", {}, el("strong", {}, read(launch, name).text), words && ` ${words}`), launch, name);
  };
  const level = (/** @type {string} */ title, /** @type {string} */ use) => {
    // The utilisation is a metric of another section, which may not have been asked for.
    const share = read(launch, use).number;
    return el(
      "div",
      { class: "level" },
      el("strong", {}, title),
      share === null ? [] : [bar(share), figure(use, "busy")],
    );
  };
  const edge = (/** @type {Child[]} */ left, /** @type {Child[]} */ right) =>
    el("div", { class: "edge" }, el("div", {}, left), el("span", { class: "arrow" }), el("div", {}, right));
  const cache = (/** @type {string} */ name) =>
    edge(
      [figure(`${name}.bytes`, ""), figure(`${name}.bandwidth`, "")],
      [figure(`${name}.hit_rate`, `hit in ${name.toUpperCase()}`)],
    );
  const node = el(
    "div",
    { class: "hierarchy", role: "group", "aria-label": "Memory hierarchy" },
    el(
      "div",
      { class: "level" },
      el("strong", {}, "Warps"),
      figure("shared_load.wavefronts", "of shared loads"),
      figure("shared_store.wavefronts", "of shared stores"),
    ),
    cache("l1"),
    level("L1 and shared", "l1.throughput"),
    cache("l2"),
    level("L2", "l2.throughput"),
    edge([figure("dram.bytes_read", "read"), figure("dram.bytes_written", "written")], [figure("dram.bandwidth", "")]),
    level("DRAM", "dram.throughput"),
  );
  return { node, metrics };
}
