"""Opens the HTML pages in headless Chromium and Firefox, through Selenium."""

import functools
import json
import os
import re
import shutil
import sys
import tempfile
import unittest

import harness

# Where scripts/setup --test installs Selenium and geckodriver. Selenium is plain Python, so any interpreter can use it.
INSTALLED = harness.ROOT / "build" / "browser"
TIMEOUT = 60
# With these, Chromium starts a process for every page, keeps old pages in memory, and draws its own address bar.
COSTLY_FEATURES = [
    "BackForwardCache",
    "RenderDocument",
    "SpareRendererForSitePerProcess",
    "ProactivelySwapBrowsingInstance",
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
    "InitialWebUI",
]
CHROMIUM_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-extensions",
    "--disable-site-isolation-trials",
    f"--disable-features={','.join(COSTLY_FEATURES)}",
]
FIREFOX_PREFERENCES = {
    # Without these, every page that is opened starts a process or two, and stays in memory afterwards.
    "fission.autostart": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "browser.sessionhistory.max_total_viewers": 0,
    # Frames are drawn on the CPU.
    "layout.frame_rate": 20,
    "ui.prefersReducedMotion": 1,
    "places.history.enabled": False,
}
MARKUP = '</script><img src=x onerror="window.ran=1"><!--<script>&amp;'
PAINTED = "new Promise(done => requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"
# The page, and whatever on it scrolls sideways.
CUT_OFF = """[document.documentElement, ...document.querySelectorAll('.card, .pane, .scroll')]
    .filter(node => node.scrollWidth > node.clientWidth).map(node => node.className || node.tagName)"""
# Labels of a chart that overlap each other or leave it. A slanted label is followed letter by letter.
COLLISIONS = """[...document.querySelectorAll('.chart')].flatMap(chart => {
    const middles = text => Array.from(text.textContent, (_, i) => {
        const { x, y, width, height } = text.getExtentOfChar(i);
        return new DOMPoint(x + width / 2, y + height / 2).matrixTransform(text.getScreenCTM());
    });
    const holds = (box, { x, y }, margin) =>
        x > box.x - margin && x < box.x + box.width + margin && y > box.y - margin && y < box.y + box.height + margin;
    const covers = (text, point) => holds(text.getBBox(), point.matrixTransform(text.getScreenCTM().inverse()), 2);
    const [texts, frame] = [[...chart.querySelectorAll('text')], chart.getBoundingClientRect()];
    return texts.flatMap((text, i) => {
        const points = middles(text);
        const hit = texts.slice(0, i).filter(other => points.some(point => covers(other, point)));
        if (points.some(point => !holds(frame, point, 0))) hit.push({ textContent: 'the edge' });
        return hit.map(other => `${text.textContent} / ${other.textContent}`);
    });
})"""
DATA_ELEMENT = re.compile(r'(?<=id="data">)(.*?)(?=</script>)', re.DOTALL)


def unavailable(what):
    """Skips the tests, but not in CI."""
    failure = AssertionError if os.environ.get("CI") == "true" else unittest.SkipTest
    return failure(f"no {what}; scripts/setup --test installs it")


def find_program(*names):
    search = os.pathsep.join([os.environ.get("PATH", ""), str(INSTALLED / "bin")])
    for name in names:
        if path := shutil.which(name, path=search):
            return path
    raise unavailable(names[0])


@functools.cache
def load_webdriver():
    """Imported only when a browser starts, so that a module's other tests run without Selenium."""
    sys.path += map(str, INSTALLED.glob("lib/python3.*/site-packages"))
    try:
        from selenium import webdriver
    except ImportError as error:
        raise unavailable(f"Selenium ({error})") from None
    return webdriver


def data_of(html):
    return json.loads(DATA_ELEMENT.search(html)[0])


def with_data(html, data):
    text = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
    return DATA_ELEMENT.sub(lambda _: text, html, count=1)


@functools.cache
def rendered(*arguments):
    """Runs warpgauge once for each command line. The tests share the result, and must not change it."""
    return harness.warpgauge(*arguments, timeout=200)


def json_report(*arguments):
    return rendered(*arguments, "--format", "json").report


class Tab:
    """What is the same in both browsers."""

    def __init__(self, driver):
        self.driver = driver
        self._visits = 0
        driver.set_script_timeout(TIMEOUT)

    def close(self):
        self.driver.quit()

    def open(self, path, fragment="", width=1280, height=900):
        # A new query makes the browser load the page again, also if only the fragment differs from the last address.
        self._visits += 1
        self.address = f"{path.as_uri()}?{self._visits}"
        self._load(self.address + fragment, width, height)

    def evaluate(self, expression):
        """The expression's value, or that of its promise, as JSON gives it."""
        script = f"return Promise.resolve({expression}).then(value => JSON.stringify(value ?? null))"
        return json.loads(self.driver.execute_script(script))

    def _actions(self):
        return load_webdriver().ActionChains(self.driver, duration=0)

    def press(self, *keys):
        """Each is a character, or a name such as "ArrowDown"."""
        named = {name.replace("_", ""): code for name, code in vars(load_webdriver().Keys).items()}
        named["ENTER"] = named["RETURN"]  # Selenium's ENTER is on the number pad.
        self._actions().send_keys(*(named[key.upper()] if len(key) > 1 else key for key in keys)).perform()

    def drag(self, start, end):
        actions = self._actions()
        actions.w3c_actions.pointer_action.move_to_location(*start).pointer_down().move_to_location(*end).pointer_up()
        actions.perform()

    def wheel(self, at, pixels):
        actions = self._actions()
        actions.w3c_actions.wheel_action.scroll(x=at[0], y=at[1], delta_y=pixels)
        actions.perform()

    def texts(self, selector):
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(node => node.textContent)")

    def on(self, selector, member):
        """A property of the first element that matches, or the result of a call on it."""
        return self.evaluate(f"document.querySelector({json.dumps(selector)}).{member}")

    def type_into(self, selector, text):
        self.on(selector, "focus()")
        self.press(*text)

    def shows(self, selector):
        return self.evaluate(f"document.querySelector({json.dumps(selector)})?.checkVisibility() ?? false")

    def focus_is_on(self, selector):
        return self.evaluate(f"document.activeElement.matches({json.dumps(selector)})")

    def back(self):
        self.evaluate("new Promise(done => { addEventListener('popstate', () => setTimeout(done)); history.back(); })")


class Browser(Tab):
    """One tab of Chromium."""

    def __init__(self):
        program = find_program(os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
        driver_program = find_program("chromedriver")
        webdriver = load_webdriver()
        options = webdriver.ChromeOptions()
        options.binary_location = program
        for flag in CHROMIUM_FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "SEVERE", "performance": "INFO"})
        options.add_experimental_option("perfLoggingPrefs", {"enablePage": False})
        super().__init__(webdriver.Chrome(options=options, service=webdriver.ChromeService(driver_program)))
        self._command("Emulation.setFocusEmulationEnabled", enabled=True)

    def _command(self, name, **parameters):
        self.driver.execute_cdp_cmd(name, parameters)

    def _load(self, address, width, height):
        self._command(
            "Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False
        )
        self.prefer("light")
        self.requests()
        self.driver.get(address)

    def prefer(self, scheme):
        self._command("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])

    def download_into(self, folder):
        self._command("Page.setDownloadBehavior", behavior="allow", downloadPath=str(folder))

    def requests(self):
        """The addresses that were requested since the page was opened, or since the last call."""
        events = [json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance")]
        return [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]

    def errors(self):
        """Since the last call: exceptions, and what the browser complains of, such as a breach of the page's policy."""
        return [entry["message"] for entry in self.driver.get_log("browser")]


class Firefox(Tab):
    """One tab of Firefox."""

    # Firefox's driver has no log to read, so each page collects its own errors.
    COLLECT_ERRORS = """() => {
        const errors = window.collectedErrors = [];
        addEventListener('error', event => errors.push(event.message));
        addEventListener('unhandledrejection', event => errors.push(String(event.reason)));
        addEventListener('securitypolicyviolation', event => errors.push(`blocked: ${event.blockedURI}`));
        console.error = (...parts) => errors.push(parts.join(' '));
    }"""

    def __init__(self):
        program = find_program(os.environ.get("FIREFOX", "firefox-esr"), "firefox")
        driver_program = find_program("geckodriver")
        webdriver = load_webdriver()
        options = webdriver.FirefoxOptions()
        options.binary_location = os.path.realpath(program)
        options.add_argument("--headless")
        options.enable_bidi = True
        for name, value in FIREFOX_PREFERENCES.items():
            options.set_preference(name, value)
        self._home = tempfile.TemporaryDirectory(prefix="warpgauge-test-", ignore_cleanup_errors=True)
        service = webdriver.FirefoxService(driver_program, env={**os.environ, "HOME": self._home.name})
        super().__init__(webdriver.Firefox(options=options, service=service))
        self.driver.command_executor.client_config.websocket_interval = 0.005  # how often it looks for an answer
        self.driver.script.pin(self.COLLECT_ERRORS)
        self._context = self.driver.current_window_handle
        self._size = None
        self._errors = []

    def close(self):
        super().close()
        self._home.cleanup()

    def _load(self, address, width, height):
        if self._size is not None:
            self._errors = self.errors()
        if self._size != (size := {"width": width, "height": height}):
            self.driver.browsing_context.set_viewport(context=self._context, viewport=size)
            self._size = size
        self.driver.browsing_context.navigate(context=self._context, url=address, wait="complete")
        # Firefox ends that wait early if the previous page calls history.replaceState meanwhile, as the timeline does.
        from selenium.common import JavascriptException
        from selenium.webdriver.support.wait import WebDriverWait

        is_loaded = f"location.search === '?{self._visits}' && document.readyState === 'complete'"
        wait = WebDriverWait(self.driver, TIMEOUT, poll_frequency=0.01, ignored_exceptions=[JavascriptException])
        wait.until(lambda _: self.driver.execute_script(f"return {is_loaded}"))

    def errors(self):
        """Since the last call."""
        earlier, self._errors = self._errors, []
        return earlier + self.evaluate("collectedErrors.splice(0)")


@functools.cache
def shared_browser(kind):
    """One browser of that class, which lasts until the module's tests end."""
    tab = kind()
    unittest.addModuleCleanup(tab.close)
    unittest.addModuleCleanup(shared_browser.cache_clear)
    return tab


def also_in_firefox(test):
    """Marks a test of what differs between browsers: layout, drawing, input, focus, history, parsing or speed."""
    test.also_in_firefox = True
    return test


class PageTest(harness.TestCase):
    browser = Browser

    @classmethod
    def setUpClass(cls):
        cls.page = shared_browser(cls.browser)

    def tearDown(self):
        self.assertEqual(self.page.errors(), [])

    def open_html(self, html, **view):
        path = self.temporary_folder() / "page.html"
        path.write_text(html)
        self.page.open(path, **view)
        return path

    def open(self, *arguments, code=harness.DONE, **view):
        """Opens the page that warpgauge writes for these arguments."""
        ran = rendered(*arguments, "--format", "html")
        self.assert_exit(ran, code)
        return self.open_html(ran.stdout, **view)

    def assert_no_markup_ran(self):
        found = self.page.evaluate("[document.images.length, document.scripts.length, 'ran' in window]")
        self.assertEqual(found, [0, 2, False])
