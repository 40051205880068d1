// The same forms as analyzer/analysis/metrics/units.cpp; a test compares the two.

/** @type {Record<string, [number, string[]]>} */
const scaledUnits = {
  ns: [1000, ["ns", "us", "ms", "s"]],
  byte: [1024, ["B", "KiB", "MiB", "GiB", "TiB"]],
  "byte/s": [1000, ["B/s", "kB/s", "MB/s", "GB/s", "TB/s"]],
  Hz: [1000, ["Hz", "kHz", "MHz", "GHz"]],
  "FLOP/s": [1000, ["FLOP/s", "kFLOP/s", "MFLOP/s", "GFLOP/s", "TFLOP/s", "PFLOP/s"]],
};
const countNouns = /^(block|thread|warp|register|SM|sector|wavefront|request|cycle|wave|sample|bit)(?=\/|$)/;

/** An exact tie goes to the even digit, as in C++. @param {number} number @param {number} digits */
export function fixed(number, digits) {
  const tie = Math.abs(number * 2 ** (digits + 1)) % 2 === 1;
  return (tie ? (2 * Math.round((number * 10 ** digits) / 2)) / 10 ** digits : number).toFixed(digits);
}

/** @param {number} number */
function plainNumber(number) {
  const size = Math.abs(number);
  if (size >= 1e18 || (size < 1e-3 && size > 0)) return String(Number(number.toPrecision(3)));
  if (size < 99.95 && !Number.isInteger(number)) return fixed(number, size < 0.1 ? 3 : size < 9.995 ? 2 : 1);
  return fixed(number, 0).replace(/\B(?=(\d{3})+$)/g, ",");
}

/** @param {number} number @param {string} unit */
export function quantity(number, unit = "") {
  if (unit === "share" || unit === "percent") return `${fixed(unit === "share" ? 100 * number : number, 1)}%`;
  if (Object.hasOwn(scaledUnits, unit)) {
    const [step, names] = scaledUnits[unit];
    let index = 0;
    for (; Math.abs(number) >= step && index + 1 < names.length; ++index) number /= step;
    return `${plainNumber(number)} ${names[index]}`;
  }
  if (unit === "" || unit === "x") return plainNumber(number) + unit;
  return `${plainNumber(number)} ${number === 1 ? unit : unit.replace(countNouns, "$1s")}`;
}

/** @param {string} path */
export function fileName(path) {
  return path.slice(path.lastIndexOf("/") + 1);
}
