"""Debian's Chromium, headless, with a video file as its camera."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from selenium import webdriver
from selenium.common import ElementClickInterceptedException, StaleElementReferenceException
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.expected_conditions import alert_is_present
from selenium.webdriver.support.wait import WebDriverWait
from serving import PATIENCE, wait_for

DESKTOP, PHONE = (1280, 800), (390, 780)
FLAGS = [
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--use-fake-ui-for-media-stream",
    "--use-fake-device-for-media-stream",
]


class Page:
    def __init__(self, driver: webdriver.Chrome) -> None:
        self.driver = driver
        self.resize(DESKTOP)

    def resize(self, size: tuple[int, int], scheme: str = "light") -> None:
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": False}
        media = {"features": [{"name": "prefers-color-scheme", "value": scheme}]}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", media)

    def shown(self, selector: str, text: str = "") -> list[WebElement]:
        """The visible elements that hold this text."""
        script = """return [...document.querySelectorAll(arguments[0])].filter((element) =>
            element.checkVisibility() && element.textContent.includes(arguments[1]))"""
        return list(self.driver.execute_script(script, selector, text))

    def see(self, selector: str, text: str = "") -> WebElement:
        return wait_for(lambda: self.shown(selector, text))[0]

    def recall(self, selector: str, text: str = "") -> None:
        """As `see`, for what may have come and gone since `remember` was called."""
        script = "return [...remembered[arguments[0]]].some((text) => text.includes(arguments[1]))"
        wait_for(lambda: self.driver.execute_script(script, selector, text))

    def remember(self, *selectors: str) -> None:
        script = """window.remembered = {};
            for (const selector of arguments) {
              const texts = (remembered[selector] = new Set());
              new MutationObserver(() => {
                const element = document.querySelector(selector);
                if (element?.checkVisibility()) texts.add(element.textContent);
              }).observe(document.body, { subtree: true, childList: true, attributes: true });
            }"""
        self.driver.execute_script(script, *selectors)

    def see_picture(self, selector: str) -> None:
        script = "return document.querySelector(arguments[0])?.naturalWidth"
        wait_for(lambda: self.driver.execute_script(script, selector))

    def press(self, text: str, selector: str = "button, a") -> None:
        script = "arguments[0].scrollIntoView({block: 'center'})"

        def click() -> bool:
            element = self.see(f":is({selector}):not(:disabled, .busy)", text)
            # The page may make it anew, or move it, between these steps.
            with suppress(StaleElementReferenceException, ElementClickInterceptedException):
                self.driver.execute_script(script, element)
                element.click()
                return True
            return False

        wait_for(click)

    def fill(self, selector: str, text: str) -> None:
        field = self.see(selector)
        field.clear()
        field.send_keys(text)

    def answer(self, question: str, *, agree: bool) -> None:
        dialog = WebDriverWait(self.driver, PATIENCE, 0.05).until(alert_is_present())
        assert question in dialog.text
        (dialog.accept if agree else dialog.dismiss)()

    def choose_files(self, tab: str, *files: Path) -> None:
        picker = self.driver.find_element(By.CSS_SELECTOR, f"#{tab}-tab input[type=file]")
        picker.send_keys("\n".join(map(str, files)))

    def check_layout(self, name: str) -> None:
        """Nothing sticks out sideways. With $FOVEA_SCREENSHOTS, pictures go to that folder."""
        script = "const page = document.documentElement; return page.scrollWidth - page.clientWidth"
        for size, scheme in ((PHONE, "dark"), (DESKTOP, "light")):
            self.resize(size, scheme)
            assert self.driver.execute_script(script) <= 0, (name, size)
            if folder := os.environ.get("FOVEA_SCREENSHOTS"):
                self.driver.save_screenshot(f"{folder}/{name}-{size[0]}.png")

    def leave(self) -> None:
        """No script may have failed, or broken the page's security policy."""
        self.driver.get("about:blank")
        entries = self.driver.execute("getLog", {"type": "browser"})["value"]
        assert [entry for entry in entries if entry["source"] != "network"] == []


@contextmanager
def browse(camera: Path | None = None) -> Iterator[Page]:
    browser, driver_path = shutil.which("chromium"), shutil.which("chromedriver")
    assert browser and driver_path, "install the packages of tests/packages.txt"
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    for flag in FLAGS:
        options.add_argument(flag)
    if camera:
        options.add_argument(f"--use-file-for-fake-video-capture={camera}")
    with webdriver.Chrome(options, webdriver.ChromeService(driver_path)) as driver:
        yield Page(driver)
