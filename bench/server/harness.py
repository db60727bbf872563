"""A Tallyard server in a temporary folder, and a client of it, for the benchmarks."""

import contextlib
import http.client
import io
import json
import os
import secrets
import subprocess
import tempfile
import time
import zipfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

BOUNDARY = "tallyard-benchmark-boundary"


def zipped(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def form(content: bytes, fields: Mapping[str, str]) -> tuple[bytes, str]:
    """The body of an upload, and its content type."""
    part = f"--{BOUNDARY}\r\nContent-Disposition: form-data; name="
    head = "".join(f'{part}"{name}"\r\n\r\n{value}\r\n' for name, value in fields.items())
    head += f'{part}"file"; filename="run.zip"\r\n\r\n'
    body = head.encode() + content + f"\r\n--{BOUNDARY}--\r\n".encode()
    return body, f"multipart/form-data; boundary={BOUNDARY}"


def folder_files(folder: Path) -> dict[str, bytes]:
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


class Client:
    """One keep-alive connection. A refusal raises PermissionError, and a fault of the server RuntimeError."""

    def __init__(self, address: str, token: str | None = None) -> None:
        self.connection = http.client.HTTPConnection(address.removeprefix("http://"), timeout=120)
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}
        self.last_used = time.monotonic()

    def send(
        self, method: str, path: str, body: bytes | None = None, kind: str = "application/json"
    ) -> bytes:
        # The server closes a connection that has been idle for a minute.
        if time.monotonic() - self.last_used > 30:
            self.close()
        self.last_used = time.monotonic()
        self.connection.request(method, path, body, {"Content-Type": kind, **self.headers})
        response = self.connection.getresponse()
        content = response.read()
        if response.status >= 400:
            failure = PermissionError if response.status < 500 else RuntimeError
            raise failure(f"{method} {path}: {response.status} {content[:300]!r}")
        return content

    def get(self, path: str) -> Any:
        return json.loads(self.send("GET", path))

    def post(self, path: str, value: object) -> Any:
        return json.loads(self.send("POST", path, json.dumps(value).encode()) or "null")

    def upload(self, path: str, content: bytes) -> Any:
        return json.loads(self.send("POST", path, *form(content, {})))

    def close(self) -> None:
        self.connection.close()


def unhurried(client: Client, path: str) -> float:
    """The time of a request that follows a pause, and so gets no copy that was made for a crowd."""
    time.sleep(0.006)
    return seconds(lambda: client.send("GET", path))


class Installation:
    """A data folder and, given a PostgreSQL address, a schema of its own."""

    def __init__(self, binary: Path, folder: Path, postgres: str | None) -> None:
        self.binary = binary.resolve()
        self.folder = folder
        self.environment = {**os.environ, "TALLYARD_DATA": str(folder / "data"), "TALLYARD_LOG": "warn"}
        if postgres:
            schema = f"bench_{secrets.token_hex(8)}"
            subprocess.run(["psql", "-q", postgres, "-c", f"CREATE SCHEMA {schema}"], check=True)
            self.environment["TALLYARD_DATABASE_URL"] = f"{postgres}?options=-c%20search_path%3D{schema}"

    def run(self, *arguments: str | Path) -> str:
        return subprocess.check_output([self.binary, *arguments], env=self.environment, text=True).strip()

    def add_user(self, name: str, role: str = "participant") -> str:
        return self.run("admin", "add-user", name, "--role", role)

    @contextlib.contextmanager
    def serving(self) -> Iterator["Server"]:
        command = [str(self.binary), "serve", "--listen", "127.0.0.1:0"]
        with subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE, text=True) as process:
            try:
                assert process.stdout is not None
                yield Server(self, process.stdout.readline().split()[-1], process.pid)
            finally:
                process.terminate()


class Server:
    def __init__(self, installation: Installation, address: str, pid: int) -> None:
        self.installation = installation
        self.address = address
        self.pid = pid

    def mebibytes(self, field: str) -> float:
        """A field of Linux's status of the process, such as VmRSS."""
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) / 1024

    def host(self, slug: str, files: Mapping[str, bytes]) -> Client:
        """Creates a competition, and returns its organizer."""
        organizer = Client(self.address, self.installation.add_user(f"{slug} organizer", "admin"))
        organizer.send("PUT", f"/api/v1/competitions/{slug}", zipped(files), "application/zip")
        return organizer

    def client(self, name: str) -> Client:
        """Of an account that exists."""
        return Client(self.address, self.installation.run("admin", "token", name))

    def team(self, slug: str, name: str) -> Client:
        founder = Client(self.address, self.installation.add_user(name))
        founder.post(f"/api/v1/competitions/{slug}/teams", {"name": name, "accept_terms": True})
        return founder


@contextlib.contextmanager
def fresh_server(binary: Path, postgres: str | None) -> Iterator[Server]:
    with (
        tempfile.TemporaryDirectory() as folder,
        Installation(binary, Path(folder), postgres).serving() as server,
    ):
        yield server
