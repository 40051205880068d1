// The data that analyzer/view/html/timeline.cpp writes. Times are nanoseconds since the first event.

interface PackedSpans {
  /** Each is the time since the start before it. */
  start: number[];
  duration: number[];
}

interface LaneData extends PackedSpans {
  title: string;
  subject: number[];
  bytes?: number[];
  /** By index, the launches that have no part in their subject's sampled figures, with the reason. */
  unsampled?: Record<number, string | undefined>;
}

/** The longest gaps of one GPU. */
interface GapData extends PackedSpans {
  title: string;
  /** What the host did in each, as an index into `activities`. */
  activity: number[];
  activities: string[];
}

interface SeriesData extends PackedSpans {
  name: string;
  title: string;
  doc: string;
  permille: number[];
  /** An index into `losses`, if its device lost samples. */
  loss?: number;
}

interface LossData extends PackedSpans {
  title: string;
}

/** What events of one name and kind have in common. The page adds the last three kinds. */
interface Subject {
  kind: "kernel" | "copy" | "memset" | "call" | "range" | "lost" | "gap" | "finding";
  name: string;
  details: [string, string][];
  /** The same for all launches of one kernel and shape. */
  shade?: number;
  sampled?: [string, string][];
  command: string;
}

interface TimelineData extends RunData {
  headlines: string[];
  span_ns: number;
  findings: (ProgramFinding & { places: PackedSpans })[];
  gaps: GapData[];
  losses: LossData[];
  subjects: Subject[];
  lanes: LaneData[];
  series: SeriesData[];
}

/** A lane of events, or a counter's track of samples. */
interface Row {
  group: "gpu" | "idle" | "counters" | "host";
  title: string;
  spans: import("./spans.js").Spans;
  lane?: Pick<LaneData, "subject" | "bytes" | "unsampled">;
  series?: Pick<SeriesData, "doc" | "permille">;
  /** Of a track: the lane of its device's lost samples. */
  lost?: Row;
  /** The rule whose places it shows. */
  rule?: string;
}

/** An event or a sample. */
interface Item {
  row: Row;
  index: number;
}
