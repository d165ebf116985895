"""The page, as a person uses it."""

import re
import subprocess
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from browsing import Page, browse
from selenium.webdriver import ActionChains, Keys
from serving import run, serve, wait_for
from wares import film, is_near, photo, portrait, showing

MARKUP = "<img src=x onerror=alert(1)> & ../%41"


@pytest.fixture(scope="module")
def browser(
    data_set: Callable[[str], Path], tmp_path_factory: pytest.TempPathFactory
) -> Iterator[Page]:
    """Its camera shows a toy on a string, or without the data sets a drawn packet."""
    camera = tmp_path_factory.mktemp("camera") / "camera.y4m"
    try:
        source = ["-r", "15", "-i", str(data_set("pursuit/lemming/video.mp4"))]
        subprocess.run(["ffmpeg", "-v", "error", *source, "-frames:v", "200", camera], check=True)
    except pytest.skip.Exception as absent:
        warnings.warn(f"the camera shows no real video: {absent}", stacklevel=1)
        film(showing(1), camera)
    with browse(camera) as opened:
        yield opened


@pytest.fixture
def page(browser: Page) -> Iterator[Page]:
    yield browser
    browser.leave()


def save(folder: Path, name: str, data: bytes) -> Path:
    (folder / name).write_bytes(data)
    return folder / name


def test_it_learns_from_the_camera_finds_and_renames(
    page: Page, command: Path, tmp_path: Path
) -> None:
    with serve(command, tmp_path, FOVEA_TOKEN="a-token-of-my-own") as server:
        page.driver.get(server.url)
        page.see("button", "Use my camera")
        assert "token" not in page.driver.current_url
        page.check_layout("welcome")
        page.remember(".caption", ".mask")
        page.press("Use my camera")
        page.recall(".caption", ". Keep turning")
        page.recall(".mask")
        page.check_layout("showing")
        page.see(".caption", "Got it")
        page.see_picture("#tray img")
        page.check_layout("shown")
        page.fill("#name", "toy" + Keys.ENTER)

        page.press("Find it")
        page.see("#find-tab .box", "toy")
        page.see("#detections", "toy")
        page.check_layout("found")

        page.press("Objects")
        page.press("toy", "#cards a")
        page.see_picture("#views img")
        page.check_layout("object")
        page.fill("#new-name", MARKUP + Keys.ENTER)
        page.see("#object-name", MARKUP)
        page.press("Find", "nav a")
        page.see("#find-tab .box", MARKUP)
    [line] = run(command, tmp_path, "list")
    assert line["object"] == MARKUP


def test_photos_are_corrected_taught_and_searched(
    page: Page, command: Path, tmp_path: Path
) -> None:
    with serve(command, tmp_path, "--max-upload", 0.1) as server:
        page.driver.get(server.url)
        page.see("button", "Choose photos")
        page.choose_files("teach", save(tmp_path, "broken.jpg", b"junk"))
        page.see(".notice.error", "broken.jpg: this is not")
        page.choose_files("teach", save(tmp_path, "big.jpg", bytes(200_000)))
        page.see(".notice.error", "the server takes 0.1 MB")
        page.choose_files("teach", save(tmp_path, "a.jpg", photo((1, 120, 70), (2, 10, 120))))
        page.see("#view-count", "1 view")
        page.driver.refresh()
        frame = page.see("#teach-tab .frame")
        tile = str(page.see("#tray img").get_attribute("src"))
        draft = "GET " + re.findall(r"/api/drafts/\d+", tile)[0]
        # A copy of the tab would get the storage, and with it the draft.
        assert page.driver.execute_script("return sessionStorage.length") == 0

        scale = frame.size["width"] / 320
        drag = ActionChains(page.driver, duration=0)
        drag.move_to_element_with_offset(frame, (5 - 160) * scale, (115 - 120) * scale)
        drag.click_and_hold().move_by_offset(90 * scale, 110 * scale).release().perform()
        wait_for(lambda: is_near(server.ask(draft)["views"][0]["box"], 10, 120))
        frame.send_keys(Keys.UP * 4, Keys.SHIFT, Keys.DOWN * 9, Keys.NULL, Keys.ENTER)
        wait_for(lambda: is_near(server.ask(draft)["views"][0]["box"], 120, 70))
        page.see(".caption", "Wrong outline")
        page.check_layout("corrected")
        page.fill("#name", "tea" + Keys.ENTER)

        page.press("Find it")
        page.see("#find-help", "knows 1 object")
        page.choose_files("find", save(tmp_path, "b.jpg", photo((1, 200, 40), (3, 30, 90))))
        box, frame = page.see("#find-tab .box", "tea").rect, page.see("#find-tab .frame")
        sides = [
            box["x"] - frame.rect["x"],
            box["y"] - frame.rect["y"],
            box["width"],
            box["height"],
        ]
        assert is_near([side / scale for side in sides], 200, 40)


def test_objects_are_looked_after(page: Page, command: Path, tmp_path: Path) -> None:
    with serve(command, tmp_path) as server:
        page.driver.get(f"{server.url}#objects")
        page.see("h2", "Nothing has been taught")
        page.check_layout("no-objects")
        page.press("Find", "nav a")
        page.see("#find-help", "Nothing has been taught")
        page.check_layout("nothing-to-find")
        server.ask("POST /api/learn", portrait(1), object="first")
        page.choose_files("find", save(tmp_path, "a.jpg", photo((1, 200, 40))))
        page.see("#find-tab .box", "first")
        server.ask("POST /api/undo")
        page.press("Objects")
        for seed, name in enumerate(["tea", "green tea", MARKUP], 1):
            server.ask("POST /api/learn", portrait(seed), object=name)
        page.driver.refresh()
        page.see_picture("#cards img")
        page.check_layout("objects")
        page.press("green tea", "#cards a")
        page.fill("#new-name", "tea" + Keys.ENTER)
        page.press("Merge them")
        page.see("#object-views", "2 views")
        page.press("", "#views .remove")
        page.see("#object-views", "1 view")
        page.fill("#new-name", "chai" + Keys.ENTER)
        page.see("#object-name", "chai")
        page.see("#into").send_keys("<")
        page.press("Merge", "#merge button")
        page.see("#object-name", MARKUP)
        page.press("Forget")
        page.see("h2", "Nothing has been taught")
        page.press("Undo", ".notice button")
        page.see("#object-name", MARKUP)
        assert server.objects() == {MARKUP: 2}

        page.press("Forget")
        page.see("#undo", "forget")
        server.ask("POST /api/learn", portrait(4), object="another's")
        page.press("Undo", "#undo")
        page.see(".notice.error", "Nothing was undone")
        page.press("learn another's", "#undo")
        page.answer("dropped for good", agree=False)
        assert server.objects() == {"another's": 1}
        page.press("learn another's", "#undo")
        page.answer("dropped for good", agree=True)
        page.see("h2", "Nothing has been taught")
    page.see("#offline")


def test_the_servers_camera_teaches_and_finds(page: Page, command: Path, tmp_path: Path) -> None:
    with serve(command, tmp_path, "--camera", film(showing(1), tmp_path / "a.avi")) as server:
        page.driver.get(server.url)
        page.press("server's camera")
        page.see(".caption", "Got it")
        page.fill("#name", "tea" + Keys.ENTER)
        page.press("Find it")
        page.see("#find-tab .box", "tea")
        page.press("Turn off")
        page.see("h1", "Find what it knows")
        page.choose_files("find", film(showing(1), tmp_path / "b.mp4"))
        page.see("#find-tab .box", "tea")
