// What the scripts read of a page's data. tests/cli/test_html_data.py checks every types.d.ts against real pages.

interface PageData {
  units: UnitTable;
  report?: ReportData;
  ranking?: RankingData;
  check?: CheckData;
  diff?: DiffData;
  timeline?: TimelineData;
  handout?: Handout;
}

/** analyzer/analysis/metrics/units.hpp describes it. */
interface UnitTable {
  scaled: Record<string, ScaledUnit>;
  percentages: Record<string, number>;
  unspaced: string[];
  nouns: string[];
  decimals: Decimals[];
  percent_decimals: number;
  smallest: number;
  largest: number;
  significant_digits: number;
}

interface ScaledUnit {
  step: number;
  names: string[];
}

interface Decimals {
  below: number;
  digits: number;
}

interface PageHeader {
  program: string;
  command: string;
  devices: string;
}

interface RunProblems {
  problems: string[];
  program_failure: string | null;
}

interface RunData extends RunProblems {
  header: PageHeader;
  notes: string[];
}

interface AnyFinding {
  rule: string;
  title: string;
  severity: "info" | "warning" | "error";
  message: string;
  advice: string;
}

interface ProgramFinding extends AnyFinding {
  stake: string;
}

type Child = Node | string | null | false | undefined;

type Point = [number, number];

interface Axis {
  low: number;
  high: number;
  log?: boolean;
  ticks: number[];
  text: (value: number) => string;
  title: string;
}

interface LanePicture {
  title: string;
  cost: string;
  banks: boolean;
  /** Each has its lane, and the index of its sector or bank. */
  lanes: [number, number][];
  loads: number[];
}
