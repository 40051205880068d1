import { page } from "../shared/page.js";
import { quantity } from "../shared/units.js";

const timeUnits = page.units.scaled.ns.names;

/** @param {number} ns */
export function durationText(ns) {
  return quantity(Math.round(ns), "ns");
}

/**
 * A point in time, with enough digits to tell it from one that is `resolution` away.
 * @param {number} ns @param {number} resolution @param {number} size the time that chooses the unit
 */
export function instantText(ns, resolution = 1, size = ns) {
  const index = timeUnits.findLastIndex((_, power) => power === 0 || size >= 1000 ** power);
  const decimals = Math.max(0, 3 * index - Math.floor(Math.log10(Math.max(1, resolution))));
  return `${(ns / 1000 ** index).toFixed(decimals)} ${timeUnits[index]}`;
}
