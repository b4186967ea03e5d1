"""Drive a headless Chromium or Firefox, for the tests of the HTML report and for its picture.

Each is spoken to in its own remote protocol, so that no driver program has to be installed.
Neither can resolve a host name.
"""

from __future__ import annotations

import base64
import json
import os
import shutil
import socket
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any

PATIENCE = 120  # seconds

_CHROMIUM_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--no-first-run",
    "--hide-scrollbars",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe",
)
_FIREFOX_PREFERENCES = {
    "marionette.port": 0,  # any free port, which it writes to a file in the profile
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
}


def wait_for(condition: Callable[[], object]) -> None:
    """Return once the condition holds. Raises TimeoutError."""
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("The browser did not get there in time.")
        time.sleep(0.02)


class Browser(ABC):
    """One tab of a browser that runs until `close`."""

    PROGRAMS: tuple[str, ...]

    @classmethod
    def find(cls) -> str | None:
        """Return the path of the browser's program, or None if it is not installed."""
        for name in cls.PROGRAMS:
            if shutil.which(name):
                return shutil.which(name)
        return None

    @abstractmethod
    def evaluate(self, expression: str) -> Any:
        """Return the value of a JavaScript expression, as JSON would have it."""

    @abstractmethod
    def visit(self, address: str) -> None:
        """Load a page, and wait for it."""

    @abstractmethod
    def go_back(self) -> None:
        """Return to the previous page, and wait for it."""

    @abstractmethod
    def reload(self) -> None:
        """Load the page again, and wait for it."""

    @abstractmethod
    def close(self) -> None:
        """End the browser."""


class Chromium(Browser):
    """Speaks the DevTools protocol: JSON messages that end in NUL, on descriptors 3 and 4."""

    PROGRAMS = ("chromium", "chromium-browser", "google-chrome")

    @classmethod
    def find(cls) -> str | None:
        if os.name != "posix":  # a shell hands it the descriptors
            return None
        return super().find()

    def __init__(self, profile: Path) -> None:
        command = [str(self.find()), *_CHROMIUM_FLAGS, f"--user-data-dir={profile}"]
        if os.geteuid() == 0:
            command.append("--no-sandbox")  # root cannot start the sandbox
        self._process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "sh", *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )
        self._unread = b""
        self._last_id = 0
        self._tab: dict[str, str] = {}
        target = self._send("Target.createTarget", url="about:blank")
        self._tab = self._send("Target.attachToTarget", **target, flatten=True)
        self._send("Emulation.setFocusEmulationEnabled", enabled=True)

    def evaluate(self, expression: str) -> Any:
        reply = self._send(
            "Runtime.evaluate", expression=expression, returnByValue=True, awaitPromise=True
        )
        if "exceptionDetails" in reply:
            raise RuntimeError(reply["result"].get("description"))
        return reply["result"].get("value")

    def visit(self, address: str) -> None:
        self._navigate("Page.navigate", url=address)

    def go_back(self) -> None:
        history = self._send("Page.getNavigationHistory")
        previous = history["entries"][history["currentIndex"] - 1]
        self._navigate("Page.navigateToHistoryEntry", entryId=previous["id"])

    def reload(self) -> None:
        self._navigate("Page.reload")

    def resize(self, width: int, height: int) -> None:
        """Set the size of the window, in CSS pixels."""
        self._send(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )

    def press_shift_tab(self) -> None:
        """Move the focus back, as a user of the keyboard does."""
        for event in ("rawKeyDown", "keyUp"):
            self._send(
                "Input.dispatchKeyEvent",
                type=event,
                key="Tab",
                windowsVirtualKeyCode=9,
                modifiers=8,  # Shift
            )

    def take_screenshot(self) -> bytes:
        """Return what the window shows, as PNG."""
        return base64.b64decode(self._send("Page.captureScreenshot")["data"])

    def close(self) -> None:
        # It ends when its end of the pipe is closed.
        self._process.communicate(timeout=PATIENCE)

    def _navigate(self, method: str, **parameters: object) -> None:
        """Send a command that leaves the document, and wait until another one is shown."""
        self.evaluate(
            "window.isLeaving = true,"
            "addEventListener('pageshow', () => { window.isLeaving = false; })"
        )
        self._send(method, **parameters)
        wait_for(self._has_arrived)

    def _has_arrived(self) -> bool:
        try:
            return bool(self.evaluate("!window.isLeaving && document.readyState == 'complete'"))
        except RuntimeError:  # the old document went while it was asked
            return False

    def _send(self, method: str, **parameters: object) -> Any:
        assert self._process.stdin
        self._last_id += 1
        request = {"id": self._last_id, "method": method, "params": parameters, **self._tab}
        self._process.stdin.write(json.dumps(request).encode() + b"\0")
        self._process.stdin.flush()
        reply = self._receive()
        while reply.get("id") != self._last_id:  # an event
            reply = self._receive()
        if "error" in reply:
            raise RuntimeError(reply["error"])
        return reply["result"]

    def _receive(self) -> Any:
        assert self._process.stdout
        while b"\0" not in self._unread:
            received = os.read(self._process.stdout.fileno(), 2**20)
            if not received:
                raise ChildProcessError("Chromium has ended.")
            self._unread += received
        message, _, self._unread = self._unread.partition(b"\0")
        return json.loads(message)


class Firefox(Browser):
    """Speaks Marionette: JSON messages that follow their length, on a local port."""

    PROGRAMS = ("firefox", "firefox-esr")

    def __init__(self, profile: Path) -> None:
        with open(profile / "user.js", "w", encoding="utf-8") as preferences:
            for name, value in _FIREFOX_PREFERENCES.items():
                print(f'user_pref("{name}", {json.dumps(value)});', file=preferences)
        command = [str(self.find()), "--headless", "--marionette", "--no-remote"]
        self._process = subprocess.Popen(
            [*command, "--profile", str(profile)],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "HOME": str(profile)},
        )
        port_file = profile / "MarionetteActivePort"
        try:
            wait_for(lambda: port_file.exists() and port_file.read_text())
        except TimeoutError:
            self._process.kill()
            raise
        with socket.create_connection(("127.0.0.1", int(port_file.read_text())), PATIENCE) as link:
            self._stream = link.makefile("rwb")
        self._receive()  # its greeting
        self._send("WebDriver:NewSession")

    def evaluate(self, expression: str) -> Any:
        script = f"return ({expression})"
        return self._send("WebDriver:ExecuteScript", script=script, args=[])["value"]

    def visit(self, address: str) -> None:
        self._send("WebDriver:Navigate", url=address)

    def go_back(self) -> None:
        self._send("WebDriver:Back")

    def reload(self) -> None:
        self._send("WebDriver:Refresh")

    def close(self) -> None:
        self._send("Marionette:Quit")
        self._stream.close()
        self._process.wait(PATIENCE)

    def _send(self, command: str, **parameters: object) -> Any:
        request = json.dumps([0, 1, command, parameters]).encode()  # a command, with the id 1
        self._stream.write(b"%d:%s" % (len(request), request))
        self._stream.flush()
        _, _, error, result = self._receive()
        if error:
            raise RuntimeError(error["message"])
        return result

    def _receive(self) -> Any:
        length = b""
        while not length.endswith(b":"):
            digit = self._stream.read(1)
            if not digit:
                raise ChildProcessError("Firefox has ended.")
            length += digit
        return json.loads(self._stream.read(int(length[:-1])))
