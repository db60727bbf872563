"""Fuzzes each target for a fixed time, and fails if an input made it panic, hang or grow too large."""

import argparse
import hashlib
import re
import subprocess
import sys
from pathlib import Path

import seeds

HERE = Path(__file__).resolve().parent
# Each target's fuzzer, its seeds, and the crate whose words make its dictionary.
TARGETS = {
    "readers": ("readers", seeds.readers, "scorer"),
    "archive": ("archive", seeds.archive, "competition"),
    # Apart, because loading whole competitions would take nearly all the time.
    "zips": ("archive", seeds.zips, "competition"),
    "importer": ("importer", seeds.importer, "import"),
}
# A finding does not end the run, so that one run finds them all.
OPTIONS = [
    "-fork=1",
    "-ignore_crashes=1",
    "-ignore_timeouts=1",
    "-ignore_ooms=1",
    "-timeout=10",
    "-rss_limit_mb=2048",
]
LONGEST_INPUT = 16_384


def build() -> Path:
    """Returns the folder of the fuzzers. Sanitizers need nightly Rust, and our code has no `unsafe`."""
    subprocess.run(["cargo", "fuzz", "build", "--dev", "--sanitizer", "none"], cwd=HERE.parent, check=True)
    host = subprocess.check_output(["rustc", "--print", "host-tuple"], text=True).strip()
    return HERE / "target" / host / "debug"


def fuzz(target: str, fuzzers: Path, starters: dict[str, seeds.Folder], seconds: int) -> bool:
    name, make_seeds, crate = TARGETS[target]
    fuzzer = fuzzers / name
    work = HERE / "target" / "runs" / target
    corpus, findings, log = work / "corpus", work / "findings", work / "log"
    for folder in (corpus, findings):
        folder.mkdir(parents=True, exist_ok=True)
    for seed in make_seeds(starters):
        (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    (work / "dictionary").write_text(seeds.dictionary(crate))

    command = [str(fuzzer), *OPTIONS, f"-max_total_time={seconds}", f"-max_len={LONGEST_INPUT}"]
    command += [f"-dict={work}/dictionary", f"-artifact_prefix={findings}/", str(corpus)]
    with log.open("wb") as output:
        subprocess.run(command, stdout=output, stderr=output, timeout=2 * seconds + 300)
    progress = re.findall(r"#(\d+): cov: (\d+)", log.read_text(errors="replace"))
    if not progress:
        sys.exit(f"{target} did not run: see {log}")

    # Replaying drops what has been mended since an earlier run, and groups the rest by cause.
    causes: dict[str, Path] = {}
    for finding in sorted(findings.iterdir(), key=lambda path: path.stat().st_size):
        replay = subprocess.run([fuzzer, "-timeout=10", finding], capture_output=True)
        if replay.returncode == 0:
            finding.unlink()
            continue
        cause = re.search(r"panicked at (\S+):|libFuzzer: (.+)", replay.stderr.decode(errors="replace"))
        causes.setdefault(cause[1] or cause[2] if cause else f"status {replay.returncode}", finding)

    executions, edges = map(int, progress[-1])
    print(f"{target}: {executions:,} executions, {edges:,} edges, {len(causes)} findings")
    for place, finding in causes.items():
        print(f"  {place}: {fuzzer} {finding}")
    return not causes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=Path, help="a tallyard binary, which writes the starters")
    parser.add_argument("--target", action="append", choices=TARGETS, help="by default, all")
    parser.add_argument("--seconds", type=int, default=600, help="for each target")
    parser.add_argument("--fuzzers", type=Path, help="a folder with the fuzzers, already built")
    options = parser.parse_args()
    fuzzers = options.fuzzers or build()
    starters = seeds.starters(options.binary.resolve())
    clean = [fuzz(target, fuzzers, starters, options.seconds) for target in options.target or TARGETS]
    sys.exit(not all(clean))


if __name__ == "__main__":
    main()
