"""A 1,000-row leaderboard beside nginx, which serves the same bytes as a file; then a restart, and rest.

It needs wrk and nginx on the PATH.
"""

import contextlib
import itertools
import re
import socket
import statistics
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from harness import Client, Installation, Server, seconds, unhurried, zipped
from history import PHASE, SLUG, labelled, parser, restored

BOARDS = {
    "json": f"{PHASE}/leaderboards/sentences?limit=1000",
    "page": f"/c/{SLUG}/leaderboards/open/sentences?limit=1000",
}
CONNECTIONS = 16
SECONDS = 3
UPLOADS_A_SECOND = 40
NGINX = """daemon off; worker_processes auto; pid {folder}/nginx.pid; events {{}}
http {{ access_log off; sendfile on; tcp_nopush on; keepalive_requests 1000000;
  client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
  uwsgi_temp_path {folder}; scgi_temp_path {folder};
  server {{ listen 127.0.0.1:{port}; root {folder}; }} }}
"""


@dataclass
class Load:
    rate: float
    p99_ms: float


def wrk(address: str, *options: str) -> Load:
    command = ["wrk", "-t1", f"-c{CONNECTIONS}", f"-d{SECONDS}s", "--latency", *options, address]
    output = subprocess.check_output(command, text=True)
    rate, p99 = re.search(r"Requests/sec: +([\d.]+)", output), re.search(r"99% +([\d.]+)(\w+)", output)
    assert rate and p99 and "Non-2xx" not in output and "Socket errors" not in output, output
    return Load(float(rate[1]), float(p99[1]) * {"us": 0.001, "ms": 1, "s": 1000}[p99[2]])


@contextlib.contextmanager
def nginx(files: dict[str, bytes]) -> Iterator[str]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        for file, content in {**files, "nginx.conf": NGINX.format(folder=folder, port=port).encode()}.items():
            (folder / file).write_bytes(content)
        with subprocess.Popen(["nginx", "-e", "stderr", "-c", folder / "nginx.conf"]) as process:
            try:
                time.sleep(0.3)
                yield f"http://127.0.0.1:{port}"
            finally:
                process.terminate()


@contextlib.contextmanager
def uploading(server: Server, name: str, seed: int) -> Iterator[list[float]]:
    """Steady uploads, each of which changes the board. Yields how long some took to show once scored."""
    teams = [server.team(SLUG, f"{name} {number}") for number in range(4)]
    zips = [zipped(labelled(seed + turn)) for turn in range(UPLOADS_A_SECOND * (SECONDS + 1))]
    stop, reader = threading.Event(), Client(server.address)
    delays: list[float] = []

    def send(team: Client, contents: list[bytes]) -> None:
        start = time.perf_counter()
        for turn, content in enumerate(contents):
            if stop.wait(start + turn * len(teams) / UPLOADS_A_SECOND - time.perf_counter()):
                return
            team.upload(f"{PHASE}/submissions?wait=true", content)

    def watch(newcomers: list[Client]) -> None:
        for number, team in enumerate(newcomers):
            if stop.wait(SECONDS / 8):
                return
            team.upload(f"{PHASE}/submissions?wait=true", perfect)
            scored, row = time.perf_counter(), f"{name} newcomer {number}".encode()
            while row not in reader.send("GET", BOARDS[name]):
                time.sleep(0.003)
            delays.append(time.perf_counter() - scored)

    perfect = zipped(labelled(0))
    newcomers = [server.team(SLUG, f"{name} newcomer {number}") for number in range(6)]
    work = [partial(send, team, zips[number :: len(teams)]) for number, team in enumerate(teams)]
    threads = [threading.Thread(target=job) for job in [*work, partial(watch, newcomers)]]
    for thread in threads:
        thread.start()
    try:
        yield delays
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def beside_nginx(server: Server) -> None:
    visitor = Client(server.address)
    print(f"intervals and groups: {seconds(partial(visitor.get, BOARDS['json'] + '&wait=true')):.1f} s")
    files = {name: visitor.send("GET", path) for name, path in BOARDS.items()}
    with nginx(files) as peer:
        for name, path in BOARDS.items():
            rates = [(wrk(server.address + path).rate, wrk(f"{peer}/{name}").rate) for _ in range(2)]
            ours, theirs = (max(side) for side in zip(*rates, strict=True))
            alone = statistics.median(unhurried(visitor, path) for _ in range(21))
            print(
                f"{name}, {len(files[name]) // 1000} KB: {ours:.0f}/s, nginx {theirs:.0f}/s, "
                f"ratio {ours / theirs:.2f}; a lone reader waits {alone * 1000:.1f} ms"
            )
    for (name, path), seed in zip(BOARDS.items(), itertools.count(10**7, 10**6), strict=False):
        with uploading(server, name, seed) as delays:
            load = wrk(server.address + path)
        print(
            f"{name} during uploads: {load.rate:.0f}/s, p99 {load.p99_ms:.1f} ms; "
            f"the slowest of {len(delays)} new scores showed after {max(delays) * 1000:.0f} ms"
        )


def restart(installation: Installation) -> None:
    start = time.perf_counter()
    with installation.serving() as server:
        visitor = Client(server.address)
        visitor.send("GET", "/readyz")
        ready = time.perf_counter() - start
        time.sleep(2)
        idle = server.mebibytes("VmRSS")
        first = seconds(partial(visitor.send, "GET", BOARDS["json"]))
        print(f"ready after {ready * 1000:.0f} ms; idle {idle:.1f} MiB; first board {first * 1000:.0f} ms")


def main() -> None:
    with restored(parser(__doc__).parse_args()) as installation:
        with installation.serving() as server:
            beside_nginx(server)
        restart(installation)


if __name__ == "__main__":
    main()
