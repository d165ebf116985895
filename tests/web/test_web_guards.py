"""Who the server lets in, and what a request can reach. Every server listens on loopback."""

import hashlib
import re
import ssl
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from serving import ENVIRONMENT, SPEC, Server, serve
from wares import film, portrait, showing

EVERY_REQUEST = [
    f"{method.upper()} {re.sub('{.*?}', '1', path)}"
    for path, operations in SPEC["paths"].items()
    for method in operations
]


@pytest.fixture
def server(command: Path, tmp_path: Path) -> Iterator[Server]:
    with serve(command, tmp_path, "--max-upload", 0.5) as running:
        yield running


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.example"},
        {"Host": "elsewhere.example", "Origin": "http://elsewhere.example"},
        {"Origin": "https://elsewhere.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_another_site_reaches_nothing(server: Server, headers: dict[str, str]) -> None:
    for request in EVERY_REQUEST:
        answer = server.send(request, headers=headers)
        assert answer.status == 403, request
        assert "Access-Control-Allow-Origin" not in answer.headers


def test_the_page_opens_from_a_link_but_not_in_a_frame(server: Server) -> None:
    assert "token" not in server.url
    answer = server.send("GET /", headers={"Sec-Fetch-Site": "cross-site", "Host": "localhost:9"})
    assert answer.status == 200
    assert "frame-ancestors 'none'" in answer.headers["Content-Security-Policy"]
    assert "sandbox" in server.send("GET /api/list").headers["Content-Security-Policy"]


def test_a_further_name_brings_a_token(command: Path, tmp_path: Path) -> None:
    with serve(command, tmp_path, "--host", "robot.example") as server:
        [token] = re.findall(r"^http://robot\.example:\d+/\?token=([0-9a-f]{32})$", server.url)
        for request in [*EVERY_REQUEST, "GET /"]:
            server.refusal(401, request)
        server.refusal(401, "GET /api/list", token=token[:-1])
        assert "Set-Cookie" not in server.send("GET /", token="0" * 32).headers
        cookie = server.send("GET /", token=token).headers["Set-Cookie"]
        assert "HttpOnly" in cookie
        bearer = {"Authorization": f"Bearer {token}"}
        assert token not in cookie
        assert server.send("GET /", headers={"Cookie": cookie.split(";")[0]}).status == 200
        server.refusal(401, "GET /api/list", headers={"Cookie": cookie.split(";")[0]})
        server.ask("GET /api/list", headers={**bearer, "Host": "robot.example"})
        server.refusal(403, "POST /api/undo", headers={**bearer, "Origin": "http://other.example"})
    with serve(command, tmp_path, "--host", "robot.example") as server:
        assert token not in server.url


def test_any_other_address_brings_a_token(command: Path, tmp_path: Path) -> None:
    """The server and its client are alone in a network of their own."""
    script = f"""
from pathlib import Path
from serving import serve
with serve(Path({str(command)!r}), Path({str(tmp_path)!r}), "--listen", "0.0.0.0:0") as server:
    server.refusal(401, "GET /api/list")
    server.ask("GET /api/list", token=server.url.split("?token=")[1])
"""
    alone = ["unshare", "--net", "--map-root-user"]
    if subprocess.run([*alone, "true"], check=False).returncode:
        pytest.skip("this machine makes no network namespaces")
    shell = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh", sys.executable, "-c", script]
    subprocess.run([*alone, *shell], cwd=Path(__file__).parent, check=True)


def test_its_own_certificate_is_the_one_that_it_prints(
    command: Path, tmp_path: Path, capfd: pytest.CaptureFixture[str]
) -> None:
    token = "a-token-of-my-own"
    with serve(command, tmp_path, "--tls", FOVEA_TOKEN=token) as server:
        assert re.fullmatch(rf"https://127\.0\.0\.1:\d+/\?token={token}", server.url)
        certificate = ssl.get_server_certificate(("127.0.0.1", urlsplit(server.url).port or 0))
        digest = hashlib.sha256(ssl.PEM_cert_to_DER_cert(certificate)).digest()
        assert digest.hex(":").upper() in capfd.readouterr().err
        server.tls = ssl.create_default_context(cadata=certificate)
        assert "Secure" in server.send("GET /", token=token).headers["Set-Cookie"]


def test_it_serves_a_certificate_of_the_users(command: Path, tmp_path: Path) -> None:
    make = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem "
        "-out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(make.split(), cwd=tmp_path, check=True)
    with serve(command, tmp_path, "--cert", "cert.pem", "--key", "key.pem") as server:
        server.tls = ssl.create_default_context(cafile=tmp_path / "cert.pem")
        assert server.objects() == {}


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        ("--listen robot.example:80", 2, "ADDRESS:PORT"),
        ("--listen 127.0.0.1:65536", 2, "ADDRESS:PORT"),
        ("--host http://robot.example", 2, "bare name"),
        ("--cert cert.pem", 2, "go together"),
        ("--robot nonsense", 2, "sim:"),
        ("--cert absent.pem --key absent.pem", 1, "absent.pem: cannot read"),
        ("--cert memory.fovea --key memory.fovea", 1, "PEM"),
        ("--camera absent --listen 127.0.0.1:0", 1, "absent: --camera takes"),
        ("--listen TAKEN", 1, "in use"),
    ],
)
def test_wrong_options_are_explained(
    server: Server, command: Path, tmp_path: Path, options: str, status: int, words: str
) -> None:
    options = options.replace("TAKEN", urlsplit(server.url).netloc)
    arguments = [str(command), "serve", "-m", "memory.fovea", *options.split()]
    ended = subprocess.run(
        arguments, cwd=tmp_path, env=ENVIRONMENT, capture_output=True, text=True, check=False
    )
    assert (ended.returncode, words in ended.stderr) == (status, True), ended.stderr


def test_a_big_upload_is_refused_before_it_is_sent(server: Server) -> None:
    assert server.ask("GET /api/status")["upload_limit"] == 500_000
    message = server.refusal(413, "POST /api/find", headers={"Content-Length": "500001"})
    assert "0.5 MB" in message
    with closing(server.connect()) as connection:
        connection.request("POST", "/api/find", (bytes(1000) for _ in range(501)))
        assert connection.getresponse().status == 413
    server.refusal(422, "POST /api/learn", bytes(500_000), object="zeros")


def test_a_request_cannot_name_a_file_or_a_url(server: Server, tmp_path: Path) -> None:
    (tmp_path / "private.jpg").write_bytes(portrait(1))
    video = film(showing(1), tmp_path / "private.ts")
    for name in ("private.jpg", str(video), f"{server.url}icon.svg", "."):
        server.refusal(400, "POST /api/learn", object="a", input=name)
        server.refusal(422, "POST /api/learn", name.encode(), object="a")
        server.refusal(422, "POST /api/learn", [(name, b"")], object="a")
        server.refusal(422, "POST /api/learn", [(name, b"not a picture")], object="a")
    for playlist in (
        f"#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:7,\nfile:{video}\n#EXT-X-ENDLIST\n",
        f"ffconcat version 1.0\nfile {video.name}\n",
    ):
        server.refusal(422, "POST /api/learn", [("clip.m3u8", playlist.encode())], object="a")
    for path in ("/private.jpg", "/../memory.fovea", "/js/%2e%2e/%2e%2e/memory.fovea"):
        server.refusal(404, f"GET {path}")
    assert server.objects() == {}
    # The command would warn that this name is a photo's, and so tell what files there are.
    assert "warnings" not in server.ask("POST /api/learn", portrait(2), object="private.jpg")


def test_it_works_and_refuses_under_a_cap_of_1_gb(command: Path, tmp_path: Path) -> None:
    capped = tmp_path / "capped"
    capped.write_text(f'#!/bin/sh\nulimit -v 1048576\nexec "{command}" "$@"\n')
    capped.chmod(0o700)
    huge = (Path(__file__).parents[1] / "io" / "photos" / "huge.png").read_bytes()
    with serve(capped, tmp_path, "--threads", 16) as server, ExitStack() as idle:
        for _ in range(150):  # Each has a thread.
            idle.enter_context(closing(server.connect())).connect()
        server.ask("POST /api/learn", portrait(1), object="a")
        message = server.refusal(413, "POST /api/find", [("huge.png", huge)])
        assert "huge.png: " in message and "268 megapixels" in message
        terabyte = {"Content-Length": str(10**12)}
        assert "256 MB" in server.refusal(413, "POST /api/find", headers=terabyte)
        assert server.ask("POST /api/recognize", portrait(1))["results"][0]["object"] == "a"
