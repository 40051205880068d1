import { button, el, notice } from "../shared/dom.js";
import { page } from "../shared/page.js";
import { judge } from "./answer.js";
import { paragraphs } from "./explanation.js";
import { Progress } from "./progress.js";
import { StepView } from "./step.js";

const handout = /** @type {Handout} */ (page.handout);
const questions = handout.lessons.flatMap(({ steps }) => steps.flatMap((step) => step.questions));
const storageKey = JSON.stringify([
  "warpgauge",
  handout.lab,
  handout.seed,
  handout.student,
  ...questions.map(({ text }) => text),
]);
const progress = new Progress(storageKey, handout.student, update);
const views = handout.lessons.map(({ steps }) =>
  steps.map((step) => new StepView(step, steps, handout.key ? null : progress, update)),
);
const name = el("input", { name: "student", required: "" });
const score = el("strong", { class: "score", role: "status" });
const notKept = notice(
  "warning",
  "warning",
  "This browser keeps no answers for this page. Save them before you close it.",
);
let lastSaved = handInText();

/** The file to hand in. It has the answers that were not checked too. */
function handInText() {
  const answers = questions.map((question) => {
    const typed = progress.answerTo(question);
    const marked = judge(typed, question) ?? { guess: null, correct: null };
    return { id: question.id, question: question.text, typed: typed || null, ...marked };
  });
  const { student } = progress.now;
  return JSON.stringify({ schema: 1, lab: handout.lab, student, seed: handout.seed, answers }, null, 1);
}

function update() {
  for (const view of views.flat()) view.update();
  if (name.value.trim() !== progress.now.student) name.value = progress.now.student;
  const checked = questions.filter((question) => progress.isLocked(question));
  const right = checked.filter((question) => judge(progress.answerTo(question), question)?.correct).length;
  const unchecked = questions.filter((question) => !progress.isLocked(question) && progress.answerTo(question)).length;
  const text = `${right} of ${questions.length} right${unchecked > 0 ? `, and ${unchecked} not checked yet` : ""}`;
  if (score.textContent !== text) score.textContent = text;
  notKept.hidden = progress.isKept;
}

function handInView() {
  name.addEventListener("input", () => {
    progress.change((saved) => (saved.student = name.value.trim()));
    update();
  });
  const save = () => {
    if (!name.reportValidity()) return;
    lastSaved = handInText();
    const href = URL.createObjectURL(new Blob([lastSaved], { type: "application/json" }));
    el("a", { href, download: `${progress.now.student}-${handout.lab}.json`.replace(/[ /]/g, "-") }).click();
  };
  const startAgain = () => {
    if (!confirm("Erase the answers that this browser holds?")) return;
    progress.erase();
    update();
  };
  addEventListener("beforeunload", (event) => {
    if (!progress.isKept && lastSaved !== handInText()) event.preventDefault();
  });
  return el(
    "footer",
    {},
    notKept,
    el("label", {}, "Your name ", name),
    score,
    button("theme save", save, "Save answers to hand in"),
    button("link again", startAgain, "Start again"),
  );
}

update();
document.title = handout.title + (handout.key ? ": the key" : "");
document.body.append(
  el("header", {}, el("h1", {}, document.title), handout.seed && el("p", { class: "dim" }, `Seed: ${handout.seed}`)),
  el(
    "main",
    {},
    paragraphs(handout.text),
    handout.lessons.map(({ title, text }, i) =>
      el(
        "section",
        {},
        el("h2", {}, title),
        paragraphs(text),
        views[i].map(({ node }) => node),
      ),
    ),
  ),
);
if (!handout.key) {
  const footer = document.body.appendChild(handInView());
  // A box that gets the focus must scroll clear of the footer, whose height depends on the window's width.
  new ResizeObserver(() => {
    document.documentElement.style.scrollPaddingBottom = `${footer.offsetHeight + 40}px`;
  }).observe(footer);
}
