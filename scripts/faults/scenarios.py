"""The faults. Each function brings one about while the teams upload, and takes its cause away again."""

import contextlib
import random
import signal
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Literal

from tasks import Crashing, Labelling, Task
from topology import Topology, wait_until
from traffic import Traffic

# Longer than a request waits for PostgreSQL or the store, and than a job's lease.
OUTAGE_SECONDS = 15


@dataclass
class Scene:
    topology: Topology
    traffic: Traffic
    kills: int

    def await_answer(self, *answers: str, count: int = 1) -> None:
        """Waits for more of these answers. A fault that nobody notices proves nothing."""
        start = sum(map(self.traffic.answers().count, answers))
        wait_until(
            f"an answer of {' or '.join(answers)}",
            lambda: sum(map(self.traffic.answers().count, answers)) >= start + count,
        )

    def await_recovery(self) -> None:
        for process in self.topology.processes:
            process.await_ready()
        self.await_answer("acknowledged", count=20)

    @contextlib.contextmanager
    def outage(self) -> Iterator[None]:
        """Lasts until every process has said that it is not ready."""
        start = time.monotonic()
        yield
        self.await_answer("unavailable", "not_accepted")
        for process in self.topology.processes:
            if process.is_ready():
                raise AssertionError(f"{process.name} claims to be ready")
        time.sleep(max(0, start + OUTAGE_SECONDS - time.monotonic()))


def kill_at_random(scene: Scene) -> None:
    chance = random.Random(0)
    for _ in range(scene.kills):
        victim = chance.choice(scene.topology.processes)
        victim.await_ready()
        time.sleep(chance.uniform(0.05, 0.4))
        victim.stop()
        victim.start()


def stop_each_in_turn(scene: Scene) -> None:
    for process in scene.topology.processes * 3:
        start = time.monotonic()
        status = process.stop(signal.SIGTERM)
        if status != 0 or time.monotonic() - start > 10:
            raise AssertionError(f"{process.name} ended with {status} after {time.monotonic() - start:.0f} s")
        process.start()
        scene.await_recovery()
    if unclean := set(scene.traffic.answers()) - {"acknowledged", "no_connection"}:
        raise AssertionError(f"a graceful stop gave {unclean}")


def restart_postgres(scene: Scene) -> None:
    postgres = scene.topology.postgres
    # An orderly restart, and then crashes.
    for how in [signal.SIGINT, signal.SIGQUIT, signal.SIGQUIT]:
        postgres.stop(how)
        postgres.start()
        scene.await_recovery()
    with scene.outage():
        postgres.stop(signal.SIGQUIT)
    postgres.start()


def lose_answers_to_commits(scene: Scene) -> None:
    """PostgreSQL commits, and then waits for a replica that does not exist. There it is cut off."""
    sql = scene.topology.sql
    waiting = "FROM pg_stat_activity WHERE wait_event = 'SyncRep'"
    sql("ALTER SYSTEM SET synchronous_standby_names = 'absent'")
    sql("SELECT count(pg_reload_conf())")

    def cut_off() -> bool:
        sql(f"SELECT count(pg_terminate_backend(pid)) {waiting}")
        return scene.traffic.answers().count("outcome_unknown") >= 8

    wait_until("eight unknown outcomes", cut_off)
    sql("ALTER SYSTEM RESET synchronous_standby_names")
    sql("SELECT count(pg_reload_conf())")


def take_store_away(scene: Scene) -> None:
    store = scene.topology.store
    with scene.outage():
        store.child.send_signal(signal.SIGSTOP)
    store.child.send_signal(signal.SIGCONT)
    scene.await_recovery()
    with scene.outage():
        store.stop()
    store.start()


def fill_disk(scene: Scene) -> None:
    """Each time a different amount is left, so that spool, file, database and log each meet the end."""
    ballast = scene.topology.folder / "ballast"
    for spare in [0, 8_000, 50_000, 150_000, 400_000]:
        with ballast.open("wb", buffering=0) as file:
            with contextlib.suppress(OSError):
                while True:
                    file.write(bytes(1 << 20))
            file.truncate(file.tell() - spare)
        scene.await_answer("not_accepted", "outcome_unknown", count=50)
        ballast.unlink()
        scene.await_recovery()


def do_nothing(_: Scene) -> None:
    pass


@dataclass
class Scenario:
    fault: Callable[[Scene], None]
    # With `s3`, PostgreSQL too: that is the topology of docker-compose.yml.
    on: Literal["sqlite", "tmpfs", "postgres", "s3"]
    task: Task = field(default_factory=Labelling)


SCENARIOS = {
    "checker": Scenario(do_nothing, "sqlite"),
    "kills-sqlite": Scenario(kill_at_random, "sqlite"),
    "kills": Scenario(kill_at_random, "s3"),
    "stops": Scenario(stop_each_in_turn, "s3"),
    "postgres": Scenario(restart_postgres, "s3"),
    "commits": Scenario(lose_answers_to_commits, "postgres"),
    "store": Scenario(take_store_away, "s3"),
    "scorer": Scenario(do_nothing, "postgres", Crashing()),
    "scorer-sqlite": Scenario(do_nothing, "sqlite", Crashing()),
    "disk": Scenario(fill_disk, "tmpfs"),
}
