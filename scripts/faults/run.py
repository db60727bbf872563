"""Breaks a running installation under steady uploads, and checks that no team is the worse for it."""

import argparse
import contextlib
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "bench/server"))

from checker import complaints, scorings, submissions_of
from sabotage import KINDS, sabotage
from scenarios import SCENARIOS, Scenario, Scene
from topology import Topology, wait_until
from traffic import Traffic


def build(topology: Topology, scenario: Scenario, s3_port: int) -> None:
    if scenario.on in ("sqlite", "tmpfs"):
        topology.add_web()
        topology.add_worker()
        return
    topology.add_postgres()
    if scenario.on == "s3":
        topology.add_store(s3_port)
    for _ in range(2):
        topology.add_web("--no-worker")
        topology.add_worker()


def summary(topology: Topology, traffic: Traffic) -> str:
    """How hard the fault hit."""
    uploads = [upload for team in traffic.teams for upload in team.uploads]
    answers = ", ".join(
        f"{count} {answer[:60]}" for answer, count in Counter(traffic.answers()).most_common()
    )
    stored = {mark for team in traffic.teams for mark in submissions_of(team.client(traffic.ports[0]))}
    unannounced = sum(one.mark in stored for upload in uploads for one in upload.attempts[:-1])
    results = "FROM results JOIN entries ON entries.id = entry_id"
    late = topology.sql(f"SELECT count(DISTINCT submission_id) {results} WHERE scored_at - received_at > 5e6")
    failed = topology.sql(f"SELECT count(DISTINCT submission_id) {results} WHERE failure IS NOT NULL")
    return (
        f"{len(uploads)} uploads; {unannounced} stored without an acknowledgement, "
        f"{late} scored over 5 s late, {failed} failed; answers: {answers}"
    )


def play(name: str, topology: Topology, arguments: argparse.Namespace) -> list[str]:
    scenario, start = SCENARIOS[name], time.monotonic()
    build(topology, scenario, arguments.s3_port)
    traffic = Traffic(topology, scenario.task)
    scene, before = Scene(topology, traffic, arguments.kills), scorings(topology)
    with traffic.flowing():
        scene.await_recovery()
        scenario.fault(scene)
        scene.await_recovery()
    wait_until("the end of the queue", lambda: topology.sql("SELECT count(*) FROM jobs") == 0)
    found = list(complaints(topology, traffic, before))
    print(f"{name}, {time.monotonic() - start:.0f} s: {summary(topology, traffic)}", flush=True)
    if name == "checker":
        sabotage(topology, traffic)
        noticed = {complaint.split(":")[0] for complaint in complaints(topology, traffic, before)}
        found += [f"the checker overlooks what is {kind}" for kind in KINDS - noticed]
        print(f"after sabotage, the checker complains of: {', '.join(sorted(noticed))}")
    return found


def passes(name: str, arguments: argparse.Namespace) -> bool:
    needs_mount = SCENARIOS[name].on == "tmpfs"
    if needs_mount and not arguments.in_namespace:
        again = [sys.executable, __file__, arguments.binary, name, "--in-namespace"]
        return subprocess.call(["unshare", "--map-root-user", "--mount", *again]) == 0
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tallyard-faults-")))
        if needs_mount:
            subprocess.run(["mount", "-t", "tmpfs", "-o", "size=128m", "tmpfs", folder], check=True)
            stack.callback(lambda: subprocess.check_call(["umount", "--lazy", folder]))
        topology = Topology(arguments.binary.resolve(), folder, stack)
        try:
            found = play(name, topology, arguments)
        except (AssertionError, OSError, RuntimeError) as error:
            found = [repr(error)]
        for complaint in found[:20]:
            print(f"{name} FAILED: {complaint}")
        for log in sorted(folder.glob("*.log")) if found else []:
            print(f"--- {log.name}", *log.read_text().splitlines()[-8:], sep="\n")
        return not found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("scenarios", nargs="*", help=f"all by default: {', '.join(SCENARIOS)}")
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--s3-port", type=int, default=18500, help="see scripts/s3-server.sh")
    parser.add_argument("--in-namespace", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if unknown := set(arguments.scenarios) - set(SCENARIOS):
        parser.error(f"there is no scenario {', '.join(sorted(unknown))}")
    outcomes = [passes(name, arguments) for name in arguments.scenarios or SCENARIOS]
    sys.exit(0 if all(outcomes) else 1)


if __name__ == "__main__":
    main()
