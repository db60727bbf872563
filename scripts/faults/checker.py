"""Compares what the teams were told with what the server has. Each complaint starts with its kind."""

import math
from collections.abc import Iterator
from typing import Any

from harness import Client
from history import PHASE, SLUG
from topology import Topology
from traffic import DENIALS, OUTAGES, Team, Traffic, Upload

EXPECTED_ANSWERS = {"acknowledged", "no_connection", "no_answer", *OUTAGES}


def submissions_of(client: Client) -> dict[str, Any]:
    """By the mark of the attempt that made each."""
    found: dict[str, Any] = {}
    before = ""
    while True:
        page = client.get(f"/api/v1/competitions/{SLUG}/team/submissions?limit=200{before}")
        found |= {submission["description"]: submission for submission in page["submissions"]}
        if page["next"] is None:
            return found
        before = f"&before={page['next']}"


def file_of(client: Client, submission: Any) -> bytes | None:
    try:
        return client.send("GET", f"/api/v1/submissions/{submission['id']}/file")
    except RuntimeError:
        return None


def check_upload(client: Client, team: Team, upload: Upload, stored: dict[str, Any]) -> Iterator[str]:
    made = [stored[attempt.mark] for attempt in upload.attempts if attempt.mark in stored]
    for attempt in upload.attempts:
        if attempt.answer not in EXPECTED_ANSWERS:
            yield f"unclear: {attempt.mark} got {attempt.answer}"
        if attempt.answer in (*DENIALS, "no_connection") and attempt.mark in stored:
            yield f"untrue: {attempt.mark} got {attempt.answer}, and was stored"
    mark, acknowledged = upload.attempts[-1].mark, upload.attempts[-1].submission
    if acknowledged not in [submission["id"] for submission in made]:
        yield f"lost: {mark} was acknowledged as {acknowledged}, which is gone"
        return
    if any(file_of(client, submission) != upload.content for submission in made):
        yield f"lost: the file of {mark}"
    if team.sends_keys and len(made) > 1:
        yield f"twice: one idempotency key made {len(made)} submissions of {mark}"
    # A retry without a key is a submission of its own, whose entries are those of the first.
    for entries in zip(*(submission["entries"] for submission in made), strict=True):
        statuses, charges = {entry["status"] for entry in entries}, sum(entry["charged"] for entry in entries)
        if "queued" in statuses:
            yield f"stuck: {mark}"
        elif statuses != {"failed" if upload.f1 is None else "scored"}:
            yield f"wrong: {mark} is {statuses}: {entries[0]['note']}"
        elif charges != (upload.f1 is not None) or len({entry["id"] for entry in entries}) > 1:
            yield f"charged: {mark} has {charges} charges for {entries[0]['subtask']}"
    scores = made[0]["entries"][0]["scores"]
    if scores and not math.isclose(scores["f1"], upload.f1 or 0):
        yield f"wrong: {mark} scored {scores['f1']}, not {upload.f1}"


def check_team(team: Team, ports: list[int]) -> Iterator[str]:
    clients = [team.client(port) for port in ports]
    stored = submissions_of(clients[0])
    for upload in team.uploads:
        yield from check_upload(clients[0], team, upload, stored)
    scores = [upload.f1 for upload in team.uploads if upload.f1 is not None]
    for client in clients:
        quotas = client.get(f"{PHASE}/quota")["subtasks"]
        if any(quota["used"] != len(scores) for quota in quotas):
            yield f"charged: {team.name} had {len(scores)} uploads scored, and its quota is {quotas}"
        rows = client.get(f"{PHASE}/leaderboards/{quotas[0]['subtask']}")["rows"]
        shown = [(row["entries"], round(row["scores"]["f1"], 9)) for row in rows if row["team"] == team.name]
        expected = [(len(scores), round(max(scores), 9))] if scores else []
        if shown != expected:
            yield f"board: {team.name}'s entries and best score are {shown}, not {expected}"


def scorings(topology: Topology) -> int:
    """Storing an entry's result raises its round's version by one."""
    return topology.sql("SELECT sum(version) FROM rounds")


def complaints(topology: Topology, traffic: Traffic, scorings_before: int) -> Iterator[str]:
    for team in traffic.teams:
        yield from check_team(team, traffic.ports)
    scored, entries = scorings(topology) - scorings_before, topology.sql("SELECT count(*) FROM entries")
    if scored != entries:
        yield f"twice: {entries} entries were scored {scored} times"
    for process in topology.processes:
        log = process.log.read_text()
        if any(secret in log for secret in [topology.password, *(team.token for team in traffic.teams)]):
            yield f"secret: in the log of {process.name}"
        if "panicked" in log:
            yield f"panic: in the log of {process.name}"
