import { el, svg } from "./dom.js";

const CELL = 20;
const LANES = 32;
const LANE_HEIGHT = 16;
const PLACE_TOP = 70;
const PLACE_HEIGHT = 40;
const SECTOR_BYTES = 32;

/** @param {number} index @param {number} top @param {number} height @param {string} kind */
function cell(index, top, height, kind) {
  return svg("rect", { x: index * CELL + 1, y: top, width: CELL - 2, height, class: kind });
}

/** A bank fills up with the words that it serves, and a sector with its used bytes. @param {LanePicture} picture @param {number} full */
function placeViews({ banks, loads }, full) {
  return loads.flatMap((load, place) => {
    const height = (PLACE_HEIGHT * load) / full;
    const isWasteful = banks ? load > 1 : load < SECTOR_BYTES;
    return [
      cell(place, PLACE_TOP, PLACE_HEIGHT, "place"),
      cell(place, PLACE_TOP + PLACE_HEIGHT - height, height, isWasteful ? "load wasteful" : "load"),
      svg("text", { x: (place + 0.5) * CELL, y: PLACE_TOP + PLACE_HEIGHT + 12 }, load > 0 && String(load)),
    ];
  });
}

/** One warp's lanes, each joined to its sector or bank, before and after a fix. @param {LanePicture[]} pictures */
export function lanePictures(pictures) {
  const most = Math.max(4, ...pictures.flatMap(({ loads }) => loads));
  return pictures.map((picture) => {
    const { title, cost, banks, lanes } = picture;
    const caption = `${title}: ${cost}`;
    const laneViews = lanes.flatMap(([lane, place]) => [
      svg("line", { x1: (lane + 0.5) * CELL, y1: LANE_HEIGHT, x2: (place + 0.5) * CELL, y2: PLACE_TOP }),
      cell(lane, 0, LANE_HEIGHT, "place"),
      svg("text", { x: (lane + 0.5) * CELL, y: LANE_HEIGHT - 4 }, String(lane)),
    ]);
    const box = `0 0 ${LANES * CELL} ${PLACE_TOP + PLACE_HEIGHT + 16}`;
    const legend = banks ? "the 32 banks, with the words that each serves" : "sectors, with the bytes used of each 32";
    return el(
      "figure",
      { class: "lanes" },
      el("figcaption", {}, el("strong", {}, caption), el("span", { class: "dim" }, ` Lanes above; below, ${legend}.`)),
      svg(
        "svg",
        { viewBox: box, role: "img", "aria-label": caption },
        laneViews,
        placeViews(picture, banks ? most : SECTOR_BYTES),
      ),
    );
  });
}
