"""The timeline's page, in headless Chromium."""

import itertools
import json
import sys
import unittest

from browser import CUT_OFF, MARKUP, PAINTED, PageTest, also_in_firefox, data_of, json_report, rendered, with_data
from cli_case import RECORDINGS, edited_copy
from harness import NOT_MEASURED, warpgauge

PIPELINE, STARVED, PHASES, LOST = (
    RECORDINGS / "programs" / f"{name}.wgcap" for name in ("pipeline", "starved", "phases", "training-lost-samples")
)
NANOSECONDS = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}


def timeline_of(capture):
    return json_report("timeline", capture)


def nanoseconds(text):
    number, unit = text.split()
    return round(float(number) * NANOSECONDS[unit])


def canvas_of(title):
    rows = "[...document.querySelectorAll('.row')]"
    return f"{rows}.find(row => row.firstChild.textContent === {json.dumps(title)}).lastChild"


def edited_page(**changes):
    html = rendered("timeline", STARVED, "--format", "html").stdout
    data = data_of(html)
    data["timeline"] |= {"gaps": [], "findings": []} | changes
    return with_data(html, data)


def subject(name, kind="kernel"):
    return {"kind": kind, "name": name, "details": [], "command": ""}


def even_spans(count, period, duration):
    return {"start": [0] + [period] * (count - 1), "duration": [duration] * count}


class TimelineTest(PageTest):
    def text(self, selector):
        return self.page.evaluate(f"{PAINTED}.then(() => document.querySelector({json.dumps(selector)}).textContent)")

    def details(self):
        pairs = "[...document.querySelectorAll('.details dt')].map(dt => [dt.textContent, dt.nextSibling.textContent])"
        return dict(self.page.evaluate(f"{PAINTED}.then(() => {pairs})"))

    def selected_times(self):
        details = self.details()
        return nanoseconds(details["Start"]), nanoseconds(details["End"])

    def window(self):
        return [nanoseconds(text) for text in self.text(".window").split(" to ")]

    def assert_window(self, span, *shares):
        for time, share in zip(self.window(), shares, strict=True):
            self.assertAlmostEqual(time / span, share, delta=0.01)

    def point(self, title, share):
        box = self.page.evaluate(f"{canvas_of(title)}.getBoundingClientRect().toJSON()")
        return round(box["x"] + share * box["width"]), round(box["y"] + box["height"] / 2)

    def click(self, title, share):
        self.page.drag(*[self.point(title, share)] * 2)

    def column(self, title, share):
        """The colours that are drawn at that share of a row's width, from the top."""
        self.page.evaluate(PAINTED)
        values = self.page.evaluate(
            f"(canvas => [...canvas.getContext('2d').getImageData(canvas.width * {share}, 0, 1, canvas.height).data])"
            f"({canvas_of(title)})"
        )
        return [tuple(values[i : i + 3]) for i in range(0, len(values), 4) if values[i + 3] > 0]

    def test_it_says_what_the_text_report_says(self):
        self.open("timeline", STARVED)
        text = " ".join(warpgauge("timeline", STARVED).stdout.split())
        for selector in (".headline", ".finding h3 + p", ".finding h3 + p + p"):
            self.assertIn(self.text(selector), text)
        self.assertEqual(self.page.texts(".notice"), ["note No counters were sampled."])
        self.assertIn("about 4.65 ms at stake", self.text(".finding h3"))

    @also_in_firefox
    def test_events_are_drawn_at_their_times_and_a_click_selects_one(self):
        timeline = timeline_of(STARVED)
        self.open("timeline", STARVED)
        event, following = [event for event in timeline["events"] if event["kind"] == "kernel"][3:5]
        late = (event["end_ns"] - 50_000) / timeline["span_ns"]
        gap = (event["end_ns"] + following["start_ns"]) / 2 / timeline["span_ns"]
        self.assertGreater(len(self.column("GPU 0 stream 13", late)), 20)
        self.assertEqual(self.column("GPU 0 stream 13", gap), [])
        self.click("GPU 0 stream 13", late)
        self.assertEqual(self.selected_times(), (event["start_ns"], event["end_ns"]))
        self.assertEqual(self.details()["Shape"], "(132,1,1)x(32,1,1)")
        self.assertEqual(self.text(".command code"), timeline["kernels"][0]["command"])
        self.click("GPU 0 stream 13", gap)
        self.assertEqual(self.details(), {})

    def test_the_arrow_keys_walk_through_events_and_rows(self):
        events = [event for event in timeline_of(PIPELINE)["events"] if event["stream"] is not None]
        self.open("timeline", PIPELINE)
        for key, index in (("ArrowRight", 0), ("ArrowRight", 1), ("End", -1), ("ArrowLeft", -2), ("Home", 0)):
            self.page.press(key)
            self.assertEqual(self.selected_times(), (events[index]["start_ns"], events[index]["end_ns"]))
        self.assertRegex(self.details()["Size"], rf"^{events[0]['bytes'] >> 20} MiB, at [\d.]+ GB/s$")
        self.page.press("ArrowDown")
        self.assertEqual(self.text(".details .kernel"), "gap")
        self.page.press("ArrowDown", *["ArrowDown"] * len(timeline_of(PIPELINE)["findings"]))
        self.assertEqual(self.text(".details .kernel"), "frames")
        self.page.press("Escape")
        self.assertEqual(self.details(), {})

    @also_in_firefox
    def test_the_wheel_zooms_at_the_pointer_and_a_drag_pans(self):
        span = timeline_of(PIPELINE)["span_ns"]
        self.open("timeline", PIPELINE)
        self.page.evaluate(PAINTED)
        self.page.wheel(self.point("GPU 0 stream 7", 0.8), -200)
        self.page.evaluate(PAINTED)
        self.assert_window(span, 0.4, 0.9)
        self.page.drag(self.point("GPU 0 stream 7", 0.2), self.point("GPU 0 stream 7", 0.6))
        self.assert_window(span, 0.2, 0.7)
        self.assertEqual(self.details(), {})

    def test_keys_zoom_and_pan_within_the_whole(self):
        span = timeline_of(PIPELINE)["span_ns"]
        self.open("timeline", PIPELINE)
        for keys, shares in (("w", (0.25, 0.75)), ("d", (0.35, 0.85)), ("aaaaaa", (0, 0.5)), ("+", (0.125, 0.375))):
            self.page.press(*keys)
            self.assert_window(span, *shares)
        self.page.press(*"s-s")
        self.assertEqual(self.text(".window"), "all 33.7 ms")
        self.page.press("End", "End", "f")
        (start, end), (first, last) = self.selected_times(), self.window()
        self.assertLess(first, start)
        self.assert_close(last - first, 1.25 * (end - start), 0.02)
        self.page.press("0")
        self.assertEqual(self.text(".window"), "all 33.7 ms")

    @also_in_firefox
    def test_a_search_visits_matches_of_all_rows_in_order_and_starts_over(self):
        starts = [event["start_ns"] for event in timeline_of(STARVED)["events"] if "l" in event["name"].lower()]
        self.open("timeline", STARVED)
        self.page.press(*"www/L")
        self.assertEqual(self.text(".found"), f"{len(starts)} matches")
        for keys, index in ((["Enter"], 0), (["Enter"], 1), (["Escape", "n"], 2), ("ppp", len(starts) - 1), ("n", 0)):
            self.page.press(*keys)
            (start, end), (first, last) = self.selected_times(), self.window()
            self.assertEqual((start, self.text(".found")), (starts[index], f"{index + 1} of {len(starts)}"))
            self.assertTrue(first <= end and start <= last)
        self.page.press(*"/nothing", "Enter")
        self.assertEqual(self.text(".found"), "no matches")

    def test_matches_that_start_together_are_each_visited(self):
        lanes = [{"title": title, "subject": [0, 0], **even_spans(2, 1000, 0)} for title in "AB"]
        self.open_html(edited_page(subjects=[subject("twin")], lanes=lanes, span_ns=1000))
        self.page.press(*"/twin", "Escape")
        forwards = list(itertools.product(("0 ns", "1.000 us"), "AB"))
        for key, expected in zip("nnnnppp", forwards + forwards[-2::-1], strict=True):
            self.page.press(key)
            details = self.details()
            self.assertEqual((details["Start"], details["Row"]), expected)

    def test_a_counter_is_as_high_as_its_value_and_blank_without_samples(self):
        timeline = timeline_of(PHASES)
        self.open("timeline", PHASES)
        samples = timeline["series"]["dram.throughput"]
        for time, value in (samples[10], samples[-10]):
            column = self.column("DRAM", time / timeline["span_ns"])
            self.assertAlmostEqual(column.count(column[-1]) / len(column), value, delta=0.08)
        self.assertEqual(self.column("DRAM", 0.1), [])
        self.click("DRAM", samples[10][0] / timeline["span_ns"])
        self.assertAlmostEqual(float(self.text(".details .kernel").strip("DRAM %")), 100 * samples[10][1], delta=0.06)

    @also_in_firefox
    def test_lost_samples_are_marked_as_lost(self):
        timeline = timeline_of(LOST)
        self.open("timeline", LOST, code=NOT_MEASURED)
        self.assertIn(f"problem {timeline['problems'][0]}", self.page.texts(".notice"))
        for title, share, lost in (("lost samples", 0.5, True), ("DRAM", 0.5, True), ("DRAM", 0.1, False)):
            self.assertEqual(any(red > 2 * blue for red, _, blue in self.column(title, share)), lost)
        self.click("lost samples", 0.5)
        self.assertEqual([list(self.selected_times())], timeline["lost_samples"])
        self.assertIn("unknown, not zero", self.details()["Meaning"])

    @also_in_firefox
    def test_a_launch_whose_samples_were_lost_shows_no_figures(self):
        timeline = timeline_of(LOST)
        ((lost_from, lost_to),) = timeline["lost_samples"]
        path = self.open("timeline", LOST, code=NOT_MEASURED)
        data = data_of(path.read_text())["timeline"]
        lane = data["lanes"][0]
        starts = list(itertools.accumulate(lane["start"]))
        with_figures = [i for i, subject in enumerate(lane["subject"]) if len(data["subjects"][subject]["sampled"]) > 2]
        lost = next(i for i in with_figures if lost_from < starts[i] < lost_to)
        kept = next(i for i in with_figures if lane["subject"][i] == lane["subject"][lost] and starts[i] < lost_from)
        self.page.open(path, fragment=f"#event=0-{lost}")
        self.assertEqual(self.details()["Sampled figures"], "none: its samples were lost")
        self.assertNotIn("Sampled verdict", self.details())
        self.page.open(path, fragment=f"#event=0-{kept}")
        self.assertIn("Sampled verdict", self.details())

    @also_in_firefox
    def test_a_launch_shows_its_own_origin(self):
        capture = RECORDINGS / "programs" / "training.wgcap"
        data = data_of(rendered("timeline", capture, "--format", "html").stdout)["timeline"]
        origins = {}
        for shown in (data["subjects"][index] for index in data["lanes"][0]["subject"]):
            origins.setdefault((shown["name"], shown["command"]), set()).add(dict(shown["details"]).get("From"))
        self.assertGreater(max(map(len, origins.values())), 1)

    def gaps_of(self, capture):
        """The longest first. The capture has one stream."""
        work = [event for event in timeline_of(capture)["events"] if event["stream"] is not None]
        gaps = [(one["end_ns"], other["start_ns"]) for one, other in itertools.pairwise(work)]
        return sorted(gaps, key=lambda gap: gap[0] - gap[1])

    @also_in_firefox
    def test_a_finding_leads_to_its_worst_place_and_the_others_are_marked(self):
        gaps, span = self.gaps_of(STARVED), timeline_of(STARVED)["span_ns"]
        self.open("timeline", STARVED)
        for start, end in gaps:
            self.assertGreater(len(self.column("host-starves-gpu", (start + end) / 2 / span)), 20)
        self.page.on(".finding h3", "click()")
        self.assertEqual(self.selected_times(), gaps[0])
        first, last = self.window()
        self.assertTrue(first < gaps[0][0] and gaps[0][1] < last < first + span / 2)

    @also_in_firefox
    def test_the_longest_gaps_are_listed_with_what_the_host_did(self):
        gaps = self.gaps_of(STARVED)
        self.open("timeline", STARVED)
        self.assertEqual(self.page.texts(".gaps td:last-child"), ["was in the range 'prepare'"] * 8)
        self.page.on(".gaps tbody tr:nth-child(2) button", "click()")
        self.assertEqual(self.selected_times(), gaps[1])
        self.assertEqual(self.details()["The host"], "was in the range 'prepare'")
        self.page.press(*"/gap")
        self.assertRegex(self.text(".found"), rf"^\d of {len(gaps)}$")

    @also_in_firefox
    def test_a_search_finds_what_the_details_print(self):
        self.open("timeline", RECORDINGS / "programs" / "training.wgcap")
        for label, query in (("Kernel", "at::native::vectorized"), ("From", "aten::mm")):
            self.page.press("/", *query, "Enter", "Escape")
            self.assertIn(query, self.details()[label])

    @also_in_firefox
    def test_the_details_of_a_click_are_in_the_window(self):
        for width in (1280, 800):
            self.open("timeline", LOST, code=NOT_MEASURED, width=width, height=650)
            self.page.press("ArrowRight")
            self.details()
            self.assertLess(self.page.on(".details dt", "getBoundingClientRect().bottom"), 650)

    @also_in_firefox
    def test_the_address_returns_to_the_view(self):
        path = self.open("timeline", PIPELINE)
        entries = self.page.evaluate("history.length")
        self.page.press(*"/frames", "Enter", "Escape", *"www")
        view = self.selected_times(), self.window(), self.text(".found")
        address = self.page.evaluate("new Promise(done => setTimeout(() => done(location.hash), 500))")
        self.assertEqual(self.page.evaluate("history.length"), entries)
        self.page.open(path, fragment=address)
        self.assertEqual((self.selected_times(), self.window(), self.text(".found")), view)
        self.page.open(path, fragment="#ns=9-x&event=999-0")
        self.assertEqual((self.details(), self.text(".window")), ({}, "all 33.7 ms"))

    def test_each_gpu_shows_its_own_lost_samples(self):
        def on_three_gpus(kind, record):
            """The second loses what the first does. The third's one sample lasts to the end."""
            if kind == "device":
                return [record | {"ordinal": gpu} for gpu in range(3)]
            if kind == "events":
                return [record | {"device": [gpu] * len(record["device"])} for gpu in range(3)]
            if kind == "trace":
                (samples,) = record["samples"]
                whole = {"starts": [0], "ends": [2**62], "values": [0] * len(samples["counters"])}
                record["samples"] += [samples | {"device": 1}, samples | whole | {"device": 2}]
            return None

        capture = edited_copy(LOST, self.temporary_folder() / "three.wgcap", on_three_gpus)
        self.open("timeline", capture, code=NOT_MEASURED)
        self.assertIn("in 2 places, summed over 2 GPUs", " ".join(self.page.texts(".notice")))
        titles = ["lost samples, GPU 0", "lost samples, GPU 1"]
        self.assertEqual([title for title in self.page.texts(".row > span") if "lost" in title], titles)
        for gpu, lost in enumerate((True, True, False)):
            self.page.evaluate(f"{canvas_of(f'DRAM, GPU {gpu}')}.scrollIntoView()")
            self.assertEqual(any(red > 2 * blue for red, _, blue in self.column(f"DRAM, GPU {gpu}", 0.5)), lost)
        events = json.loads(warpgauge("timeline", capture, "--format", "trace").stdout)["traceEvents"]
        threads = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
        self.assertEqual([threads[event["tid"]] for event in events if event.get("cat") == "lost"], titles)

    @also_in_firefox
    def test_the_canvas_follows_the_theme(self):
        self.open("timeline", STARVED)
        light = self.column("thread 737 ranges", 0.5)[5]
        self.page.on(".theme", "click()")
        self.assertGreater(sum(self.column("thread 737 ranges", 0.5)[5]), sum(light) + 100)

    @also_in_firefox
    def test_it_fits_a_phone(self):
        self.open("timeline", LOST, code=NOT_MEASURED, width=360)
        self.page.press(*"/masked", "Enter")
        self.assertIn("masked_fill", self.details()["Kernel"])
        self.assertEqual(self.page.evaluate(CUT_OFF), [])

    @also_in_firefox
    def test_the_keyboard_reaches_rows_that_are_out_of_sight(self):
        lanes = [{"title": f"lane {i}", "subject": [i // 499], **even_spans(1, 0, 1000)} for i in range(500)]
        self.open_html(edited_page(subjects=[subject("other"), subject("last")], lanes=lanes, span_ns=1000))
        self.page.press(*"/last", "Enter")
        self.assertEqual(self.details()["Row"], "lane 499")
        self.assertGreater(len(self.column("lane 499", 0.5)), 20)

    def test_names_stay_text(self):
        subjects = [{"kind": "kernel", "name": MARKUP, "details": [["Kernel", MARKUP]], "command": MARKUP}]
        lanes = [{"title": MARKUP, "subject": [0], **even_spans(1, 0, 1000)}]
        self.open_html(edited_page(subjects=subjects, lanes=lanes))
        self.page.press("ArrowRight")
        for part in (".lane span", ".details .kernel", ".details dd:last-child", ".command code"):
            self.assertEqual(self.text(part), MARKUP)
        self.assert_no_markup_ran()

    def test_a_timeline_without_events_says_so(self):
        self.open_html(edited_page(subjects=[], lanes=[], span_ns=0))
        self.assertIn("No events were recorded", self.text("main"))

    @also_in_firefox
    def test_two_million_events_open_and_respond(self):
        count, period = 500_000, 10_000
        subjects = [subject(f"kernel {i}") for i in range(1000)] + [subject("needle")]
        lane = {"subject": [i % 1000 for i in range(count)], **even_spans(count, period, 7000)}
        lanes = [{**lane, "title": f"stream {i}"} for i in range(4)]
        lanes[-1]["subject"] = lane["subject"][:-1] + [1000]
        track = {"doc": "", "permille": [i % 997 for i in range(100_000)], **even_spans(100_000, 50_000, 50_000)}
        series = [{**track, "title": f"counter {i}"} for i in range(5)]
        path = self.open_html(edited_page(subjects=subjects, lanes=lanes, series=series, span_ns=count * period))
        times = {"open": self.page.evaluate(PAINTED)}
        self.assertGreater(len(self.column("stream 3", 0.9)), 20)

        def time_of(statements):
            return self.page.evaluate(
                f"(async () => {{ const start = performance.now(); {statements}; return await {PAINTED} - start; }})()"
            )

        times["zoom"] = max(time_of("document.querySelector('.tool').click()") for _ in range(12))
        field = "const field = document.querySelector('input')"
        times["search"] = time_of(f"{field}; field.value = 'needle'; field.dispatchEvent(new Event('input'))")
        times["next"] = time_of("document.querySelector('[title=\"Next match\"]').click()")
        self.assertEqual((self.selected_times()[0], self.text(".found")), ((count - 1) * period, "1 of 1"))
        figures = ", ".join(f"{name} {time:.0f} ms" for name, time in times.items())
        print(
            f"{self.browser.__name__}, 2,000,000 events, {path.stat().st_size / 1e6:.0f} MB: {figures}", file=sys.stderr
        )
        self.assertLess(times.pop("open"), 10_000)
        self.assertLess(max(times.values()), 1000)


if __name__ == "__main__":
    unittest.main()
