import { button, el, plainTable, svg } from "../shared/dom.js";
import { lanePictures } from "../shared/lanes.js";
import { card } from "./sections.js";

/** @param {Accesses} view @param {(place: AccountPlace) => void} goTo */
export function accessesCard({ columns, arrays, accesses }, goTo) {
  const worst = accesses.map(({ place, sentence, pictures }) =>
    el(
      "div",
      { class: "entry" },
      el(
        "p",
        {},
        button("link", () => goTo(place), place.lines),
        " ",
        sentence.split("`").map((part, i) => (i % 2 ? el("code", {}, part) : part)),
      ),
      lanePictures(pictures),
    ),
  );
  const table = arrays.length > 0 && plainTable(columns, arrays, [1, 2, 3, 4, 5]);
  return card("accesses", "Arrays and accesses", "", [table, ...worst]);
}

/** A row for each SM, and a bar for each block that it ran. @param {BlockTimes} times */
export function blocksCard({ sms, span, blocks, remark }) {
  const rows = Math.max(sms, ...blocks.map(([sm]) => sm + 1));
  const bars = blocks.map(([sm, start, end]) =>
    svg("rect", { x: start / span, y: sm, width: (end - start) / span, height: 0.8 }),
  );
  const label = "Time runs to the right, and each row is an SM.";
  const attributes = {
    class: "block-times",
    viewBox: `0 0 1 ${rows}`,
    preserveAspectRatio: "none",
    role: "img",
    "aria-label": label,
  };
  return card("blocks", "Blocks", `${remark} ${label}`, [svg("svg", attributes, bars)]);
}
