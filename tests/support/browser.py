"""Drives headless Chromium over its DevTools pipe, which needs no driver and no port."""

import base64
import json
import os
import select
import shutil
import signal
import subprocess
import tempfile
import unittest

TIMEOUT = 60
FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--remote-debugging-pipe",
]


def find_chromium():
    """Skips the tests where there is none, but not in CI."""
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    if path := next(filter(None, map(shutil.which, names)), None):
        return path
    raise (AssertionError if os.environ.get("CI") == "true" else unittest.SkipTest)("no chromium on PATH")


class Browser:
    """One tab."""

    def __init__(self):
        command = [find_chromium(), *FLAGS, *(["--no-sandbox"] if os.geteuid() == 0 else [])]
        self._profile = tempfile.TemporaryDirectory(prefix="warpgauge-test-", ignore_cleanup_errors=True)
        # Chromium reads descriptor 3 and writes 4.
        self._child = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >&2', "sh", *command, f"--user-data-dir={self._profile.name}"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._unread = b""
        self._last_id = 0
        self._tab = {}
        self.events = []  # since the page was opened
        target = self.call("Target.createTarget", url="about:blank")
        self._tab = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self):
        os.killpg(self._child.pid, signal.SIGKILL)
        self._child.stdin.close()
        self._child.stdout.close()
        self._child.wait()
        self._profile.cleanup()

    def _receive(self):
        while b"\0" not in self._unread:
            ready = select.select([self._child.stdout], [], [], TIMEOUT)[0]
            if not (data := os.read(ready[0].fileno(), 1 << 20) if ready else b""):
                raise AssertionError("Chromium does not answer")
            self._unread += data
        text, self._unread = self._unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self._last_id += 1
        request = {"id": self._last_id, "method": method, "params": params, **self._tab}
        self._child.stdin.write(json.dumps(request).encode() + b"\0")
        self._child.stdin.flush()
        while (message := self._receive()).get("id") != self._last_id:
            pass
        if "error" in message:
            raise AssertionError(f"{method}: {message['error']}")
        return message["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def _navigate(self, url):
        self.events.clear()
        self.call("Page.navigate", url=url)
        while not self.seen("Page.loadEventFired"):
            self._receive()

    def open(self, path, fragment="", width=1280, height=900, scheme="light"):
        self._navigate("about:blank")
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self._navigate(path.as_uri() + fragment)

    def evaluate(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True)
        if "exceptionDetails" in answer:
            raise AssertionError(f"{expression}: {answer['result'].get('description')}")
        return answer["result"].get("value")

    def texts(self, selector):
        return self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(node => node.textContent)")

    def on(self, selector, member):
        """A property of the first element that matches, or the result of a call on it."""
        return self.evaluate(f"document.querySelector({json.dumps(selector)}).{member}")

    def press(self, key):
        codes = {"Tab": 9, "Enter": 13, "Escape": 27, "ArrowUp": 38, "ArrowDown": 40}
        text = "\r" if key == "Enter" else ""
        self.call("Input.dispatchKeyEvent", type="keyDown", key=key, text=text, windowsVirtualKeyCode=codes[key])
        self.call("Input.dispatchKeyEvent", type="keyUp", key=key, windowsVirtualKeyCode=codes[key])

    def errors(self):
        """Exceptions, and what the browser complains of, such as a breach of the page's policy."""
        thrown = [event["exceptionDetails"] for event in self.seen("Runtime.exceptionThrown")]
        logged = [event["entry"] for event in self.seen("Log.entryAdded")]
        return thrown + [entry["text"] for entry in logged if entry["level"] == "error"]

    def screenshot(self):
        return base64.b64decode(self.call("Page.captureScreenshot")["data"])
