"""Driving the playground in the system's own Chromium and Firefox, headless, through WebDriver."""

import os
import shutil
import time
import zipfile
from contextlib import contextmanager

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys

PROGRAMS = {"chromium": ("chromium", "chromedriver"), "firefox": ("firefox-esr", "geckodriver")}
PATIENCE = 180
CHROMIUM_FLAGS = [
    "--headless",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-dev-shm-usage",
    "--disable-gpu",
    "--disable-sync",
    "--disable-quic",
    "--force-prefers-reduced-motion",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-first-run",
    "--no-sandbox",
]
FIREFOX_OFF = [
    "app.normandy.enabled",
    "app.update.auto",
    "browser.newtabpage.enabled",
    "browser.region.update.enabled",
    "browser.safebrowsing.downloads.enabled",
    "browser.safebrowsing.malware.enabled",
    "browser.safebrowsing.phishing.enabled",
    "browser.search.update",
    "browser.topsites.contile.enabled",
    "browser.download.alwaysOpenPanel",
    "datareporting.healthreport.uploadEnabled",
    "datareporting.policy.dataSubmissionEnabled",
    "datareporting.usage.uploadEnabled",
    "dom.push.connection.enabled",
    "extensions.getAddons.cache.enabled",
    "extensions.systemAddon.update.enabled",
    "extensions.update.enabled",
    "media.gmp-manager.updateEnabled",
    "network.captive-portal-service.enabled",
    "network.connectivity-service.enabled",
    "toolkit.telemetry.enabled",
    "toolkit.telemetry.unified",
]
FIREFOX_SETTINGS = {
    "browser.region.network.url": "",
    "browser.download.folderList": 2,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "ui.prefersReducedMotion": 1,
}
WATCH = """() => {
  window.faults = [];
  addEventListener("error", (event) => faults.push(event.message));
  addEventListener("unhandledrejection", (event) => faults.push(`${event.reason} ${event.reason.stack}`));
  addEventListener("securitypolicyviolation", (event) => faults.push(event.blockedURI));
}"""
FIND = """const all = [...document.querySelectorAll(arguments[0])].filter(
  (e) => e.checkVisibility({ visibilityProperty: true, opacityProperty: true })
    && e.textContent.includes(arguments[1]));"""
# Whether the element is what one would hit at its first line, and is not cut off at either side.
IS_SEEN = """const box = arguments[0].getClientRects()[0], y = box.top + Math.min(box.height / 2, 10);
const pane = arguments[0].closest(".overlay") ?? arguments[0];
return arguments[0].matches(".notice") ? box.top >= 0 && box.bottom <= innerHeight
  : [box.left + 4, box.right - 4].every((x) => pane.contains(document.elementFromPoint(x, y)));"""


@contextmanager
def launched(name, downloads):
    """Given both paths, Selenium downloads nothing and reports nothing."""
    binary, driver = map(shutil.which, PROGRAMS[name])
    if not (binary and driver):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            f"needs {' and '.join(PROGRAMS[name])} on the PATH"
        )
    if name == "chromium":
        options, start = webdriver.ChromeOptions(), webdriver.Chrome
        service = webdriver.ChromeService(driver)
        options.arguments.extend(CHROMIUM_FLAGS)
        options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    else:
        options, start = webdriver.FirefoxOptions(), webdriver.Firefox
        service = webdriver.FirefoxService(driver, env=os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"})
        options.add_argument("-headless")
        options.preferences.update(dict.fromkeys(FIREFOX_OFF, False), **FIREFOX_SETTINGS)
        options.set_preference("browser.download.dir", str(downloads))
    options.binary_location, options.enable_bidi = binary, True
    options.unhandled_prompt_behavior = "accept"
    with start(options=options, service=service) as browser:
        browser.script.pin(WATCH)
        yield Page(browser, downloads)


def until(condition, shown=lambda: ""):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, shown()
        time.sleep(0.1)
    return found


class Page:
    """A browser's current tab. A selector finds only what is shown, and `words` narrow it by its text."""

    def __init__(self, driver, downloads):
        self.driver, self.downloads, self.run = driver, downloads, driver.execute_script

    @contextmanager
    def visiting(self, url, width=1440, height=860):
        """A first visit. The page may neither raise nor break its security policy, which forbids other sites."""
        self.driver.get(f"{url.rstrip('/')}/static/icon.svg")
        self.run("localStorage.clear(); sessionStorage.clear()")
        self.resize(width, height)
        self.driver.get(url)
        yield self.settled()
        assert not (faults := self.run("return faults")), faults

    @contextmanager
    def second_tab(self):
        """Gives a function that switches to the other tab."""
        url, tabs = self.driver.current_url, [self.driver.current_window_handle]
        self.driver.switch_to.new_window("tab")
        tabs.append(second := self.driver.current_window_handle)

        def switch():
            tabs.reverse()
            self.driver.switch_to.window(tabs[1])

        try:
            self.resize(1440, 860)
            self.driver.get(url)
            self.settled()
            yield switch
        finally:
            self.driver.switch_to.window(second)
            self.driver.close()
            self.driver.switch_to.window(next(tab for tab in tabs if tab != second))

    def resize(self, width, height):
        size = {"width": width, "height": height}
        self.driver.browsing_context.set_viewport(context=self.driver.current_window_handle, viewport=size)

    def settled(self):
        self.find("main[aria-busy=false]")
        return self

    def find(self, selector, words=""):
        return until(
            lambda: self.run(f"{FIND} return all[0]", selector, words),
            lambda: (
                f"no {selector} says {words!r}: {self.texts(f'{selector}, #notice')} {self.run('return faults')}"
            ),
        )

    def texts(self, selector, words=""):
        return self.run(f"{FIND} return all.map((e) => e.textContent)", selector, words)

    def value(self, selector):
        return self.find(selector).get_property("value")

    def is_seen(self, selector, words=""):
        return self.run(IS_SEEN, self.find(selector, words))

    def click(self, selector, words=""):
        self.settled().find(selector, words).click()
        return self.settled()

    def hover(self, selector, words=""):
        element = self.find(selector, words)
        self.run("arguments[0].scrollIntoView({ block: 'nearest' })", element)
        ActionChains(self.driver, duration=0).move_to_element(element).perform()

    def press(self, *keys, holding=()):
        actions = ActionChains(self.driver)
        for key in holding:
            actions.key_down(key)
        actions.send_keys(*keys)
        for key in holding:
            actions.key_up(key)
        actions.perform()
        return self

    def paste(self, selector, text):
        """In place of all that the field holds. It does not wait for the server."""
        script = "arguments[0].focus(); arguments[0].select(); document.execCommand('insertText', false, arguments[1])"
        self.run(script, self.find(selector), text)
        return self

    def fill(self, selector, text):
        return self.paste(selector, text).settled()

    def choose(self, name):
        return self.click(f".rule[value={name}], #screening-rules [value={name}]")

    def draft(self, name, pack="gates", datalog=None):
        self.click("#new-rule").click(f"[name=pack][value={pack}]").paste("[name=rule]", name).press(
            Keys.ENTER
        )
        self.find(f"#editor[aria-label$=' {name}']:focus")
        return self.fill("#editor", datalog) if datalog else self.settled()

    def download(self, name, folder):
        archive = self.downloads / f"{name}.zip"
        archive.unlink(missing_ok=True)
        self.click("#download")
        until(lambda: zipfile.is_zipfile(archive))
        with zipfile.ZipFile(archive) as zipped:
            zipped.extractall(folder)
        return folder

    def marked(self, layer):
        return self.texts(f".layer.{layer} > span")

    def lit(self):
        """The figure of each rule that is shown to hold."""
        return dict(zip(self.texts(".rule.lit .name"), self.texts(".rule.lit .figure"), strict=True))
