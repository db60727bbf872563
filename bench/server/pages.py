"""Times every page and list of a competition with many teams and uploads.

Pages are found by following links, as an organizer and as a participant, and API calls in the OpenAPI
document. Each is asked once and then timed, so the first request, which fills caches, is shown apart.
"""

import html
import re
import statistics
from collections import deque
from collections.abc import Iterator
from functools import partial

from harness import Client, seconds, unhurried
from history import ORGANIZER, PARTICIPANT, PHASE, SLUG, parser, restored

REPEATS = 5
TARGET_MS = 50
PARAMETERS = {"slug": SLUG, "phase": "open", "subtask": "tags", "data": "sample"}
# These stream every upload, so they are downloads rather than pages.
EXPORTS = re.compile(r"/exports?/")


def api_calls(client: Client) -> Iterator[str]:
    for path, operations in client.get("/api/v1/openapi.json")["paths"].items():
        if "get" in operations:
            yield re.sub(r"\{(\w+)\}", lambda name: PARAMETERS.get(name[1], "1"), path)


def time_everything(client: Client, start: list[str]) -> Iterator[tuple[float, float, str]]:
    """For each kind of address that the client may ask: the median and first time in ms, and itself."""
    waiting, seen = deque(start), set()
    while waiting:
        address = waiting.popleft()
        kind = re.sub(r"=[^&]*|\d+", "", address)
        if kind in seen or EXPORTS.search(address):
            continue
        seen.add(kind)
        bodies: list[bytes] = []
        try:
            first = seconds(partial(read_into, bodies, client, address))
        except PermissionError:
            continue
        links = re.findall(r'<a [^>]*href="(/[^"#]*)', bodies[0].decode(errors="replace"))
        waiting.extend(html.unescape(link) for link in links)
        times = [unhurried(client, address) for _ in range(REPEATS)]
        yield statistics.median(times) * 1000, first * 1000, address


def read_into(bodies: list[bytes], client: Client, address: str) -> None:
    bodies.append(client.send("GET", address))


def main() -> None:
    with restored(parser(__doc__).parse_args()) as installation, installation.serving() as server:
        clients = server.client(ORGANIZER), server.client(PARTICIPANT)
        board = partial(clients[0].send, "GET", f"{PHASE}/leaderboards/sentences?wait=true")
        print(f"intervals and groups of a whole board: {seconds(board):.1f} s")
        whole_board = f"/c/{SLUG}/leaderboards/open/tags?limit=1000"
        start = ["/", whole_board, *api_calls(clients[0])]
        timed = [
            (*timing, role)
            for role, client in zip(("organizer", "participant"), clients, strict=True)
            for timing in time_everything(client, start)
        ]
    print("median ms  first ms")
    for median, first, address, role in sorted(timed, reverse=True):
        print(f"{median:9.1f} {first:9.1f}  {address} ({role})")
    medians, firsts = [timing[0] for timing in timed], [timing[1] for timing in timed]
    print(
        f"{len(timed)} addresses; over {TARGET_MS} ms: "
        f"{sum(time > TARGET_MS for time in medians)} by median, "
        f"{sum(time > TARGET_MS for time in firsts)} on the first request"
    )


if __name__ == "__main__":
    main()
