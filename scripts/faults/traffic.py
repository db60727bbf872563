"""Teams that upload without pause, retry until they are acknowledged, and note all that they are told."""

import contextlib
import http.client
import itertools
import json
import random
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from harness import Client, form, zipped
from history import PHASE, SLUG
from tasks import Task
from topology import Topology

TEAMS = 8
# What a 503 may say. The first three promise that the request stored nothing.
DENIALS = ("not_accepted", "busy", "unavailable")
OUTAGES = (*DENIALS, "outcome_unknown", "accepted_not_shown")


@dataclass
class Attempt:
    # Sent as the description, which tells afterwards which attempt made a submission.
    mark: str
    # `acknowledged`, `no_connection`, `no_answer`, one of OUTAGES, or what came instead.
    answer: str
    submission: int | None = None


@dataclass
class Upload:
    content: bytes
    f1: float | None
    attempts: list[Attempt] = field(default_factory=list)


@dataclass
class Team:
    name: str
    token: str
    sends_keys: bool
    uploads: list[Upload] = field(default_factory=list)

    def client(self, port: int) -> Client:
        return Client(address(port), self.token)


def address(port: int) -> str:
    return f"http://127.0.0.1:{port}"


def attempt(port: int, team: Team, upload: Upload, wait: bool) -> Attempt:
    key = f"{team.name}.{len(team.uploads)}"
    mark = f"{key}.{len(upload.attempts)}"
    body, kind = form(upload.content, {"description": mark})
    headers = {"Authorization": f"Bearer {team.token}", "Content-Type": kind}
    headers |= {"Idempotency-Key": key} if team.sends_keys else {}
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=90)) as connection:
        try:
            connection.request("POST", f"{PHASE}/submissions?wait={str(wait).lower()}", body, headers)
            response = connection.getresponse()
            answer = json.loads(response.read())
        except ConnectionRefusedError:
            return Attempt(mark, "no_connection")
        except TimeoutError:
            return Attempt(mark, "silence for 90 s")
        except (OSError, http.client.HTTPException):
            return Attempt(mark, "no_answer")
    if response.status == 201:
        return Attempt(mark, "acknowledged", answer["id"])
    is_explained = response.headers["Retry-After"] and answer.get("request_id") and answer["detail"]
    if response.status != 503 or answer["code"] not in OUTAGES or not is_explained:
        return Attempt(mark, f"{response.status} {answer}")
    location = response.headers["Location"]
    return Attempt(mark, answer["code"], int(location.split("/")[-1]) if location else None)


class Traffic:
    def __init__(self, topology: Topology, task: Task) -> None:
        self.task, self.ports = task, list(topology.web)
        self.finishing, self.abandoned = threading.Event(), threading.Event()
        organizer = Client(address(self.ports[0]), topology.add_user("organizer", "admin"))
        organizer.send("PUT", f"/api/v1/competitions/{SLUG}", zipped(task.folder()), "application/zip")
        self.teams = [Team(f"t{n}", topology.add_user(f"t{n}"), n % 2 == 0) for n in range(TEAMS)]
        for team in self.teams:
            founder = team.client(self.ports[-1])
            founder.post(f"/api/v1/competitions/{SLUG}/teams", {"name": team.name, "accept_terms": True})

    def answers(self) -> list[str]:
        return [one.answer for team in self.teams for upload in team.uploads for one in upload.attempts]

    def play(self, number: int) -> None:
        team, chance = self.teams[number], random.Random(number)
        for seed in itertools.count(1 + number, TEAMS):
            if self.finishing.wait(chance.uniform(0, 0.1)):
                return
            files, f1 = self.task.upload(seed)
            upload = Upload(zipped(files), f1)
            team.uploads.append(upload)
            while not self.abandoned.is_set():
                upload.attempts.append(
                    attempt(chance.choice(self.ports), team, upload, chance.random() < 0.1)
                )
                if upload.attempts[-1].submission is not None:
                    break
                self.abandoned.wait(0.1)

    @contextlib.contextmanager
    def flowing(self) -> Iterator[None]:
        """At the end, each team has two minutes to get its last upload acknowledged."""
        with ThreadPoolExecutor(TEAMS) as pool:
            players = [pool.submit(self.play, number) for number in range(TEAMS)]
            try:
                yield
                self.finishing.set()
                for player in players:
                    player.result(120)
            finally:
                self.finishing.set()
                self.abandoned.set()
