// The data that analyzer/render/html_*.cpp write. A number that names a list of `ReportData` is an index into it.

interface PageData {
  report: ReportData;
  ranking?: RankingData;
  check?: CheckData;
  diff?: DiffData;
}

interface GateItem {
  rule: string;
  state: "fails" | "unmeasured" | "known" | "waived" | "minor";
  message: string;
  advice: string;
  waiver_reason: string;
  waiver: string;
  accept: string;
  place: string;
}

interface CheckData {
  outcome: "passed" | "failed" | "incomplete";
  summary: string;
  general: GateItem[];
  kernels: {
    launch: number;
    launches: number[];
    status: "pass" | "fail" | "unmeasured";
    added: boolean;
    items: GateItem[];
  }[];
  vanished: string[];
  unused_waivers: string[];
  warnings: string[];
  notes: string[];
}

interface KernelChange {
  name: string;
  launch: number;
  before: number | null;
  after: number | null;
  direction: "faster" | "slower" | "noise" | "not_comparable";
  summary: string;
  verdicts: [string, string];
  time_account: { cause: string; before_ns: number; after_ns: number }[];
  metrics: { name: string; before: number; after: number }[];
  fixed: Finding[];
  introduced: Finding[];
}

interface DiffData {
  before: Pick<ReportData, "problems" | "program_failure">;
  names: [string, string];
  changes: KernelChange[];
  metrics: Record<string, MetricDoc>;
  only_before: string[];
  only_after: string[];
}

interface ProgramFinding extends Pick<Finding, "rule" | "title" | "severity" | "message" | "advice"> {
  at_stake_ns: number;
}

/** Null is what was not measured. */
interface RankedJob {
  name: string;
  calls: number;
  timed_calls: number;
  total_ns: number | null;
  share: number | null;
  headroom: number | null;
  recoverable_ns: number | null;
  cause: string | null;
  origin_text: string;
  launch: number | null;
  command: string | null;
  grid?: number[];
  block?: number[];
}

interface RankedRow extends RankedJob {
  /** "copy", "program", or what the kernels are grouped by. */
  kind: string;
  jobs: RankedJob[];
  rule?: string;
}

interface RankingData {
  by: string;
  headlines: string[];
  notes: string[];
  rows: RankedRow[];
  findings: ProgramFinding[];
}

interface RunData {
  command: string[];
  devices: { name: string; chip: string; ordinal: number }[];
  problems: string[];
  notes: string[];
  program_failure: string | null;
}

interface ReportData extends RunData {
  judged: boolean;
  launches: Launch[];
  metrics: MetricDoc[];
  sections: Section[];
  asked: string[];
  roles: Record<string, string>;
  rules: Record<string, { doc: string; caveat: string; when: string }>;
  names: { brief: string; full: string }[];
  texts: string[];
  gaps: Gap[];
  curves: Record<"registers" | "shared" | "threads", Curve>[];
  files: { path: string; lines: [number, string][] }[];
  listings: Instruction[][];
  profiles: Profile[];
}

interface MetricDoc {
  name: string;
  title: string;
  doc: string;
  caveat: string;
  unit: string;
  formulas: string[];
  inputs: string[];
}

/** Why a value is missing. */
interface Gap {
  reason: string;
  on_chip: boolean;
  applies: boolean;
}

interface Reading {
  metric: MetricDoc;
  number: number | null;
  gap: Gap | null;
  text: string;
  label: string;
}

interface Group {
  title: string;
  show: "table" | "bars" | "roofline" | "hot_lines";
  sorted: boolean;
  hide_zero: boolean;
  metrics: string[];
}

interface Section {
  id: string;
  title: string;
  doc: string;
  groups: Group[];
}

interface SourceLine {
  file: string;
  line: number;
  text: string | null;
}

interface Place {
  file: string | null;
  line: number | null;
  text: string | null;
  function: string;
  offset: number;
  instruction: string | null;
  blame: string | null;
  /** Other lines that are about as much to blame. */
  peers: SourceLine[];
}

interface TimePart {
  cause: string;
  ns: number;
  rule?: string;
  location?: Place;
}

interface Finding {
  rule: string;
  title: string;
  severity: "info" | "warning" | "error";
  message: string;
  advice: string;
  evidence: Record<string, number | null>;
  estimated_speedup?: number;
  location?: Place;
}

interface RooflinePoint {
  precision: string;
  title: string;
  rate: number;
  roof: number;
  ridge: number;
  dram: number | null;
  l2: number | null;
  l1: number | null;
  share: number;
}

interface Launch {
  id: number;
  name: number;
  shape: string;
  skipped: boolean;
  counted: boolean;
  problem: string;
  passes: number;
  repeats: number;
  evicted: boolean;
  replay_mode: string;
  graph_node: boolean;
  rank: string;
  ranges: string[];
  device: number;
  verdict: string;
  summary: string;
  notes: string[];
  findings: Finding[];
  undecided: Record<string, string>;
  time_account: TimePart[];
  floor_notes: string[];
  /** One list for each section. */
  remarks: string[][];
  roofline: RooflinePoint[];
  dram_roof: number;
  roofline_note: string;
  curves: number | null;
  profile: number | null;
  /** One for each metric: a number, or the index of a gap. */
  values: (number | [number])[];
  labels: Record<number, string>;
}

type Point = [number, number];

interface Curve {
  here: Point;
  points: Point[];
}

/** A file and a line. */
type LineIndex = [number, number];

interface Instruction {
  offset: number;
  text: string;
  control: string;
  label?: string;
  function?: string;
  place?: LineIndex;
}

/** The fields of `Activity` in order, without trailing zeros. A text is an index into `texts`. */
type PackedActivity = number[];

interface Activity {
  heat: number;
  executed: number;
  stall: string;
  sectors: number;
  wavefronts: number;
  blame: string;
  /** The row that `blame` names. */
  producer: number;
}

interface Profile {
  listing: number;
  sampled: boolean;
  counted: boolean;
  hottest: number[];
  /** Only the rows and lines at which something was counted or sampled. */
  rows: [number, PackedActivity][];
  lines: { place: LineIndex; activity: PackedActivity }[];
}

type Child = Node | string | null | false | undefined;

interface Axis {
  low: number;
  high: number;
  log?: boolean;
  ticks: number[];
  text: (value: number) => string;
  title: string;
}

// The page of web/handout/.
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
