import { badge, el, plainTable } from "../shared/dom.js";
import { judge, readingOf } from "./answer.js";
import { explanationView, paragraphs } from "./explanation.js";

/** One step of a lesson: its kernel, its facts, and its questions or their solution. */
export class StepView {
  /**
   * @param {HandoutStep} step @param {HandoutStep[]} steps those of its lesson
   * @param {import("./progress.js").Progress | null} progress null in the key
   * @param {() => void} onChange
   */
  constructor(step, steps, progress, onChange) {
    this.step = step;
    this.steps = steps;
    this.progress = progress;
    this.onChange = onChange;
    this.inputs = step.questions.map(({ id }) => el("input", { name: id, autocomplete: "off" }));
    this.readings = step.questions.map(() => el("span", { class: "reading", "aria-live": "polite" }));
    this.form = this.formView();
    this.solution = el("div", { class: "solution", tabindex: -1 });
    this.facts = el("div");
    this.answers = el("div");
    this.node = el(
      "article",
      {},
      el("h3", {}, `${steps.indexOf(step) + 1}. ${step.title}`),
      paragraphs(step.text),
      [step.source, step.listing].map((code) => code && el("pre", { tabindex: 0 }, code)),
      this.facts,
      this.answers,
    );
  }

  /** @param {HandoutStep} step */
  isOpen(step) {
    return step.questions.some((question) => this.progress?.isLocked(question) === false);
  }

  /** Makes the page show the student's progress. */
  update() {
    // What an earlier step measured could be the answer to one of its questions.
    const facts = this.step.facts.map(({ title, value, from }) => [
      title,
      from !== undefined && this.isOpen(this.steps[from]) ? `shown once step ${from + 1} is checked` : value,
    ]);
    this.facts.replaceChildren(plainTable(["Given", "Value"], facts, []));
    const shown = this.isOpen(this.step) ? this.form : this.solution;
    if (shown === this.form) this.updateForm();
    if (shown.parentNode) return;
    if (shown === this.solution) {
      this.solution.replaceChildren(
        ...this.step.questions.map((each) => this.verdictView(each)),
        ...explanationView(this.step),
      );
    }
    this.answers.replaceChildren(shown);
  }

  updateForm() {
    for (const [i, question] of this.step.questions.entries()) {
      const typed = this.progress?.answerTo(question) ?? "";
      if (this.inputs[i].value.trim() !== typed) this.inputs[i].value = typed;
      const reading = typed && readingOf(typed, question);
      if (this.readings[i].textContent !== reading) this.readings[i].textContent = reading;
      this.inputs[i].setCustomValidity(typed && !judge(typed, question) ? reading : "");
    }
  }

  /** @param {Question} question */
  verdictView(question) {
    const typed = this.progress?.answerTo(question) ?? "";
    const answer = judge(typed, question);
    const mark = answer
      ? badge(answer.correct ? "good" : "error", answer.correct ? "right" : "wrong")
      : badge("info", "skipped");
    const verdict = this.progress ? [mark, ` ${typed}`] : [];
    return el("p", { class: "question" }, el("strong", {}, question.text), " ", verdict, el("br"), question.solution);
  }

  formView() {
    const labels = this.step.questions.map(({ text }, i) =>
      el("label", { class: "question" }, el("strong", {}, text), this.inputs[i], this.readings[i]),
    );
    const check = el("button", { class: "theme" }, "Check, and show the measurement");
    for (const [i, input] of this.inputs.entries()) {
      input.addEventListener("input", () => {
        this.progress?.change(({ drafts }) => (drafts[input.name] = input.value.trim()));
        this.onChange();
      });
      // Checking locks all of the step's answers, so Enter only moves on.
      input.addEventListener("keydown", (event) => {
        if (event.key !== "Enter") return;
        event.preventDefault();
        (this.inputs[i + 1] ?? check).focus();
      });
    }
    const form = el("form", {}, labels, check);
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.check();
    });
    return form;
  }

  check() {
    const empty = this.inputs.find((input) => !input.value.trim());
    if (empty && !confirm("A question has no answer, and cannot be answered after this. Check all the same?")) {
      empty.focus();
      return;
    }
    this.progress?.change(({ typed }) => {
      for (const input of this.inputs) typed[input.name] ??= input.value.trim();
    });
    this.onChange();
    this.solution.focus({ preventScroll: true });
  }
}
