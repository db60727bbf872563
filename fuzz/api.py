"""Runs Schemathesis against a server that it starts on loopback, as an administrator and as a team."""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

import seeds

sys.path.append(str(seeds.ROOT / "bench/server"))
from harness import Client, Server, fresh_server, zipped

API = "/api/v1/competitions/fuzz"
WORK = seeds.ROOT / "fuzz/target/runs/api"

DEFINITION = """slug = "fuzz"
title = "Fuzz"
timezone = "UTC"
registration = "open"
public = "public"

[[subtasks]]
id = "labels"
scorer = { preset = "classification", files = "labels.csv" }

[[subtasks]]
id = "mining"
scorer = { preset = "candidates", files = "sentences.csv" }

[[subtasks]]
id = "active"
scorer = { preset = "brat", sizes = [1, 2] }

[[phases]]
id = "open"
opens = 2020-01-01
closes = 2999-01-01
gold = "gold"
feedback = "full"
counts = "chosen"
overall = "mean_rank"

[phases.overrides.active]
active = { pool = "pool/labelled", texts = "pool/texts" }
"""

# The other checks hold a server to accepting whatever fits the schema, or to refusing whatever does
# not, though a name can be taken and a quota spent.
CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
    "missing_required_header",
    "use_after_free",
]

# For bodies and queries, where random values seldom get past the first check.
WORDS = ["Red", "Green", "a@example.org", "a long password", "a\0b", "2030-01-01", "9999-12-30T00:00:00Z"]
NUMBERS = [-(2**63), -1, 0, 1, 2, 3, 2**31 - 1, 2**32 - 1, 2**63 - 1]

# These take the caller's token, role or team away, so they come last.
SELF_DESTRUCTIVE = r"^(DELETE .*/(team|credentials/.*|organizers/.*)|.*/(delete|role|password|merge))$"


def competition(starters: dict[str, seeds.Folder]) -> seeds.Folder:
    files = {"competition.toml": DEFINITION.encode(), "public/notes.txt": b"Notes"}
    for preset in ("classification", "candidates", "brat"):
        files |= seeds.moved(starters[preset], "gold/test/", "gold/")
    files |= seeds.moved(starters["brat"], "gold/practice/", "pool/labelled/")
    return files | seeds.moved(starters["brat"], "inputs/practice/", "pool/texts/")


def fill(server: Server, starters: dict[str, seeds.Folder]) -> tuple[dict[str, Client], dict[str, list[str]]]:
    """Returns a client for each role, and the values of each path parameter that name something."""
    organizer = server.host("fuzz", competition(starters))
    teams = [server.team("fuzz", name) for name in ("Red", "Green", "Blue")]
    predictions = seeds.moved(starters["classification"], "gold/test/", "")
    predictions |= seeds.moved(starters["candidates"], "inputs/practice/", "")
    uploads = [team.upload(f"{API}/phases/open/submissions?wait=true", zipped(predictions)) for team in teams]
    news = organizer.post(f"{API}/manage/announcements", {"title": "Open", "markdown": "Welcome"})
    organizer.post(f"{API}/manage/judges", {"name": "fuzz organizer"})
    accounts = [client.get("/api/v1/me")["id"] for client in (organizer, *teams)]
    values = {
        "slug": ["fuzz"],
        "phase": ["open"],
        "subtask": ["labels", "mining", "active"],
        "submission": [upload["id"] for upload in uploads],
        "entry": [entry["id"] for upload in uploads for entry in upload["entries"]],
        "team": [team.get(f"{API}/team")["id"] for team in teams],
        "account": accounts,
        "organizer": accounts,
        "announcement": [news["id"]],
        "candidate": [organizer.get(f"{API}/judging/open/mining")["item"]["code"]],
        "revision": [1, 2],
        "size": [1, 2],
        "notation": ["csv", "latex", "markdown"],
        "data": ["inputs", "sample", "gold"],
        "figure": ["distribution", "progress", "labels", "confusion", "files"],
    }
    clients = {"administrator": organizer, "team": teams[0]}
    return clients, {name: [str(value) for value in known] for name, known in values.items()}


def settings(values: dict[str, list[str]]) -> str:
    lines = [f"dictionaries.{name}.values = {json.dumps(known)}" for name, known in values.items()]
    lines += [f'parameters."path.{name}" = {{ dictionary = "{name}", probability = 0.9 }}' for name in values]
    words = [*values["phase"], *values["subtask"], *WORDS]
    for kind, known in (("string", words), ("integer", NUMBERS)):
        lines.append(f"dictionaries.{kind}.values = {json.dumps(known)}")
        lines.append(f'generation.dictionaries.{kind} = {{ dictionary = "{kind}", probability = 0.5 }}')
    return "\n".join([f"hooks = {json.dumps(str(seeds.ROOT / 'fuzz/hooks.py'))}", *lines])


def probe(server: Server, client: Client, selection: str, seconds: int, seed: int | None) -> bool:
    command = [sys.executable, "-m", "schemathesis.cli", "--config-file", "settings.toml", "run"]
    command += [f"{server.address}/api/v1/openapi.json", selection, SELF_DESTRUCTIVE]
    command += ["--header", f"Authorization: {client.headers['Authorization']}"]
    command += ["--checks", ",".join(CHECKS), "--phases", "fuzzing", "--max-time", str(seconds)]
    command += ["--max-redirects", "0", "--suppress-health-check", "all", "--continue-on-failure"]
    command += [] if seed is None else ["--seed", str(seed)]
    return subprocess.run(command, cwd=WORK, timeout=2 * seconds + 300).returncode == 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--seconds", type=int, default=120, help="for each role")
    parser.add_argument("--postgres", metavar="URL", help="by default, SQLite")
    parser.add_argument("--seed", type=int, help="by default, a new one")
    options = parser.parse_args()
    # Random requests must reach no real database, mail server or proxy.
    for name in list(os.environ):
        if name.startswith("TALLYARD_") or name.lower().endswith("_proxy"):
            del os.environ[name]

    starters = seeds.starters(options.binary.resolve())
    WORK.mkdir(parents=True, exist_ok=True)
    clean = []
    for role in ("administrator", "team"):
        with fresh_server(options.binary, options.postgres) as server:
            clients, values = fill(server, starters)
            (WORK / "settings.toml").write_text(settings(values))
            last = options.seconds // 10 + 1
            for selection, seconds in (
                ("--exclude-name-regex", options.seconds - last),
                ("--include-name-regex", last),
            ):
                clean.append(probe(server, clients[role], selection, seconds, options.seed))
    sys.exit(not all(clean))


if __name__ == "__main__":
    main()
