"""What the benchmarks share: a scratch folder, isolated homes, timing, and tables."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]
SCRATCH = REPOSITORY / "target/bench"
PROGRAM = REPOSITORY / "target/release/cch-top"

Command = list[str | Path]


@dataclass
class Run:
    seconds: float
    stdout: bytes


def build(*arguments: str) -> None:
    subprocess.run(["cargo", "build", "--quiet", "--release", *arguments], cwd=REPOSITORY, check=True)


def new_home() -> tempfile.TemporaryDirectory:
    SCRATCH.mkdir(parents=True, exist_ok=True)
    return tempfile.TemporaryDirectory(dir=SCRATCH)


def environment(home: str | Path, **variables: str | Path) -> dict[str, str]:
    return {"HOME": str(home), "PATH": "/usr/bin:/bin", "TZ": "UTC", "LANG": "C.UTF-8"} | {k: str(v) for k, v in variables.items()}


def ours(home: str | Path, *arguments: str | Path) -> Command:
    return [PROGRAM, "--managed-dir", Path(home) / "etc", *arguments]


def run(command: Command, env: dict[str, str], stdin: bytes = b"", statuses: tuple[int, ...] = (0,)) -> Run:
    started = time.perf_counter()
    done = subprocess.run(command, env=env, cwd=env["HOME"], input=stdin, capture_output=True, check=False)
    seconds = time.perf_counter() - started
    if done.returncode not in statuses:
        sys.exit(f"{command[0]} exited {done.returncode}: {done.stderr.decode()}")
    return Run(seconds, done.stdout)


def peak_megabytes(command: Command, env: dict[str, str]) -> float:
    """By GNU time, since a child of this process would start with this process's peak."""
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], env=env, cwd=env["HOME"], capture_output=True, check=True)
    return int(done.stderr.split()[-1]) * 1024 / 1e6


def race(entrants: dict[str, Callable[[], Run]], rounds: int) -> dict[str, float]:
    """Median seconds. The entrants take turns, so that a slow spell of the machine falls on all of them."""
    times = [{name: entrant().seconds for name, entrant in entrants.items()} for _ in range(rounds + 1)]
    return {name: statistics.median(turn[name] for turn in times[1:]) for name in entrants}


def corpus(megabytes: int) -> tuple[Path, dict]:
    """A config folder, and its true totals. It is written once, and kept."""
    folder, totals = SCRATCH / f"corpus-{megabytes}", SCRATCH / f"corpus-{megabytes}.json"
    if not totals.exists():
        written = subprocess.run([REPOSITORY / "tests/bench/corpus", folder, str(megabytes)], capture_output=True, check=True)
        totals.write_bytes(written.stdout)
        os.sync()
    return folder, json.loads(totals.read_text())


def print_table(titles: list[str], rows: list[list[str]]) -> None:
    for row in [titles, ["---"] + ["--:"] * (len(titles) - 1), *rows]:
        print("| " + " | ".join(row) + " |")
    print()
