// analyzer/teaching/question.cpp does the same in the terminal; tests/cli/test_lab.py gives both the same cases.

/** @type {[RegExp, number][]} */
const timeUnits = [
  [/^(ns|nsecs?|nanoseconds?)$/i, 1],
  [/^([u\u00b5\u03bc]s|[u\u00b5\u03bc]secs?|microseconds?)$/i, 1e3],
  [/^(ms|msecs?|milliseconds?)$/i, 1e6],
  [/^(s|secs?|seconds?)$/i, 1e9],
];

/** @param {string} unit */
function nanosecondsIn(unit) {
  return timeUnits.find(([names]) => names.test(unit))?.[1];
}

/** @param {Question} question */
function isShare({ unit }) {
  return unit === "share" || unit === "percent";
}

/**
 * Commas and spaces separate thousands if each has three digits after it, and so do two or more points.
 * @param {string} typed
 */
function readNumber(typed) {
  const [base, exponent, ...more] = typed.split("^");
  if (exponent !== undefined)
    return more.length > 0 || !exponent.trim() ? NaN : Number(base || NaN) ** Number(exponent);
  const text = typed.trim().replaceAll(" ", ",");
  if (/^[1-9]\d{0,2}(\.\d{3}){2,}$/.test(text)) return Number(text.replaceAll(".", ""));
  const thousands = /^[1-9]\d{0,2}(,\d{3})*(\.|$)/.test(text);
  return text ? Number(text.replaceAll(",", thousands ? "" : ".")) : NaN;
}

/** What a number may be multiplied by for the words after it. @param {string} words @param {Question} question */
function factorsOf(words, { unit, title }) {
  const [given, wanted] = [nanosecondsIn(words), nanosecondsIn(unit)];
  if (given && wanted) return [given / wanted];
  const namesTheUnit = (/** @type {string} */ text) => {
    const [word, next] = text.toLowerCase().split(/[ /]/);
    if (["", "x", "\u00d7", "times", "way", "ways"].includes(word)) return true;
    if (word === "b") return unit.startsWith("byte");
    if (word === "per") return unit.toLowerCase().endsWith(`/${next}`);
    return word.length >= 3 && ` ${unit} ${title}`.toLowerCase().includes(` ${word.slice(0, 4)}`);
  };
  if (namesTheUnit(words)) return [1];
  const [, prefix, binary, rest] = words.match(/^([kKMGTP])(i?)\s*(.*)$/) ?? [];
  if (!prefix || !namesTheUnit(rest)) return [];
  const power = "KMGTP".indexOf(prefix.toUpperCase()) + 1;
  // People write MB for MiB, and 128K for 131,072, but rates are decimal.
  return (binary ? [1024] : unit.endsWith("/s") ? [1000] : [1000, 1024]).map((base) => base ** power);
}

/** @param {string} typed @returns {[string, string]} the number, and the words after it */
function partsOf(typed) {
  const text = typed.trim().replace(/^(about|around|roughly|approximately|approx\.?|ca\.|~|\u2248)\s*/i, "");
  const [, digits = "", words = ""] = text.match(/^([\d.,/^ +-]+(?:[eE][+-]?\d+)?)\s*(.*)$/) ?? [];
  return [digits.replace(/[ -]+$/, ""), words];
}

/** Whether a point could separate thousands, as much of Europe writes them. @param {string} typed @param {Question} question */
function isAmbiguous(typed, question) {
  const [digits, words] = partsOf(typed);
  const counts = !isShare(question) && !nanosecondsIn(question.unit) && !/^x?$|\//.test(question.unit);
  return counts && /^[1-9]\d{0,2}\.\d{3}$/.test(digits) && factorsOf(words, question)[0] === 1;
}

/** The numbers that it could mean, in the question's unit. @param {string} typed @param {Question} question */
function meaningsOf(typed, question) {
  const [digits, words] = partsOf(typed);
  const [top, bottom = 1, ...more] = digits.split("/").map(readNumber);
  const number = top / bottom;
  if (!Number.isFinite(number) || more.length > 0 || isAmbiguous(typed, question)) return [];
  if (!isShare(question)) return factorsOf(words, question).map((factor) => number * factor);
  if (!["", "%", "percent"].includes(words.toLowerCase())) return [];
  return [(!words && number <= 1 ? number : number / 100) * (question.unit === "share" ? 1 : 100)];
}

/** Null if it is no number in the question's unit. @param {string} typed @param {Question} question */
export function judge(typed, question) {
  const meanings = meaningsOf(typed, question);
  const right = meanings.find((guess) =>
    question.values.some((value) => Math.abs(guess - value) <= question.tolerance * Math.abs(value)),
  );
  return Number.isFinite(meanings.at(-1)) ? { guess: right ?? meanings[0], correct: right !== undefined } : null;
}

/** How it is read, or why it cannot be. It does not tell whether it is right. @param {string} typed @param {Question} question */
export function readingOf(typed, question) {
  const [digits] = partsOf(typed);
  if (isAmbiguous(typed, question)) return `Is that ${digits.replace(".", "")} or ${digits}0? Write one of these.`;
  const numbers = meaningsOf(typed, question).map((number) =>
    (question.unit === "share" ? 100 * number : number).toLocaleString("en-US", { maximumSignificantDigits: 10 }),
  );
  const unit = isShare(question) ? "%" : question.unit && ` ${question.unit}`;
  return numbers.length > 0 ? `Read as ${numbers.join(" or ")}${unit}` : question.refusal;
}
