"""The HTTP API, but for the search."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

import pytest
from PIL import Image
from serving import SPEC, WEB, Server, resolve, run, serve
from wares import FPS, SIZE, film, is_near, photo, portrait, showing


@pytest.fixture(scope="module")
def frames() -> list[bytes]:
    return showing(1)


@pytest.fixture(scope="module")
def video(frames: list[bytes], tmp_path_factory: pytest.TempPathFactory) -> Path:
    return film(frames, tmp_path_factory.mktemp("video") / "showing.mov")


@pytest.fixture
def server(command: Path, tmp_path: Path, video: Path) -> Iterator[Server]:
    with serve(command, tmp_path, "--camera", video) as running:
        yield running


def test_the_openapi_file_has_every_route_and_parameter(server: Server) -> None:
    rows = re.findall(r'ROUTE\((\w+), "(.*)", "(.*)", (\w+)\)', (WEB / "api/routes.h").read_text())
    routed = {(method, path, name): set(words.split()) for method, path, words, name in rows}
    documented = {
        (method.upper(), path, operation["operationId"]): {
            each["name"]
            for each in map(resolve, operation.get("parameters", []))
            if each["in"] == "query"
        }
        for path, operations in server.ask("GET /openapi.json")["paths"].items()
        for method, operation in operations.items()
    }
    assert documented == routed
    assert server.ask("GET /openapi.json") == SPEC
    for (method, path, _), names in documented.items():
        message = server.refusal(400, f"{method} {re.sub('{.*?}', '1', path)}", unheard_of=1)
        assert set(message.split("it takes: ")[1].split()) == (names or {"none"})


def test_it_answers_with_the_lines_of_the_command(
    server: Server, command: Path, tmp_path: Path, video: Path
) -> None:
    other = tmp_path / "other"
    other.mkdir()
    scene = photo((1, 20, 30), (2, 200, 120))
    files = {"1.jpg": portrait(1), "2.jpg": portrait(2), "3.jpg": scene, "4": video.read_bytes()}
    for name, data in files.items():
        (other / name).write_bytes(data)

    def compare(verb: str, words: list[str], *inputs: str, **query: str) -> None:
        request = f"{'GET' if verb == 'list' else 'POST'} /api/{verb}"
        answer = server.ask(request, [(name, files[name]) for name in inputs] or None, **query)
        assert answer["results"] == run(command, other, verb, *words, *inputs)

    compare("learn", ["tea"], "1.jpg", "4", object="tea")
    compare("learn", ["soap", "--box=110,60,99,120"], "2.jpg", object="soap", box="110,60,99,120")
    compare("recognize", [], "2.jpg", "4")
    compare("find", ["--all"], "3.jpg", "1.jpg", all="true")
    compare("find", ["--only", "tea"], "4", only="tea")
    compare("rename", ["tea", "thé / 茶"], object="tea", to="thé / 茶")
    compare("merge", ["soap", "thé / 茶"], object="soap", into="thé / 茶")
    compare("undo", [])
    compare("list", [])
    compare("forget", ["soap", "--purge"], object="soap", purge="1")
    assert list(server.objects()) == ["thé / 茶"]


def test_a_mask_that_comes_with_its_photo_outlines_it(server: Server) -> None:
    mask, file = Image.new("L", SIZE), io.BytesIO()
    mask.paste(255, (10, 120, 90, 220))
    mask.save(file, "PNG")
    files = [("a.mask.png", file.getvalue()), ("a.jpg", photo((1, 120, 70), (2, 10, 120)))]
    [line] = server.ask("POST /api/learn", files, object="soap")["results"]
    assert (line["views"], line["boxes"]) == (1, [[10, 120, 80, 100]])
    draft = f"/api/drafts/{server.ask('POST /api/drafts')['draft']}"
    [view] = server.ask(f"POST {draft}/files", files)["views"]
    assert view["box"] == [10, 120, 80, 100]
    assert "is a mask" in server.refusal(400, f"POST {draft}/files", files[:1])
    broken = [("a.mask.png", b"junk"), files[1]]
    assert "a.mask.png: " in server.refusal(422, f"POST {draft}/files", broken)


def test_it_sees_what_the_command_changes(server: Server, command: Path, tmp_path: Path) -> None:
    assert server.objects() == {}
    assert "no object" in server.refusal(404, "POST /api/find", portrait(1))
    server.ask("POST /api/learn", portrait(1), object="tea")
    run(command, tmp_path, "rename", "tea", "coffee")
    [line] = server.ask("POST /api/find", photo((1, 30, 100)))["results"]
    [found] = line["detections"]
    assert (line["input"], found["object"]) == ("upload", "coffee")
    assert is_near(found["box"], 30, 100)


def test_failures_name_their_cause(server: Server) -> None:
    server.ask("POST /api/learn", portrait(1), object="tea")
    twin = server.ask("POST /api/learn", portrait(1), object="twin")
    assert "cannot be told apart" in twin["warnings"][0]
    assert server.refusal(409, "POST /api/rename", object="tea", to="twin").startswith("there is")
    assert '"tea"' in server.refusal(404, "POST /api/forget", object="tae")
    assert '"object"' in server.refusal(400, "POST /api/learn", portrait(1))
    assert "no file" in server.refusal(400, "POST /api/find")
    assert "X,Y,W,H" in server.refusal(400, "POST /api/learn", portrait(1), object="a", box="1,2")
    assert "zero byte" in server.refusal(400, "POST /api/forget", object="tea\0pot")
    assert "UTF-8" in server.refusal(400, "POST /api/learn", portrait(1), object=b"\xff")
    assert server.send("GET /api/undo").headers["Allow"] == "POST"
    assert "openapi" in server.refusal(404, "GET /api/nothing")

    answer = server.send("POST /api/find", [("a.jpg", portrait(1)[:900]), ("a.jpg", portrait(1))])
    broken, whole = answer.json["results"]
    assert (answer.status, broken["error"][:7], whole["input"]) == (422, "a.jpg: ", "a.jpg (2)")
    files = [("a.jpg", portrait(1)), ("a.jpg", portrait(2)), ("a.mask.png", portrait(2))]
    assert "name of its own" in server.refusal(400, "POST /api/learn", files, object="tea")
    assert server.objects() == {"tea": 1, "twin": 1}


def test_a_view_is_shown_removed_and_brought_back(server: Server) -> None:
    server.ask("POST /api/learn", [("a", portrait(1)), ("b", photo((1, 33, 41)))], object="tea")
    first, second = server.ask("GET /api/views", object="tea")["ids"]
    drawn = server.send(f"GET /api/views/{first}", object="tea", side=100).body
    assert max(Image.open(io.BytesIO(drawn)).size) == 100
    assert server.send("GET /api/cover", object="tea", side=100).body == drawn
    assert server.ask(f"DELETE /api/views/{first}", object="tea")["results"][0]["views"] == 1
    assert server.ask("GET /api/views", object="tea")["ids"] == [second]
    server.refusal(404, f"GET /api/views/{first}", object="tea")
    server.ask("POST /api/undo")
    assert server.objects() == {"tea": 2}


def test_an_undo_spares_the_lesson_that_came_between(server: Server) -> None:
    assert server.ask("GET /api/change") == {"change": None}
    server.ask("POST /api/learn", portrait(1), object="tea")
    server.ask("POST /api/forget", object="tea")
    forgetting = server.ask("GET /api/change")
    assert forgetting["change"] == "forget tea"
    server.ask("POST /api/learn", portrait(2), object="soap")
    first_lesson = server.ask("GET /api/change")
    server.ask("POST /api/learn", portrait(3), object="soap")
    assert "learn soap" in server.refusal(409, "POST /api/undo", id=first_lesson["id"])
    assert "in the URL" in server.refusal(400, "POST /api/undo", b"id=1")
    server.ask("POST /api/drafts", b"{}")
    assert server.objects() == {"soap": 2}
    server.ask("POST /api/undo")
    server.ask("POST /api/undo", id=first_lesson["id"])
    server.ask("POST /api/undo", id=forgetting["id"])
    assert server.objects() == {"tea": 1}


def test_a_draft_takes_files_and_corrections(server: Server, video: Path) -> None:
    draft = f"/api/drafts/{server.ask('POST /api/drafts')['draft']}"
    files = [("two.jpg", photo((1, 120, 70), (2, 10, 120))), ("clip", video.read_bytes())]
    first, *filmed = server.ask(f"POST {draft}/files", files)["views"]
    assert len(filmed) >= 5
    for view in filmed:
        server.ask(f"DELETE {draft}/views/{view['id']}")
    assert "b.jpg: " in server.refusal(422, f"POST {draft}/files", [*files, ("b.jpg", b"junk")])
    [corrected] = server.ask(f"POST {draft}/views/{first['id']}", box="5,115,90,110")["views"]
    assert is_near(corrected["box"], 10, 120)
    assert server.send(f"GET {draft}/views/{corrected['id']}").status == 200
    server.refusal(400, f"POST {draft}/teach", object=" bad")
    assert server.ask(f"GET {draft}")["views"] == [corrected]
    assert server.ask(f"POST {draft}/teach", object="soap")["views"] == []
    assert server.ask("POST /api/recognize", portrait(2))["results"][0]["object"] == "soap"
    server.ask(f"DELETE {draft}")
    server.refusal(410, f"GET {draft}")


def test_live_frames_are_outlined_learned_and_found(server: Server, frames: list[bytes]) -> None:
    draft = f"/api/drafts/{server.ask('POST /api/drafts')['draft']}"
    shares = []
    for index, frame in enumerate(frames):
        answer = server.ask(f"POST {draft}/frame", frame, time=index / FPS)
        if answer["showing"]["ended"]:
            break
        if mask := answer["showing"]["mask"]:
            assert sum(mask["runs"]) == mask["width"] * mask["height"]
            shares.append(sum(mask["runs"][1::2]) / sum(mask["runs"]))
    assert sorted(shares)[len(shares) // 2] == pytest.approx(80 * 100 / (320 * 240), rel=0.2)
    assert len(answer["views"]) >= 5
    server.ask(f"POST {draft}/teach", object="tea")

    finder = f"/api/finders/{server.ask('POST /api/finders')['finder']}"
    lines = [server.ask(f"POST {finder}/frame", frame)["results"][0] for frame in frames[40:43]]
    assert [line["searched"] for line in lines] == [True, False, False]
    assert [line["detections"][0]["object"] for line in lines] == ["tea"] * 3
    server.refusal(410, f"GET {finder.replace('finders', 'drafts')}")
    server.ask(f"DELETE {finder}")


def test_the_servers_camera_gives_frames(server: Server) -> None:
    assert server.ask("GET /api/status")["camera"]
    assert Image.open(io.BytesIO(server.send("POST /api/camera/frame").body)).size == SIZE
    draft = f"/api/drafts/{server.ask('POST /api/drafts')['draft']}"
    seen = server.ask(f"POST {draft}/frame", camera="true", box="100,80,60,60")["showing"]
    assert seen["box"] == [100, 80, 60, 60]
    assert len(server.ask(f"POST {draft}/pause")["views"]) == 1


def test_what_it_lacks_is_explained(command: Path, tmp_path: Path) -> None:
    with serve(command, tmp_path) as server:
        assert "--camera" in server.refusal(404, "POST /api/camera/frame")
        assert "--robot" in server.refusal(404, "POST /api/search", object="tea")
        assert "/api/flat" in server.refusal(404, "GET /api/list", flat="true")
        for _ in range(64):
            server.ask("POST /api/finders")
        assert "try again" in server.refusal(503, "POST /api/drafts")
