import { button, el } from "../shared/dom.js";
import { report } from "./data.js";
import { withMetric } from "./tooltip.js";

const causeColours = 4;

/** @param {AccountPart} part */
function styleOf({ kind }) {
  return typeof kind === "number" ? `cause-${kind % causeColours}` : kind;
}

/**
 * One stacked bar, with its parts named below.
 * @param {AccountPart[]} parts @param {(place: AccountPlace) => void} goTo
 */
export function stackView(parts, goTo) {
  const segments = parts.map((part) => {
    const segment = el("span", { class: styleOf(part), title: part.text });
    segment.style.flexGrow = String(part.share);
    return segment;
  });
  const legend = parts.map((part) => {
    const { text, place } = part;
    return el(
      "li",
      {},
      el("span", { class: `swatch ${styleOf(part)}` }),
      `${text} `,
      place && button("link", () => goTo(place), place.lines),
    );
  });
  return [
    el("div", { class: "stack", role: "img", "aria-label": parts.map(({ text }) => text).join(", ") }, segments),
    el("ul", {}, legend),
  ];
}

/** A launch's duration. @param {Launch} launch @param {Account} account @param {(place: AccountPlace) => void} goTo */
export function accountView(launch, { opening, parts }, goTo) {
  return el(
    "div",
    { class: "account" },
    el("p", {}, withMetric(el("strong", {}, `${opening}.`), launch, report.roles.floor)),
    stackView(parts, goTo),
  );
}
