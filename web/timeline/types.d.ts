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

/** What events of one name and kind have in common. The page adds the kind "lost". */
interface Subject {
  kind: "kernel" | "copy" | "memset" | "call" | "range" | "lost";
  name: string;
  details: [string, string][];
  command: string;
}

interface TimelineData extends RunData {
  headlines: string[];
  span_ns: number;
  findings: ProgramFinding[];
  losses: LossData[];
  subjects: Subject[];
  lanes: LaneData[];
  series: SeriesData[];
}

/** A lane of events, or a counter's track of samples. */
interface Row {
  group: "gpu" | "counters" | "host";
  title: string;
  spans: import("./spans.js").Spans;
  lane?: Pick<LaneData, "subject" | "bytes">;
  series?: Pick<SeriesData, "doc" | "permille">;
  /** Of a track: the lane of its device's lost samples. */
  lost?: Row;
}

/** An event or a sample. */
interface Item {
  row: Row;
  index: number;
}
