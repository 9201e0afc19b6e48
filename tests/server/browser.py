"""Driving the playground in headless Chromium."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
    "--no-sandbox",
]
PATIENCE = 60_000


@contextmanager
def chromium():
    path = shutil.which("chromium")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs chromium on the PATH")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@contextmanager
def visit(browser, url, width=1440, height=860, **options):
    """The page, loaded. It may neither raise, nor break its security policy, nor call any other server."""
    with browser.new_context(viewport={"width": width, "height": height}, **options) as context:
        page, faults = context.new_page(), []
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: url in request.url or faults.append(request.url))
        page.goto(url)
        yield settled(page)
        assert faults == []


def settled(page):
    page.wait_for_selector("main[aria-busy=false]")
    return page


def type_in(page, selector, text):
    page.fill(selector, text)
    settled(page)


def choose(page, gate_id):
    page.click(f".gate[value={gate_id}]")
    page.mouse.move(0, 0)
    settled(page)


def marked(page, layer):
    return page.locator(f".layer.{layer}:visible > span").all_text_contents()


def lit(page):
    """The confidence of each gate that is shown to fire."""
    rows = page.locator(".gate.lit").evaluate_all(
        "rows => rows.map(row => [row.value, row.lastChild.innerText])"
    )
    return {gate_id: float(confidence) for gate_id, confidence in rows}
