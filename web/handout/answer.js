// analyzer/teaching/question.cpp does the same in the terminal; tests/cli/test_lab.py gives both the same cases.

/** @type {Record<string, number | undefined>} */
const nanoseconds = { ns: 1, us: 1e3, "\u00b5s": 1e3, "\u03bcs": 1e3, ms: 1e6, s: 1e9 };

/** Commas and spaces separate thousands if each has three digits after it. @param {string} typed */
function readNumber(typed) {
  const text = typed.trim().replaceAll(" ", ",");
  const thousands = /^[1-9]\d{0,2}(,\d{3})*(\.|$)/.test(text);
  return text ? Number(text.replaceAll(",", thousands ? "" : ".")) : NaN;
}

/** What a number is multiplied by for the words after it. @param {string} words @param {Question} question */
function factorOf(words, { unit, title }) {
  const [given, wanted] = [nanoseconds[words], nanoseconds[unit]];
  if (given && wanted) return given / wanted;
  const namesTheUnit = (/** @type {string} */ text) => {
    const word = text.split(/[ /]/)[0].toLowerCase();
    if (["", "x", "\u00d7", "times"].includes(word)) return true;
    if (word === "b") return unit.startsWith("byte");
    return word.length >= 3 && ` ${unit} ${title}`.toLowerCase().includes(` ${word.slice(0, 4)}`);
  };
  if (namesTheUnit(words)) return 1;
  const [, prefix, binary, rest] = words.match(/^([kKMGTP])(i?)\s*(.*)$/) ?? [];
  return prefix && namesTheUnit(rest) ? (binary ? 1024 : 1000) ** ("KMGTP".indexOf(prefix.toUpperCase()) + 1) : NaN;
}

/** @param {string} typed @param {Question} question */
function readAnswer(typed, question) {
  const [, digits, words] = typed.trim().match(/^([\d.,/ +-]+(?:[eE][+-]?\d+)?)\s*(.*)$/) ?? [];
  const [top, bottom = 1, ...more] = (digits ?? "").split("/").map(readNumber);
  if (!digits || more.length > 0) return NaN;
  const number = top / bottom;
  if (question.unit !== "share" && question.unit !== "percent") return number * factorOf(words, question);
  if (!["", "%", "percent"].includes(words.toLowerCase())) return NaN;
  return (!words && number <= 1 ? number : number / 100) * (question.unit === "share" ? 1 : 100);
}

/** Null if it is no number in the question's unit. @param {string} typed @param {Question} question */
export function judge(typed, question) {
  const guess = readAnswer(typed, question);
  const isNear = (/** @type {number} */ value) => Math.abs(guess - value) <= question.tolerance * Math.abs(value);
  return Number.isFinite(guess) ? { guess, correct: question.values.some(isNear) } : null;
}
