"""Times `tallyard backup` and `tallyard restore`, and notes their peak memory."""

import argparse
import contextlib
import json
import secrets
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path

import history
from harness import Installation

TEAMS = 100
UPLOADS_EACH = 5
SENT = TEAMS * UPLOADS_EACH
ENTRIES = SENT * len(history.SUBTASKS)
# The columns that must differ in a copy of an upload, and by how much for each copy.
SHIFTS = {
    "submissions": {"id": SENT},
    "entries": {"id": ENTRIES, "submission_id": SENT},
    "parts": {"submission_id": SENT, "entry_id": ENTRIES},
    "charges": {"entry_id": ENTRIES},
    "results": {"entry_id": ENTRIES},
    "result_details": {"entry_id": ENTRIES},
}


def multiply(data: Path, uploads: int) -> None:
    """Copies the uploads that were sent, rows and files, until there are that many."""
    with contextlib.closing(sqlite3.connect(data / "tallyard.db")) as database, database:
        copies = f"SELECT value AS copy FROM json_each('{json.dumps(list(range(1, uploads // SENT)))}')"
        for table, shifts in SHIFTS.items():
            columns = [name for _, name, *_ in database.execute(f"PRAGMA table_info({table})")]
            values = [f"{name} + copy * {shifts[name]}" if name in shifts else name for name in columns]
            database.execute(
                f"INSERT INTO {table} SELECT {', '.join(values)} FROM ({copies}) CROSS JOIN {table}"
            )
        copied = database.execute("SELECT id, blob FROM submissions WHERE id > ?", [SENT]).fetchall()
        for submission, original in copied:
            key = f"uploads/{secrets.token_hex(16)}"
            (data / "files" / key).write_bytes((data / "files" / original).read_bytes())
            database.execute("UPDATE submissions SET blob = ? WHERE id = ?", [key, submission])


def measure(label: str, installation: Installation, *arguments: str | Path) -> None:
    start, peak = time.perf_counter(), 0
    command = [installation.binary, *arguments]
    with subprocess.Popen(
        command, env=installation.environment, stdout=subprocess.PIPE, text=True
    ) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text().splitlines()
            peak = max([peak, *(int(line.split()[1]) for line in status if line.startswith("VmHWM"))])
            time.sleep(0.02)
        elapsed, printed = time.perf_counter() - start, process.communicate()[0].strip()
    assert process.returncode == 0
    print(f"{label:24}{elapsed:6.1f} s {peak / 1024:4.0f} MiB   {printed}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path)
    parser.add_argument("--uploads", type=int, default=10_000)
    parser.add_argument("--postgres", metavar="URL")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source = Installation(options.binary, folder / "source", None)
        with source.serving() as server:
            history.fill(server, TEAMS, UPLOADS_EACH)
        multiply(source.folder / "data", options.uploads)
        backup = folder / "backup.tar"
        measure("backup of SQLite", source, "backup", backup)
        print(f"The backup has {backup.stat().st_size / 2**20:.0f} MiB.")
        measure("restore to SQLite", Installation(options.binary, folder / "sqlite", None), "restore", backup)
        if options.postgres:
            target = Installation(options.binary, folder / "postgres", options.postgres)
            measure("restore to PostgreSQL", target, "restore", backup)
            measure("backup of PostgreSQL", target, "backup", folder / "second.tar")


if __name__ == "__main__":
    main()
