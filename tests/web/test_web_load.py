"""Sixteen clients teach and find at once, for $FOVEA_LOAD_SECONDS or else a few."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from serving import Server, run, serve
from wares import is_near, photo, portrait

CLIENTS = 16
LEAST_ROUNDS = 2


def teach_and_find(server: Server, client: int, deadline: float) -> list[str]:
    """Teaches new objects, each in one of the two ways, and finds each at once."""
    names: list[str] = []
    draft = f"/api/drafts/{server.ask('POST /api/drafts')['draft']}"
    while len(names) < LEAST_ROUNDS or time.monotonic() < deadline:
        seed = 1 + client + CLIENTS * len(names)
        names.append(name := f"packet {seed}")
        if len(names) % 2:
            server.ask("POST /api/learn", portrait(seed), object=name)
        else:
            server.ask(f"POST {draft}/files", portrait(seed))
            server.ask(f"POST {draft}/teach", object=name)
        [line] = server.ask("POST /api/find", photo((seed, 40, 100)))["results"]
        assert line["detections"][0]["object"] == name
        assert is_near(line["detections"][0]["box"], 40, 100)
    return names


def test_no_error_comes_and_no_lesson_is_lost(command: Path, tmp_path: Path) -> None:
    seconds = float(os.environ.get("FOVEA_LOAD_SECONDS", "3"))
    with serve(command, tmp_path) as server, ThreadPoolExecutor(CLIENTS) as pool:
        deadline = time.monotonic() + seconds
        lists = pool.map(lambda client: teach_and_find(server, client, deadline), range(CLIENTS))
        taught = {name: 1 for names in lists for name in names}
    print(f"{len(taught)} objects were taught and found in {seconds:g} s")
    assert {line["object"]: line["views"] for line in run(command, tmp_path, "list")} == taught
