"""Simulated searches, through the page and through the API."""

import json
import math
import signal
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import pytest
from browsing import Page, browse
from PIL import Image, ImageOps
from selenium.webdriver import Keys
from serving import PATIENCE, Server, run, serve, wait_for
from wares import portrait

MARKUP = '<b>&amp; ../"tin"'
PLAN = """image: room.pgm
resolution: 0.05
origin: [0, 0, 0]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
"""
# It is so large that the search is still on when it is stopped.
HALL = "room: [60, 60]\nrobot: {at: [2, 2]}\n"


@pytest.fixture(scope="module")
def browser() -> Iterator[Page]:
    with browse() as opened:
        yield opened


@pytest.fixture
def page(browser: Page) -> Iterator[Page]:
    yield browser
    browser.leave()


def state_when(server: Server, state: str) -> Any:
    def has_come() -> Any:
        search = server.ask("GET /api/search")
        return search if search["state"] == state and search["view"] else None

    return wait_for(has_come)


def test_the_page_searches_a_small_room(page: Page, command: Path, tmp_path: Path) -> None:
    ImageOps.expand(Image.new("L", (70, 60), 254), 2).save(tmp_path / "room.pgm")
    (tmp_path / "room.yaml").write_text(PLAN)
    things = run(command, tmp_path, "sim", "new", "--plan=room.yaml", "--sought=1", "--output=w")
    [sought] = [thing for thing in things if thing["sought"]]
    options = ("--robot", "sim:w/world.yaml", "--output", "runs")
    with serve(command, tmp_path, *options) as server:
        page.driver.get(server.url)
        page.see("button", "Choose photos")
        page.choose_files("teach", *sorted((tmp_path / "w/teach" / sought["object"]).iterdir()))
        page.see("#view-count", "4 views")
        page.fill("#name", MARKUP + Keys.ENTER)
        page.see(".notice", "Learned")
        page.press("", ".notice [aria-label=Dismiss]")
        page.press("Search", "nav a")
        page.see("#choices", MARKUP)
        page.check_layout("plan")
        page.fill("[name=minutes]", "10")
        page.press("Start the search")
        assert page.see("#phase:not(.busy)").text == "Found 1 of 1"
        page.see("#guesses", MARKUP)
        for picture in ("#map", "#wide img", "#close img", "#guesses img"):
            page.see_picture(picture)
        page.check_layout("searched")

        done = state_when(server, "over")["results"][-1]
        assert math.dist(done["found"][0]["position"], sought["position"]) < 0.5
        assert len(list(tmp_path.glob("runs/search-*/report.json"))) == 1
        page.driver.get(page.see("#report").get_attribute("href") or "")
        page.see("body", MARKUP)


def test_a_newcomer_starts_the_flats_robot(page: Page, command: Path, tmp_path: Path) -> None:
    with serve(command, tmp_path) as server:
        page.driver.get(f"{server.url}#search")
        page.see("#furnish")
        page.check_layout("no-robot")
        page.press("Generate a flat")
        page.press("Start the search")
        page.see_picture("#wide img")
        assert len(page.shown("#guesses li")) == 4
        page.check_layout("searching")
        assert server.objects() == {}


def test_any_tab_stops_the_robot_even_of_the_next_server(
    page: Page, command: Path, tmp_path: Path
) -> None:
    (tmp_path / "hall.yaml").write_text(HALL)
    with serve(command, tmp_path, "--robot", "sim:hall.yaml") as server:
        server.ask("POST /api/learn", portrait(1), object="tea")
        server.ask("POST /api/learn", portrait(2), object="soap")
        page.driver.get(f"{server.url}#objects")
        server.ask("POST /api/search", object="tea")
        page.press("Stop the robot")
        assert state_when(server, "over")["results"][-1]["reason"] == "stopped"
        page.press("Search", "nav a")
        page.see("#outcome", "was stopped")
    address = urlsplit(server.url).netloc
    with serve(command, tmp_path, "--robot", "sim:hall.yaml", "--listen", address) as server:
        wait_for(lambda: not page.shown("#run"))
        page.press("Start the search")
        page.see("#guesses li", "2. tea")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_ending_the_server_stops_the_robot(command: Path, tmp_path: Path, ending: int) -> None:
    (tmp_path / "hall.yaml").write_text(HALL)
    with serve(command, tmp_path, "--robot", "sim:hall.yaml", "--output", "runs") as server:
        server.ask("POST /api/learn", portrait(1), object="tea")
        assert server.ask("POST /api/search", object="tea")["search"] == 1
        state_when(server, "running")
        server.process.send_signal(ending)
        assert server.process.wait(PATIENCE) == 0
    [report] = tmp_path.glob("runs/*/report.json")
    assert json.loads(report.read_text())["reason"] == "stopped"


def test_one_search_runs_at_a_time_and_failures_are_told(command: Path, tmp_path: Path) -> None:
    (tmp_path / "hall.yaml").write_text(HALL)
    with serve(command, tmp_path, "--robot", "sim:hall.yaml") as server:
        server.ask("POST /api/learn", portrait(1), object="tea")
        assert server.ask("POST /api/search/stop")["state"] == "none"
        server.refusal(400, "POST /api/search")
        server.refusal(400, "POST /api/search", object="tea", robot="sim:other.yaml")
        server.refusal(404, "POST /api/search", object="coffee")
        server.ask("POST /api/search", object="tea")
        state_when(server, "running")
        server.refusal(409, "POST /api/search", object="tea")
        server.refusal(404, "GET /api/search/report")
        server.refusal(404, "GET /api/search/photos/9999")
        assert b"<svg" in server.send("GET /api/search/map").body
        server.ask("POST /api/search/stop")
        events = state_when(server, "over")["results"]
        assert server.ask("GET /api/search", since=len(events) - 1)["results"] == events[-1:]

        server.ask("POST /api/search", object="tea", time_limit=1)
        assert state_when(server, "over")["results"][-1]["reason"] == "time_limit"
        (tmp_path / "hall.yaml").unlink()
        server.ask("POST /api/search", object="tea")
        assert "hall.yaml" in wait_for(lambda: server.ask("GET /api/search")["failure"])
