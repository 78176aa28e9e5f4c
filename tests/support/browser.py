"""A friend at a real Chromium, for tests of the ballot page."""

import json
import os
import shutil

import pytest
from selenium.webdriver import ActionChains, Chrome, ChromeOptions, ChromeService
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

PHONE, DESKTOP = (390, 844), (1440, 900)
_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


def start_chromium(profile, preferences=None):
    """With both paths given, Selenium fetches and reports nothing."""
    browser, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (browser and driver):
        pytest.skip("needs chromium and chromedriver")
    options = ChromeOptions()
    options.binary_location = browser
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in (*_FLAGS.split(), f"--user-data-dir={profile}", *(["--no-sandbox"] if is_root else [])):
        options.add_argument(flag)
    options.add_experimental_option("prefs", preferences or {})
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return Chrome(options, ChromeService(driver))


class Friend:
    def __init__(self, driver, downloads, size=DESKTOP):
        self.driver, self.downloads = driver, downloads
        downloads.mkdir(exist_ok=True)
        self.command("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(downloads))
        self.resize(size)

    def command(self, name, **arguments):
        return self.driver.execute_cdp_cmd(name, arguments)

    def resize(self, size):
        self.is_phone, (width, height) = size == PHONE, size
        metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": self.is_phone}
        self.command("Emulation.setDeviceMetricsOverride", **metrics)
        self.command("Emulation.setTouchEmulationEnabled", enabled=self.is_phone)

    def open(self, page, name=None):
        self.driver.get(page.as_uri())
        if name:
            self.one("#name").send_keys(name)
            self.press("Start")
        return self

    def all(self, selector):
        """Those that are shown."""
        script = "return [...document.querySelectorAll(arguments[0])].filter(each => each.checkVisibility())"
        return self.driver.execute_script(script, selector)

    def one(self, selector):
        (found,) = self.all(selector)
        return found

    def text(self):
        return self.driver.find_element(By.TAG_NAME, "body").text

    def press(self, *labels):
        for label in labels:
            next(each for each in self.all("button") if each.text == label).click()

    def keys(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def order(self):
        return [each.get_attribute("data-tag") for each in self.all(".pictures li")]

    def tap(self, *tags):
        for tag in tags:
            self.one(f'[data-tag="{tag}"] .picture').click()

    def badges(self):
        script = "return arguments[0].closest('li').dataset.tag"
        return {self.driver.execute_script(script, each): each.text for each in self.all(".badge")}

    def answer(self):
        return self.one("#answer").get_property("value")

    def save(self):
        before = set(self.downloads.glob("*.txt"))
        self.press("Save as a file")

        def saved(_):
            return [each for each in set(self.downloads.glob("*.txt")) - before if each.stat().st_size]

        return WebDriverWait(self.driver, 60, 0.05).until(saved)[0]

    def overflows(self):
        return self.driver.execute_script(
            "return document.documentElement.scrollWidth > document.documentElement.clientWidth"
        )

    def complaints(self):
        return [each["message"] for each in self.driver.get_log("browser")]

    def requests(self):
        """The schemes of all that the ballot asked for since this was last called."""
        events = (json.loads(each["message"])["message"] for each in self.driver.get_log("performance"))
        sent = (each["params"] for each in events if each["method"] == "Network.requestWillBeSent")
        return {
            each["request"]["url"].partition(":")[0] for each in sent if each["documentURL"][:5] == "file:"
        }
