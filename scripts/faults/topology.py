"""The processes under test, and the services around them. Each is a child of this script, on loopback."""

import contextlib
import http.client
import os
import secrets
import shutil
import signal
import socket
import sqlite3
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

S3_SERVER = Path(__file__).resolve().parents[1] / "s3-server.sh"


def wait_until(what: str, holds: Callable[[], bool], patience: float = 60) -> None:
    deadline = time.monotonic() + patience
    while not holds():
        if time.monotonic() > deadline:
            raise TimeoutError(f"{what} did not happen within {patience:.0f} s")
        time.sleep(0.05)


@dataclass
class Process:
    name: str
    command: Sequence[str | Path]
    environment: Mapping[str, str]
    log: Path
    is_ready: Callable[[], bool]
    user: str | None = None
    child: subprocess.Popen[bytes] = field(init=False)

    def start(self) -> None:
        with self.log.open("ab") as log:
            self.child = subprocess.Popen(
                self.command, env=self.environment, cwd="/", stdout=log, stderr=log, user=self.user
            )

    def await_ready(self) -> None:
        wait_until(f"{self.name} getting ready", lambda: self.ensure_alive() and self.is_ready())

    def ensure_alive(self) -> bool:
        if self.child.poll() is not None:
            raise ChildProcessError(f"{self.name} ended by itself, with status {self.child.returncode}")
        return True

    def stop(self, how: signal.Signals = signal.SIGKILL) -> int:
        self.ensure_alive()
        self.child.send_signal(how)
        return self.child.wait(60)


def answers_ready(port: int) -> Callable[[], bool]:
    def ask() -> bool:
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=10)) as connection:
            try:
                connection.request("GET", "/readyz")
                return connection.getresponse().status == 200
            except (OSError, http.client.HTTPException):
                return False

    return ask


class Topology:
    """Web and worker processes on SQLite and a folder, until it is given PostgreSQL or an S3 store."""

    postgres: Process
    store: Process

    def __init__(self, binary: Path, folder: Path, stack: contextlib.ExitStack) -> None:
        self.binary, self.folder, self.stack = binary, folder, stack
        self.password = secrets.token_hex(12)
        # Nothing else is inherited, so no real database, store or proxy can be reached by mistake.
        self.environment = {
            "PATH": os.environ["PATH"],
            "TALLYARD_DATA": str(folder / "data"),
            "TALLYARD_LOG_FORMAT": "json",
        }
        self.web: dict[int, Process] = {}
        self.workers: list[Process] = []

    @property
    def processes(self) -> list[Process]:
        return [*self.web.values(), *self.workers]

    def reserve(self, port: int = 0) -> int:
        """Keeps a port ours while its process is down."""
        holder = self.stack.enter_context(socket.socket())
        holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        holder.bind(("127.0.0.1", port))
        return int(holder.getsockname()[1])

    def launch(self, process: Process, ending: signal.Signals = signal.SIGKILL) -> Process:
        def end() -> None:
            process.child.send_signal(ending)
            process.child.wait()

        process.start()
        self.stack.callback(end)
        process.await_ready()
        return process

    def add_postgres(self) -> None:
        found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        initdb, data, port = Path(found).resolve(), self.folder / "postgres", self.reserve()
        # PostgreSQL refuses to run as root.
        user = "postgres" if os.geteuid() == 0 else None
        data.mkdir()
        if user:
            self.folder.chmod(0o711)
            shutil.chown(data, user)
        create = [
            str(initdb),
            "--auth=trust",
            "--username=tallyard",
            "--encoding=UTF8",
            "--no-sync",
            str(data),
        ]
        subprocess.run(create, cwd="/", user=user, check=True, capture_output=True)
        url = f"postgres://tallyard:{self.password}@127.0.0.1:{port}/postgres"
        self.environment["TALLYARD_DATABASE_URL"] = url
        command = [
            str(initdb.with_name("postgres")),
            "-D",
            str(data),
            "-h",
            "127.0.0.1",
            f"-p{port}",
            "-k",
            "",
        ]
        ask = [str(initdb.with_name("pg_isready")), "--quiet", "--dbname", url]
        log = self.folder / "postgres.log"
        process = Process("PostgreSQL", command, {}, log, lambda: subprocess.call(ask) == 0, user)
        self.postgres = self.launch(process, signal.SIGQUIT)

    def add_store(self, port: int) -> None:
        for offset in range(4):
            self.reserve(port + offset)
            self.reserve(port + offset + 10_000)
        self.environment |= {
            "TALLYARD_STORAGE_URL": "s3://tallyard/faults",
            "AWS_ENDPOINT": f"http://127.0.0.1:{port}",
            "AWS_ALLOW_HTTP": "true",
            "AWS_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": "tallyard",
            "AWS_SECRET_ACCESS_KEY": self.password,
        }
        log = self.folder / "store.log"
        command = [str(S3_SERVER), str(self.folder / "store"), str(port)]
        self.store = self.launch(
            Process("the store", command, self.environment, log, lambda: "ready" in log.read_text())
        )

    def add_web(self, *options: str) -> None:
        port = self.reserve()
        self.web[port] = self.add(port, "serve", "--listen", f"127.0.0.1:{port}", *options)

    def add_worker(self) -> None:
        port = self.reserve()
        self.workers.append(self.add(port, "worker", "--metrics-listen", f"127.0.0.1:{port}"))

    def add(self, port: int, *arguments: str) -> Process:
        name = f"{arguments[0]}-{port}"
        log = self.folder / f"{name}.log"
        return self.launch(
            Process(name, [self.binary, *arguments], self.environment, log, answers_ready(port))
        )

    def add_user(self, name: str, role: str = "participant") -> str:
        command = [str(self.binary), "admin", "add-user", name, "--role", role]
        return subprocess.check_output(command, env=self.environment, text=True).strip()

    def sql(self, statement: str) -> int:
        """Runs a statement, and returns its first value, or 0."""
        if url := self.environment.get("TALLYARD_DATABASE_URL"):
            command = ["psql", "--no-psqlrc", "--quiet", "--tuples-only", url, "--command", statement]
            return int(subprocess.check_output(command, text=True, timeout=30).strip() or 0)
        connection = sqlite3.connect(self.folder / "data/tallyard.db", timeout=30, isolation_level=None)
        with contextlib.closing(connection) as database:
            return int((database.execute(statement).fetchone() or [0])[0])
