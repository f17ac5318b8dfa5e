"""Headless Chromium, kept off the network."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Browser, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PATIENCE_MS = 180_000
"""A busy machine can outlast Playwright's 30 seconds."""
_FLAGS = ("gpu", "quic", "background-networking", "component-update", "sync")


@contextmanager
def open_browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        flags = [f"--disable-{flag}" for flag in _FLAGS]
        with playwright.chromium.launch(executable_path=CHROMIUM, args=flags) as browser:
            yield browser
