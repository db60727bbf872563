"""Times `tallyard backup` and `tallyard restore`, and notes their peak memory."""

import subprocess
import tempfile
import time
from pathlib import Path

from harness import Installation
from history import parser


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
    arguments = parser(__doc__).parse_args()
    with tempfile.TemporaryDirectory() as name:
        installation = Installation(arguments.binary, Path(name), arguments.postgres)
        measure("restore", installation, "restore", arguments.history)
        measure("backup", installation, "backup", Path(name) / "backup.tar")
    print(f"The backup has {arguments.history.stat().st_size / 2**20:.0f} MiB.")


if __name__ == "__main__":
    main()
