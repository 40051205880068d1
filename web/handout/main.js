import { badge, button, el, plainTable } from "../shared/dom.js";
import { page } from "../shared/page.js";
import { judge } from "./answer.js";

const handout = /** @type {Handout} */ (page.handout);
const questions = handout.lessons.flatMap(({ steps }) => steps.flatMap((step) => step.questions));

// The browser keeps what was typed, so that closing the page loses nothing.
const storageKey = JSON.stringify([
  "warpgauge",
  handout.lab,
  handout.seed,
  handout.student,
  ...questions.map(({ text }) => text),
]);
/** @type {{ student: string, typed: Record<string, string | undefined> }} */
const progress = JSON.parse(localStorage.getItem(storageKey) ?? "null") ?? { student: handout.student, typed: {} };
const score = el("strong", { class: "score", role: "status" });

function answers() {
  return questions.map((question) => {
    const typed = progress.typed[question.id] || null;
    return {
      id: question.id,
      question: question.text,
      typed,
      guess: null,
      correct: null,
      ...judge(typed ?? "", question),
    };
  });
}

function remember() {
  localStorage.setItem(storageKey, JSON.stringify(progress));
  score.textContent = `${answers().filter(({ correct }) => correct).length} of ${questions.length} right`;
}

/** @param {string} text */
function paragraphs(text) {
  return text.split("\n").map((line) => line && el("p", {}, line));
}

/** @param {Question} question */
function verdictView(question) {
  const typed = progress.typed[question.id] ?? "";
  const answer = judge(typed, question);
  const mark = answer
    ? badge(answer.correct ? "good" : "error", answer.correct ? "right" : "wrong")
    : badge("info", "skipped");
  return el(
    "p",
    { class: "question" },
    el("strong", {}, question.text),
    " ",
    !handout.key && mark,
    !handout.key && ` ${typed}`,
    el("br"),
    question.solution,
  );
}

/** @param {HandoutStep} step */
function solutionView(step) {
  return el(
    "div",
    { class: "solution", tabindex: -1 },
    step.questions.map(verdictView),
    el("pre", { tabindex: 0 }, step.explanation),
  );
}

/** @param {HandoutStep} step */
function formView(step) {
  const inputs = step.questions.map(({ id }) => el("input", { name: id, autocomplete: "off" }));
  const labels = step.questions.map(({ text }, i) =>
    el("label", { class: "question" }, el("strong", {}, text), inputs[i]),
  );
  const form = el("form", {}, labels, el("button", { class: "theme" }, "Check, and show the measurement"));
  for (const [i, input] of inputs.entries()) {
    const unreadable = () => input.value.trim() && !judge(input.value, step.questions[i]);
    input.addEventListener("input", () =>
      input.setCustomValidity(unreadable() ? "That is not a number in this unit." : ""),
    );
  }
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    for (const input of inputs) progress.typed[input.name] = input.value.trim();
    remember();
    const solution = solutionView(step);
    form.replaceWith(solution);
    solution.focus({ preventScroll: true });
  });
  return form;
}

/** @param {HandoutStep} step @param {number} index */
function stepView(step, index) {
  const open = !handout.key && step.questions.some(({ id }) => progress.typed[id] === undefined);
  return el(
    "article",
    {},
    el("h3", {}, `${index + 1}. ${step.title}`),
    paragraphs(step.text),
    [step.source, step.listing].map((code) => code && el("pre", { tabindex: 0 }, code)),
    plainTable(["Given", "Value"], step.facts, []),
    open ? formView(step) : solutionView(step),
  );
}

function handInView() {
  const name = el("input", { name: "student", required: "", value: progress.student });
  name.addEventListener("input", () => {
    progress.student = name.value.trim();
    remember();
  });
  const save = () => {
    if (!name.reportValidity()) return;
    const file = { schema: 1, lab: handout.lab, student: progress.student, seed: handout.seed, answers: answers() };
    const href = URL.createObjectURL(new Blob([JSON.stringify(file, null, 1)], { type: "application/json" }));
    el("a", { href, download: `${progress.student}-${handout.lab}.json`.replace(/[ /]/g, "-") }).click();
  };
  const startAgain = () => {
    if (!confirm("Erase the answers that this browser holds?")) return;
    localStorage.removeItem(storageKey);
    location.reload();
  };
  remember();
  return el(
    "footer",
    {},
    el("label", {}, "Your name ", name),
    score,
    button("theme save", save, "Save answers to hand in"),
    button("link", startAgain, "Start again"),
  );
}

document.title = handout.title + (handout.key ? ": the key" : "");
document.body.append(
  el("header", {}, el("h1", {}, document.title), handout.seed && el("p", { class: "dim" }, `Seed: ${handout.seed}`)),
  el(
    "main",
    {},
    paragraphs(handout.text),
    handout.lessons.map(({ title, text, steps }) =>
      el("section", {}, el("h2", {}, title), paragraphs(text), steps.map(stepView)),
    ),
  ),
  handout.key ? "" : handInView(),
);
