import { el } from "../shared/dom.js";
import { read } from "./data.js";

const tooltip = el("div", { id: "tooltip", role: "tooltip", hidden: "" });
/** @type {Element | null} */
let tooltipOwner = null;

export function hideTooltip() {
  tooltip.hidden = true;
  tooltipOwner?.removeAttribute("aria-describedby");
  tooltipOwner = null;
}

function placeTooltip() {
  if (!tooltipOwner) return;
  const margin = 8;
  const box = tooltipOwner.getBoundingClientRect();
  const rightmost = document.documentElement.clientWidth - tooltip.offsetWidth - margin;
  const fitsBelow = box.bottom + tooltip.offsetHeight + margin < innerHeight;
  tooltip.style.left = `${Math.max(margin, Math.min(box.left, rightmost))}px`;
  tooltip.style.top = `${fitsBelow ? box.bottom + margin : Math.max(margin, box.top - tooltip.offsetHeight - margin)}px`;
}

export function installTooltip() {
  document.body.append(tooltip);
  addEventListener("keydown", (event) => event.key === "Escape" && hideTooltip());
  addEventListener("scroll", placeTooltip, true);
}

/**
 * Shows the content on hover, focus or touch.
 * @template {Element} T
 * @param {T} node @param {() => Child[]} content
 */
export function withTooltip(node, content) {
  const show = () => {
    hideTooltip();
    tooltip.replaceChildren(el("div", {}, content()));
    tooltip.hidden = false;
    tooltipOwner = node;
    node.setAttribute("aria-describedby", tooltip.id);
    placeTooltip();
  };
  node.setAttribute("tabindex", "0");
  node.classList.add("explained");
  for (const event of ["mouseenter", "focus"]) node.addEventListener(event, show);
  for (const event of ["mouseleave", "blur"])
    node.addEventListener(event, () => tooltipOwner === node && hideTooltip());
  return node;
}

/** @param {string} doc @param {string} caveat */
export function meaning(doc, caveat) {
  return [doc && el("p", {}, doc), caveat && el("p", {}, el("strong", {}, "Beware: "), caveat)];
}

/** @param {MetricDoc} metric */
export function formulaView(metric) {
  return el("p", { class: "formula" }, [metric.name, metric.formulas.join(", or else ")].filter(Boolean).join(" = "));
}

/** @param {Launch} launch @param {string[]} names */
export function inputValues(launch, names) {
  return [...new Set(names)].map((name) => el("p", { class: "input" }, `${name} = ${read(launch, name).text}`));
}

/**
 * Gives the node the metric's meaning and formula, with this launch's inputs.
 * @template {Element} T
 * @param {T} node @param {Launch} launch @param {string} name
 */
export function withMetric(node, launch, name) {
  node.setAttribute("data-metric", name);
  return withTooltip(node, () => {
    const { metric, text, missing } = read(launch, name);
    return [
      el("p", {}, el("strong", {}, `${metric.title}: ${text}`), missing !== null && ` (${missing})`),
      ...meaning(metric.doc, metric.caveat),
      formulaView(metric),
      ...inputValues(launch, metric.inputs),
    ];
  });
}
