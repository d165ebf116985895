"""Runs `fovea serve` on loopback, and checks each answer against the server's OpenAPI file."""

import http.client
import json
import os
import re
import signal
import ssl
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlencode, urlsplit

import jsonschema

# Only a test that fails waits this long.
PATIENCE = 120
WEB = Path(__file__).resolve().parents[2] / "app" / "web"
SPEC = json.loads((WEB / "page" / "openapi.json").read_text())
ENVIRONMENT = {**os.environ, "FOVEA_FEATURES": "histogram,sift", "FOVEA_TOKEN": ""}

T = TypeVar("T")


def wait_for(condition: Callable[[], T | None]) -> T:
    """The condition's first true value."""
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.05)
    return value


def resolve(part: Any) -> Any:
    """Follows a reference into the OpenAPI file's components."""
    if "$ref" not in part:
        return part
    kind, name = part["$ref"].split("/")[-2:]
    return SPEC["components"][kind][name]


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)


def check_against_spec(method: str, path: str, answer: Answer) -> None:
    for pattern, operations in SPEC["paths"].items():
        if method.lower() in operations and re.fullmatch(re.sub("{.*?}", r"\\d+", pattern), path):
            responses = operations[method.lower()]["responses"]
            response = resolve(responses.get(str(answer.status), responses["default"]))
            content = response["content"][answer.headers.get_content_type()]
            if "schema" in content:
                schema = {**content["schema"], "components": SPEC["components"]}
                jsonschema.Draft202012Validator(schema).validate(answer.json)


def multipart(files: Sequence[tuple[str, bytes]]) -> tuple[bytes, dict[str, str]]:
    boundary = "a-boundary-that-no-file-holds"
    head = '--{}\r\nContent-Disposition: form-data; name="file"; filename="{}"\r\n\r\n'
    parts = [head.format(boundary, name).encode() + data + b"\r\n" for name, data in files]
    body = b"".join(parts) + f"--{boundary}--\r\n".encode()
    return body, {"Content-Type": f"multipart/form-data; boundary={boundary}"}


@dataclass
class Server:
    process: subprocess.Popen[str]
    url: str
    tls: ssl.SSLContext | None = None

    def connect(self) -> http.client.HTTPConnection:
        port = urlsplit(self.url).port
        if self.tls:
            return http.client.HTTPSConnection("127.0.0.1", port, context=self.tls)
        return http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)

    def send(
        self,
        request: str,
        body: bytes | Sequence[tuple[str, bytes]] | None = None,
        headers: Mapping[str, str] | None = None,
        **query: object,
    ) -> Answer:
        """`request` is such as "POST /api/find", and `body` one file or a list of named ones."""
        method, path = request.split()
        if body is not None and not isinstance(body, bytes):
            body, headers = multipart(body)
        target = f"{path}?{urlencode(query, doseq=True)}" if query else path
        with closing(self.connect()) as connection:
            connection.request(method, target, body, headers or {})
            response = connection.getresponse()
            answer = Answer(response.status, response.headers, response.read())
        check_against_spec(method, path, answer)
        return answer

    def ask(self, request: str, body: Any = None, **query: Any) -> Any:
        """The JSON of a request that must succeed."""
        answer = self.send(request, body, **query)
        assert answer.status == 200, answer.body
        return answer.json

    def refusal(self, status: int, request: str, body: Any = None, **query: Any) -> str:
        """The message of a request that must fail."""
        answer = self.send(request, body, **query)
        assert answer.status == status, answer.body
        return str(answer.json["error"])

    def objects(self) -> dict[str, int]:
        return {line["object"]: line["views"] for line in self.ask("GET /api/list")["results"]}


@contextmanager
def serve(command: Path, folder: Path, *options: object, **variables: str) -> Iterator[Server]:
    """Its memory is memory.fovea in `folder`. It must end well when it is interrupted."""
    words = [command, "serve", "--json", "-m", "memory.fovea", "--listen", "127.0.0.1:0", *options]
    environment = {**ENVIRONMENT, "TMPDIR": str(folder), **variables}
    with subprocess.Popen(
        list(map(str, words)), cwd=folder, env=environment, stdout=subprocess.PIPE, text=True
    ) as process:
        try:
            assert process.stdout
            yield Server(process, json.loads(process.stdout.readline())["url"])
            process.send_signal(signal.SIGINT)
            assert process.wait(PATIENCE) == 0
            assert not list(folder.glob("fovea-*")), "its scratch folder is left"
        finally:
            process.kill()


def run(command: Path, folder: Path, *words: object) -> list[Any]:
    """The JSON lines of a verb, on the memory in `folder`."""
    arguments = list(map(str, [command, *words, "--json", "-m", "memory.fovea"]))
    output = subprocess.check_output(arguments, cwd=folder, env=ENVIRONMENT, text=True)
    return [json.loads(line) for line in output.splitlines()]
