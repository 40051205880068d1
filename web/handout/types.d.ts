// The data that analyzer/teaching/formats/handout.cpp writes.

interface Question {
  id: string;
  title: string;
  text: string;
  unit: string;
  tolerance: number;
  values: number[];
  solution: string;
}

interface HandoutStep {
  title: string;
  text: string;
  source: string;
  listing: string;
  facts: string[][];
  questions: Question[];
  explanation: string;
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
