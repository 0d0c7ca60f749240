#!/usr/bin/env python3
"""scan.py [MEGABYTES]...: times `cost --by month --json` beside ccusage and `wc -l`, and checks its total.

It also times `statusline` beside `--version`.
It needs Linux, GNU time and npm. The default size is 1000.
"""

import json
import os
import platform
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import SCRATCH, Run, build, corpus, environment, new_home, ours, peak_megabytes, print_table, race, run

CCUSAGE_VERSION = "20.0.24"
REPORT = ["cost", "--by", "month", "--json"]


def ccusage() -> Path:
    package = "@ccusage/ccusage-linux-" + {"x86_64": "x64", "aarch64": "arm64"}[platform.machine()]
    program = SCRATCH / "ccusage/node_modules" / package / "bin/ccusage"
    if not program.exists():
        install = ["npm", "install", "--silent", "--ignore-scripts", "--prefix", SCRATCH / "ccusage", f"{package}@{CCUSAGE_VERSION}"]
        subprocess.run(install, check=True)
        program.chmod(0o755)
    return program


def compare(megabytes: int) -> None:
    folder, truth = corpus(megabytes)
    with new_home() as home:
        env = environment(home, CLAUDE_CONFIG_DIR=folder)
        commands = {
            "ccusage": [ccusage(), "claude", "monthly", "--offline", "--json"],
            "`wc -l`": ["find", folder, "-name", "*.jsonl", "-exec", "wc", "-l", "{}", "+"],
            "`--no-store`": ours(home, *REPORT, "--no-store"),
            "first run": ours(home, *REPORT),
            "repeated run": ours(home, *REPORT),
            "`status`": ours(home, "status"),
        }

        def prepared(name: str) -> list:
            if name == "first run":
                shutil.rmtree(Path(home) / ".local", ignore_errors=True)
            return commands[name]

        def checked(name: str) -> Run:
            done = run(prepared(name), env)
            if "month" in commands[name]:
                total = json.loads(done.stdout)["total"]
                if (total["requests"], round(total["cost_usd"] * 1e6)) != (truth["requests"], (truth["cost_pico_usd"] + 500_000) // 10**6):
                    sys.exit(f"{name}: {total} is not {truth}")
            return done

        seconds = race({name: lambda name=name: checked(name) for name in commands}, rounds=21 if megabytes <= 1000 else 5)
        peaks = {name: peak_megabytes(prepared(name), env) for name in commands}
    rows = [[name, f"{seconds[name] * 1000:.0f}", f"{seconds['ccusage'] / seconds[name]:.1f}", f"{peaks[name]:.0f}"] for name in commands]
    print_table([f"{megabytes} MB, {truth['requests']} requests", "ms", "Times as fast as ccusage", "Peak MB"], rows)


def compare_status_line(megabytes: int) -> None:
    folder, _ = corpus(megabytes)
    transcript = max(folder.glob("projects/*/*.jsonl"), key=lambda path: path.stat().st_size)
    with new_home() as home:
        env = environment(home, CLAUDE_CONFIG_DIR=folder)
        run(ours(home, *REPORT), env)
        limits = {"five_hour": {"used_percentage": 30, "resets_at": int(time.time()) + 3600}}
        status = json.dumps({"session_id": transcript.stem, "transcript_path": str(transcript), "cwd": home, "rate_limits": limits})
        if b"5h 30%" not in run(ours(home, "statusline"), env, status.encode()).stdout:
            sys.exit("the status line lacks the limit")
        seconds = race({name: partial(run, ours(home, name), env, status.encode()) for name in ("--version", "statusline")}, rounds=101)
    rows = [[f"`{name}`", f"{value * 1000:.1f}", f"{value / seconds['--version']:.1f}"] for name, value in seconds.items()]
    print_table([f"With {megabytes} MB of history", "ms", "Against `--version`"], rows)


def compare_appends() -> None:
    """One line more, in a transcript of 1 MB and in one of 1 GB."""
    folder, _ = corpus(1000)
    sources = sorted(folder.glob("projects/*/*.jsonl"))
    line = next(text for text in sources[0].read_bytes().splitlines(keepends=True) if b'"usage"' in text)
    with new_home() as small, new_home() as large:

        def appender(home: str, size: int) -> Callable[[], Run]:
            path = Path(home) / ".claude/projects/-one/one.jsonl"
            path.parent.mkdir(parents=True)
            with path.open("wb") as transcript:
                while transcript.tell() < size:
                    for source in sources:
                        transcript.write(source.read_bytes().replace(source.stem.encode(), b"one") if transcript.tell() < size else b"")
            os.sync()
            print(f"Reading one file of {size // 10**6} MB: {run(ours(home, *REPORT), environment(home)).seconds * 1000:.0f} ms")

            def append() -> Run:
                with path.open("ab") as transcript:
                    transcript.write(line.replace(b"msg_", b"msg_" + os.urandom(8).hex().encode()))
                return run(ours(home, *REPORT), environment(home))

            return append

        seconds = race({"1 MB": appender(small, 10**6), "1 GB": appender(large, 10**9)}, rounds=21)
    print_table(["A report after one more line, in a file of", "ms"], [[name, f"{value * 1000:.1f}"] for name, value in seconds.items()])


if __name__ == "__main__":
    build()
    for size in sys.argv[1:] or ["1000"]:
        compare(int(size))
        compare_status_line(int(size))
    compare_appends()
