"""Network cameras, played by servers on loopback: certificates, passwords and playlists."""

import base64
import http.client
import json
import os
import re
import socketserver
import ssl
import struct
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import pytest

USER = "admin:hunter2"
AUTHORISATION = "Basic " + base64.b64encode(USER.encode()).decode()
SDP = b"v=0\r\ns=camera\r\nt=0 0\r\nm=video 0 RTP/AVP 33\r\na=control:track\r\n"
RTP_VERSION, MPEG_TS, RTP_PAYLOAD = 0x80, 33, 7 * 188


def playlist_of(url: str) -> str:
    return f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{url}\n#EXT-X-ENDLIST\n"


class Camera(socketserver.ThreadingTCPServer):
    """Gives a clip by HTTP or RTSP, and notes what it is asked."""

    daemon_threads = True

    def __init__(self, folder: Path, certificate: str | None) -> None:
        super().__init__(("127.0.0.1", 0), Conversation)
        self.clip = (folder / "clip.ts").read_bytes()
        self.recording = (folder / "clip.mkv").read_bytes()  # It has a length: no frame is dropped.
        self.playlist = ""
        self.requests: list[str] = []
        self.address = f"127.0.0.1:{self.server_address[1]}"
        if certificate:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(folder / certificate, (folder / certificate).with_suffix(".key"))
            self.socket = tls.wrap_socket(self.socket, server_side=True)


class Conversation(socketserver.StreamRequestHandler):
    server: Camera

    def handle(self) -> None:
        with suppress(OSError):
            while request := "".join(iter(self.read_line, "")):
                self.server.requests.append(request)
                if " HTTP/" in request:
                    self.answer_http(request)
                    return
                self.answer_rtsp(request)

    def read_line(self) -> str:
        return self.rfile.readline().decode().lstrip("\r\n")

    def send(self, head: str, body: bytes = b"") -> None:
        self.wfile.write(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body)

    def answer_http(self, request: str) -> None:
        body = self.server.recording if "/live" in request else self.server.clip
        if ".m3u8" in request:
            body = self.server.playlist.encode()
        self.send("HTTP/1.0 200 OK\r\nConnection: close", body)

    def answer_rtsp(self, request: str) -> None:
        turn = re.findall(r"CSeq: \d+", request)[0]
        if AUTHORISATION not in request:
            self.send(f'RTSP/1.0 401 Unauthorized\r\n{turn}\r\nWWW-Authenticate: Basic realm="a"')
            return
        head = f"RTSP/1.0 200 OK\r\n{turn}\r\nSession: 1\r\nTransport: RTP/AVP/TCP;interleaved=0-1"
        self.send(head, SDP if request.startswith("DESCRIBE") else b"")
        if request.startswith("PLAY"):
            self.play()

    def play(self) -> None:
        clip, sent = self.server.clip, 0
        while True:
            for start in range(0, len(clip), RTP_PAYLOAD):
                sent += 1
                head = struct.pack(">BBHII", RTP_VERSION, MPEG_TS, sent % 65536, sent, 1)
                packet = head + clip[start : start + RTP_PAYLOAD]
                self.wfile.write(b"$\0" + struct.pack(">H", len(packet)) + packet)
            time.sleep(0.02)


@dataclass
class Site:
    command: Path
    folder: Path

    @contextmanager
    def camera(self, certificate: str | None = "own.pem") -> Iterator[Camera]:
        with Camera(self.folder, certificate) as made:
            threading.Thread(target=made.serve_forever, args=[0.01]).start()
            try:
                yield made
            finally:
                made.shutdown()

    def run(self, status: int, *words: str, trust: str = "") -> tuple[str, str]:
        variables = {"SSL_CERT_FILE": trust, "no_proxy": "*", "FOVEA_FEATURES": "histogram"}
        ended = subprocess.run(
            [str(self.command), *words, "-m", "memory.fovea"],
            cwd=self.folder,
            env={**os.environ, **variables},
            capture_output=True,
            text=True,
            check=False,
        )
        assert ended.returncode == status, ended.stderr
        assert "hunter2" not in ended.stderr
        return ended.stdout, ended.stderr

    def first_line(self, url: str, trust: str) -> str:
        with subprocess.Popen(
            [str(self.command), "attend", url],
            cwd=self.folder,
            env={**os.environ, "SSL_CERT_FILE": trust, "no_proxy": "*"},
            stdout=subprocess.PIPE,
            text=True,
        ) as process:
            assert process.stdout
            return process.stdout.readline()  # The closed pipe then ends it.

    def look(self, status: int, url: str, *words: str, trust: str = "") -> tuple[str, str]:
        return self.run(status, "attend", url, "--seconds", "0.01", *words, trust=trust)


@pytest.fixture(scope="module")
def site(command: Path, tmp_path_factory: pytest.TempPathFactory) -> Site:
    folder = tmp_path_factory.mktemp("site")
    lines = ["ffmpeg -v error -f lavfi -i testsrc=s=160x120:d=1 clip.ts clip.mkv"]
    for name, owner in {"own": "IP:127.0.0.1", "other": "DNS:other.test"}.items():
        lines.append(
            "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
            f" -subj /CN={name} -addext subjectAltName={owner} -keyout {name}.key -out {name}.pem"
        )
    for line in lines:
        subprocess.run(line.split(), cwd=folder, check=True, capture_output=True)
    return Site(command, folder)


@pytest.mark.parametrize("scheme", ["https", "rtsps"])
def test_nothing_is_sent_to_a_camera_until_it_is_trusted(site: Site, scheme: str) -> None:
    with site.camera() as camera, site.camera("other.pem") as misnamed:
        url = f"{scheme}://{USER}@{camera.address}/live"
        assert "SSL_CERT_FILE" in site.look(1, url)[1]
        assert "certificate" in site.look(1, url, trust="other.pem")[1]
        wrong = f"{scheme}://{USER}@{misnamed.address}/live"
        assert "name" in site.look(1, wrong, trust="other.pem")[1]
        assert camera.requests == misnamed.requests == []
        assert "/live, frame " in site.first_line(url, trust="own.pem")


def test_the_segments_of_a_stream_are_checked_too(site: Site) -> None:
    with site.camera() as camera, site.camera("other.pem") as stranger:
        url = f"https://{camera.address}/live.m3u8"
        camera.playlist = playlist_of("1.ts")
        assert "frame 0" in site.look(0, url, trust="own.pem")[0]
        for segment in (f"https://{stranger.address}/1.ts", f"file:{site.folder}/clip.ts"):
            camera.playlist = playlist_of(segment)
            site.look(1, url, trust="own.pem")
        assert stranger.requests == []


def test_a_download_ends_though_its_format_states_no_length(site: Site) -> None:
    with site.camera(None) as camera:
        said = site.run(0, "attend", f"http://{camera.address}/clip.ts", "--seconds", "5")[0]
        assert said.count(", frame ") == 25
        assert len(camera.requests) == 1


def test_a_servers_camera_gets_its_password(site: Site) -> None:
    with site.camera(None) as camera:
        words = ["serve", "--json", "--listen=127.0.0.1:0", "-m", "served.fovea"]
        words += ["--features=histogram", f"--camera=rtsp://{USER}@{camera.address}/live"]
        with subprocess.Popen(
            [site.command, *words], cwd=site.folder, stdout=subprocess.PIPE
        ) as server:
            try:
                assert server.stdout
                address = urlsplit(json.loads(server.stdout.readline())["url"]).netloc
                connection = http.client.HTTPConnection(address)
                connection.request("POST", "/api/camera/frame")
                assert connection.getresponse().status == 200
                connection.close()
            finally:
                server.terminate()


def test_a_password_is_echoed_only_as_the_input_of_json(site: Site) -> None:
    with site.camera(None) as camera:
        url = f"http://{USER}@{camera.address}/live?token=hunter2"
        said = site.look(0, url, "--draw", "drawn")[0]
        assert said.startswith(f"http://admin:***@{camera.address}/live?token=***, frame 0")
        assert [path.name for path in (site.folder / "drawn").iterdir()] == ["stream.attend.mp4"]
        assert json.loads(site.look(0, url, "--json")[0].splitlines()[0])["input"] == url
        site.run(0, "learn", "card", url, "--box", "20,20,90,80", "--seconds", "0.01")
        assert "cannot be a name" in site.run(1, "learn", url, url)[1]
        assert "one argument too many" in site.run(2, "track", url, url)[1]
        assert "password" in site.look(1, f"rtsp://u:hunter2@{camera.address}/live")[1]
    site.run(0, "export", "exported")
    for path in site.folder.rglob("*"):
        assert path.is_dir() or b"hunter2" not in path.read_bytes()


def test_a_file_is_never_followed_to_an_address_or_another_file(site: Site) -> None:
    with site.camera(None) as camera:
        for target in (f"http://{camera.address}/1.ts", str(site.folder / "clip.ts")):
            manifest = (
                '<MPD profiles="urn:mpeg:dash:profile:isoff-on-demand:2011" type="static"><Period>'
                '<AdaptationSet contentType="video"><Representation id="1" bandwidth="1">'
                f"<BaseURL>{target}</BaseURL></Representation></AdaptationSet></Period></MPD>"
            )
            texts = playlist_of(target), f"ffconcat version 1.0\nfile {target}\n", manifest
            names = [
                f"{i}.{ending}" for i in range(len(texts)) for ending in ("mp4", "m3u8", "jpg")
            ]
            for name in names:
                (site.folder / name).write_text(texts[int(name[0])])
            out, errors = site.run(1, "attend", *names)
            assert not out and "9 of 9 inputs failed" in errors and "a playlist" in errors
        assert camera.requests == []
