// The data that analyzer/teaching/formats/handout.cpp writes.

interface Question {
  id: string;
  title: string;
  text: string;
  unit: string;
  tolerance: number;
  values: number[];
  solution: string;
  /** What to say of an answer that is no number in the unit. */
  refusal: string;
}

interface HandoutAxis {
  low: number;
  high: number;
  log: boolean;
  title: string;
  ticks: [number, string][];
}

interface HandoutPlot {
  x: HandoutAxis;
  y: HandoutAxis;
  curve: Point[];
  /** x, y, and whether the measurement agrees with the prediction. */
  marks: [number, number, boolean][];
}

interface HandoutStep {
  title: string;
  text: string;
  source: string;
  listing: string;
  /** `from` is the index of the earlier step that measured the value. */
  facts: { title: string; value: string; from?: number }[];
  questions: Question[];
  explanation: (string | HandoutPlot | LanePicture[])[];
}

interface Handout {
  lab: string;
  title: string;
  text: string;
  student: string;
  seed: string;
  key: boolean;
  lessons: { title: string; text: string; steps: HandoutStep[] }[];
}

// What the page keeps in the browser. Answers are by their questions' ids.
interface SavedProgress {
  student: string;
  /** Those that were checked. */
  typed: Record<string, string | undefined>;
  drafts: Record<string, string | undefined>;
}
