// The data that analyzer/view/html/ writes for a report. A number that names a list of `ReportData` is an index into it.

interface GateItem {
  rule: string;
  state: "fails" | "unmeasured" | "known" | "waived" | "minor";
  message: string;
  advice: string;
  waiver_reason?: string;
  waiver?: string;
  accept?: string;
  location?: FileAndLine;
}

interface GateKernel {
  launch_ids: number[];
  gate: "pass" | "fail" | "unmeasured";
  added: boolean;
  items: GateItem[];
}

interface CheckData {
  outcome: "passed" | "failed" | "incomplete";
  summary: string;
  items: GateItem[];
  kernels: GateKernel[];
  vanished: string[];
  unused_waivers: string[];
  warnings: string[];
  notes: string[];
}

interface Time {
  ns: number | null;
  text: string;
}

interface ChangedFigure {
  title: string;
  before: string;
  after: string;
  /** Null for a part of the time account. */
  metric: string | null;
}

interface KernelChange {
  name: string;
  launch: number;
  before: Time;
  after: Time;
  direction: "faster" | "slower" | "noise" | "not_comparable";
  summary: string;
  verdicts: [string, string];
  figures: ChangedFigure[];
  lines_title: string;
  /** The place, the figures before and after, and the source text. */
  lines: string[][];
  fixed: Finding[];
  introduced: Finding[];
}

interface DiffData {
  before: RunProblems;
  names: [string, string];
  is_paired: boolean;
  changes: KernelChange[];
  metrics: Record<string, MetricDoc>;
  only_before: string[];
  only_after: string[];
}

interface RankedJob {
  name: string;
  /** The time to save, the total, its share, the calls and the headroom. */
  figures: string[];
  /** Null if it was not measured. */
  recoverable_ns: number | null;
  cause: string | null;
  origin_text: string;
  launch: number | null;
  command: string | null;
  shape: string;
}

interface RankedRow extends RankedJob {
  /** "copy", "program", or what the kernels are grouped by. */
  kind: string;
  jobs: RankedJob[];
  rule?: string;
}

interface Remedy {
  remedy: string;
  title: string;
  saving: string;
  place: string;
  message: string;
  advice: string;
  code: string | null;
}

interface RankingData {
  by: string;
  remedies: Remedy[];
  headlines: string[];
  notes: string[];
  rows: RankedRow[];
  findings: ProgramFinding[];
}

interface ReportData extends RunData {
  judged: boolean;
  launches: Launch[];
  metrics: MetricDoc[];
  sections: Section[];
  asked: string[];
  roles: Record<string, string>;
  rules: Record<string, RuleDoc>;
  names: KernelName[];
  texts: string[];
  /** Why values are missing. */
  reasons: string[];
  /** Each is a list of indices into `metrics`. */
  metric_lists: number[][];
  curves: Record<"registers" | "shared" | "threads", Curve>[];
  files: SourceFile[];
  listings: Instruction[][];
  profiles: Profile[];
}

interface RuleDoc {
  doc: string;
  caveat: string;
  when: string;
}

interface KernelName {
  brief: string;
  full: string;
}

interface SourceFile {
  path: string;
  lines: [number, string][];
}

interface MetricDoc {
  name: string;
  title: string;
  doc: string;
  caveat: string;
  unit: string;
  /** The value that fills its bar; null if that is the largest of its group. */
  full_scale: number | null;
  formulas: string[];
  inputs: string[];
}

interface Reading {
  metric: MetricDoc;
  number: number | null;
  /** Why there is no number. */
  missing: string | null;
  text: string;
  label: string;
}

interface Group {
  title: string;
  show: "table" | "bars" | "roofline" | "hot_lines";
  sorted: boolean;
  metrics: string[];
}

interface Section {
  id: string;
  title: string;
  doc: string;
  groups: Group[];
}

interface FileAndLine {
  file: string;
  line: number;
}

interface SourceLine extends FileAndLine {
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

interface AccountPlace {
  lines: string;
  function: string;
  offset: number;
}

interface AccountPart {
  text: string;
  share: number;
  /** The position among the causes that rules found; or the name of another part, such as "floor". */
  kind: number | string;
  place?: AccountPlace;
}

interface Account {
  opening: string;
  parts: AccountPart[];
}

interface Accesses {
  columns: string[];
  arrays: string[][];
  accesses: { place: AccountPlace; sentence: string; pictures: LanePicture[] }[];
}

interface BlockTimes {
  sms: number;
  span: number;
  /** Each has its SM, its start and its end. */
  blocks: [number, number, number][];
  remark: string;
}

interface WarpRoles {
  roles: { title: string; parts: AccountPart[]; phases: string }[];
  remark: string;
}

interface Finding extends AnyFinding {
  evidence: Record<string, number | null>;
  estimated_speedup?: number;
  basis: "measured" | "counted" | "estimated";
  at_most?: boolean;
  location?: Place;
}

interface Experiment {
  title: string;
  one_line: boolean;
  duration: string;
  outcome: string;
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
  figures: string[];
}

interface Launch {
  id: number;
  name: number;
  status: "measured" | "partial" | "skipped";
  counted: boolean;
  problem: string | null;
  /** The first is its shape. */
  conditions: string[];
  experiments: Experiment[];
  overlap: string;
  nvtx_ranges: string[];
  verdict: string;
  summary: string;
  notes: string[];
  findings: Finding[];
  undecided: string;
  account: Account | null;
  accesses: Accesses | null;
  block_times: BlockTimes | null;
  warp_roles: WarpRoles | null;
  floor_notes: string[];
  /** For each group of each section, an index into `metric_lists`. */
  shown: number[][];
  /** One list for each section. */
  remarks: string[][];
  roofline: RooflinePoint[];
  dram_roof: number;
  roofline_note: string;
  curves: number | null;
  profile: number | null;
  /** One for each metric: a number, or an index into `reasons`. */
  values: (number | [number])[];
  labels: Record<number, string>;
}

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
  /** The general registers in use. */
  live?: number;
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
  excess: string;
  blame: string;
  /** The row that `blame` names. */
  producer: number;
}

interface ActiveLine {
  place: LineIndex;
  activity: PackedActivity;
}

interface Profile {
  listing: number;
  sampled: boolean;
  /** What the machine code alone shows. */
  notes: string[];
  counted: boolean;
  hottest: number[];
  /** Only the rows and lines at which something was counted or sampled. */
  rows: [number, PackedActivity][];
  lines: ActiveLine[];
}
