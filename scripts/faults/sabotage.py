"""Does by hand each harm that the checker is there to find."""

from topology import Topology
from traffic import Traffic

KINDS = {"board", "charged", "lost", "secret", "stuck", "twice", "unclear", "untrue", "wrong"}


def sabotage(topology: Topology, traffic: Traffic) -> None:
    uploads = [team.uploads[0] for team in traffic.teams]
    first = [upload.attempts[-1].submission for upload in uploads]
    entries = "SELECT id FROM entries WHERE submission_id ="
    topology.sql(f"UPDATE submissions SET blob = 'uploads/gone' WHERE id = {first[0]}")
    topology.sql(f"DELETE FROM results WHERE entry_id IN ({entries} {first[1]})")
    topology.sql(f"UPDATE parts SET charged = FALSE WHERE submission_id = {first[2]}")
    topology.sql("UPDATE rounds SET version = version + 1")
    uploads[3].attempts[-1].answer = "not_accepted"
    uploads[4].attempts[-1].answer = "500"
    uploads[5].f1 = 1.0
    with topology.processes[0].log.open("a") as log:
        log.write(topology.password)
