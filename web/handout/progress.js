/** A student's name and answers. The browser keeps them, so that closing the page loses nothing. */
export class Progress {
  /** @param {string} key @param {string} student @param {() => void} onOtherTab called when another tab changes them */
  constructor(key, student, onOtherTab) {
    this.key = key;
    this.blank = () => ({ student, typed: {}, drafts: {} });
    /** @type {SavedProgress} */
    this.now = this.blank();
    /** False if the browser denies storage, or has no room. */
    this.isKept = true;
    this.change(() => {});
    addEventListener("storage", (event) => {
      if (event.key !== key) return;
      this.reload();
      onOtherTab();
    });
  }

  reload() {
    this.now = { ...this.blank(), ...JSON.parse(localStorage.getItem(this.key) ?? "{}") };
  }

  /** Applies the edit to what is stored at this moment, which another tab may have changed. @param {(saved: SavedProgress) => void} edit */
  change(edit) {
    this.whileKept(() => this.reload());
    edit(this.now);
    this.whileKept(() => localStorage.setItem(this.key, JSON.stringify(this.now)));
  }

  erase() {
    this.change((saved) => Object.assign(saved, this.blank()));
  }

  /** @param {() => void} useStorage */
  whileKept(useStorage) {
    try {
      if (this.isKept) useStorage();
    } catch {
      this.isKept = false;
    }
  }

  /** Whether the question's answer has been checked, and can no longer be changed. @param {Question} question */
  isLocked({ id }) {
    return this.now.typed[id] !== undefined;
  }

  /** @param {Question} question */
  answerTo({ id }) {
    return this.now.typed[id] ?? this.now.drafts[id] ?? "";
  }
}
