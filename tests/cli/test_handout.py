"""The handout's page keeps a student's answers, and locks none by accident."""

import json
import unittest

from browser import PageTest, also_in_firefox, rendered

LAB = ("lesson", "first-lab", "--handout")
FIRST, SECOND = (f'input[name="occupancy.{number}"]' for number in (1, 2))
CATCH_DOWNLOAD = """new Promise(done => {
    URL.createObjectURL = blob => { blob.text().then(done); return "#"; };
    HTMLAnchorElement.prototype.click = () => {};
    document.querySelector(".save").click();
})"""


class HandoutTest(PageTest):
    def start(self, *arguments, **view):
        """Each test has a student of its own, and so its own place in the browser's storage."""
        self.path = self.open(*(arguments or LAB), "--student", self.id(), **view)

    def saved(self):
        answers = json.loads(self.page.evaluate(CATCH_DOWNLOAD))["answers"]
        return {answer["id"]: answer["typed"] for answer in answers if answer["typed"]}

    @also_in_firefox
    def test_an_answer_that_was_not_checked_is_kept_and_handed_in(self):
        self.start()
        self.page.type_into(FIRST, "37%")
        self.page.open(self.path)
        self.assertEqual(self.page.on(FIRST, "value"), "37%")
        self.assertEqual(self.page.texts(".score"), ["0 of 23 right, and 1 not checked yet"])
        answer = json.loads(self.page.evaluate(CATCH_DOWNLOAD))["answers"][0]
        self.assertEqual((answer["typed"], answer["correct"]), ("37%", True))

    @also_in_firefox
    def test_enter_moves_on_and_an_empty_answer_is_locked_only_on_purpose(self):
        self.start()
        self.page.type_into(FIRST, ["3", "7", "Enter"])
        self.assertTrue(self.page.focus_is_on(SECOND))
        self.page.evaluate("void (window.confirm = () => false)")
        self.page.press("Enter", "Enter")
        self.assertEqual(self.page.texts(".badge:not(.warning)"), [])
        self.assertTrue(self.page.focus_is_on(SECOND))
        self.page.evaluate("void (window.confirm = () => true)")
        self.page.press("Enter", "Enter")
        self.assertEqual(self.page.texts("main .badge"), ["right", "skipped"])

    @also_in_firefox
    def test_two_tabs_keep_each_others_answers(self):
        self.start()
        driver, first = self.page.driver, self.page.driver.current_window_handle
        driver.switch_to.new_window("tab")
        second = driver.current_window_handle
        try:
            driver.get(self.page.address)
            self.page.type_into(SECOND, "6")
            driver.switch_to.window(first)
            self.page.evaluate(f"""new Promise(done => setInterval(
                () => document.querySelector({json.dumps(SECOND)}).value && done(), 10))""")
            self.page.type_into(FIRST, "37%")
        finally:
            driver.switch_to.window(second)
            driver.close()
            driver.switch_to.window(first)
        self.page.open(self.path)
        self.assertEqual(self.saved(), {"occupancy.1": "37%", "occupancy.2": "6"})

    @also_in_firefox
    def test_it_works_where_storage_is_denied(self):
        html = rendered(*LAB, "--student", "Ada", "--format", "html").stdout
        # A sandboxed frame has no origin, so the browser itself denies it storage.
        path = self.open_html(html)
        frame = path.with_name("frame.html")
        frame.write_text('<iframe sandbox="allow-scripts allow-forms" src="page.html" width=900 height=800></iframe>')
        self.page.open(frame)
        self.page.driver.switch_to.frame(0)
        try:
            self.assertTrue(self.page.shows("footer .notice"))
            self.page.on(FIRST, "value = '37%'")
            self.page.on(FIRST, "dispatchEvent(new Event('input'))")
            self.assertEqual(self.saved(), {"occupancy.1": "37%"})
        finally:
            self.page.driver.switch_to.default_content()

    @also_in_firefox
    def test_it_shows_how_an_answer_is_read(self):
        self.start()
        self.assertFalse(self.page.shows("footer .notice"))
        for name, typed, reading in (
            ("occupancy.1", "3/8", "Read as 37.5%"),
            ("occupancy.2", "many", "That is not a number in this unit. Write it as 7, 7.5, 5,000 or 2^10."),
            ("coalescing.2", "131.072", "Is that 131072 or 131.0720? Write one of these."),
            ("busy-is-not-useful.1", "256 MB", "Read as 256,000,000 or 268,435,456 byte"),
        ):
            self.page.type_into(f'input[name="{name}"]', typed)
            self.assertEqual(self.page.texts(f'input[name="{name}"] + .reading'), [reading])
        answers = {each["id"]: each["correct"] for each in json.loads(self.page.evaluate(CATCH_DOWNLOAD))["answers"]}
        self.assertTrue(answers["busy-is-not-useful.1"])

    @also_in_firefox
    def test_a_box_with_the_focus_is_clear_of_the_footer(self):
        self.start(width=500, height=600)
        hidden = self.page.evaluate("""new Promise(done => requestAnimationFrame(() => setTimeout(() => done(
            [...document.querySelectorAll("main input")].filter(input => {
                scrollBy(0, input.getBoundingClientRect().bottom - innerHeight + 5);
                input.focus();
                const footer = document.querySelector("footer").getBoundingClientRect();
                return input.getBoundingClientRect().bottom > footer.top;
            }).map(input => input.name)))))""")
        self.assertEqual(hidden, [])

    @also_in_firefox
    def test_a_measurement_is_given_only_once_its_step_is_checked(self):
        self.start()
        given = "[...document.querySelectorAll('tr')].find(row => /first version/.test(row.textContent)).textContent"
        self.assertIn("shown once step 1 is checked", self.page.evaluate(given))
        for number in (1, 2):
            self.page.type_into(f'input[name="busy-is-not-useful.{number}"]', ["1", "Enter"])
        self.page.press("Enter")
        self.assertIn("623 us", self.page.evaluate(given))

    def test_starting_again_opens_every_question(self):
        self.start()
        self.page.type_into(FIRST, ["1", "Enter", "1", "Enter", "Enter"])
        self.page.evaluate("void (window.confirm = () => true)")
        self.page.on(".again", "click()")
        self.assertEqual((self.page.texts("main .badge"), self.page.on(FIRST, "value")), ([], ""))

    @also_in_firefox
    def test_plots_are_drawn_and_code_is_marked(self):
        self.open("lesson", "first-lab", "--key")
        self.assertEqual(self.page.evaluate("document.querySelector('figure').querySelectorAll('circle').length"), 7)
        outside = self.page.evaluate("""[...document.querySelectorAll(".chart > *")].filter(part => {
            const [box, chart] = [part, part.parentNode].map(node => node.getBoundingClientRect());
            return box.left < chart.left - 1 || box.right > chart.right + 1 || box.top < chart.top - 1;
        }).map(part => part.outerHTML)""")
        self.assertEqual(outside, [])
        self.assertIn("kib", self.page.texts("p code"))
        self.assertNotRegex(" ".join(self.page.texts("main p, .solution")), "[`\u2800-\u28ff]")


if __name__ == "__main__":
    unittest.main()
