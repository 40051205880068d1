// Formats the numbers that arrive without a text. Every name and limit comes from the page's table of units.
import { page } from "./page.js";

const { units } = page;

/** Like toFixed, but an exact tie goes to the even digit, as in C++. @param {number} number @param {number} digits */
function fixed(number, digits) {
  const tie = Math.abs(number * 2 ** (digits + 1)) % 2 === 1;
  return (tie ? (2 * Math.round((number * 10 ** digits) / 2)) / 10 ** digits : number).toFixed(digits);
}

/** @param {number} number */
function plainNumber(number) {
  const size = Math.abs(number);
  if (size >= units.largest || (size < units.smallest && size > 0))
    return String(Number(number.toPrecision(units.significant_digits)));
  const decimals = !Number.isInteger(number) && units.decimals.find(({ below }) => size < below);
  return decimals ? fixed(number, decimals.digits) : fixed(number, 0).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** @param {number} number @param {string} unit */
export function quantity(number, unit = "") {
  if (Object.hasOwn(units.percentages, unit))
    return `${fixed(units.percentages[unit] * number, units.percent_decimals)}%`;
  if (Object.hasOwn(units.scaled, unit)) {
    const { step, names } = units.scaled[unit];
    let index = 0;
    for (; Math.abs(number) >= step && index + 1 < names.length; ++index) number /= step;
    return `${plainNumber(number)} ${names[index]}`;
  }
  if (units.unspaced.includes(unit)) return plainNumber(number) + unit;
  const [noun] = unit.split("/");
  const plural = number !== 1 && units.nouns.includes(noun) ? "s" : "";
  return `${plainNumber(number)} ${noun}${plural}${unit.slice(noun.length)}`;
}
