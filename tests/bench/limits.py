#!/usr/bin/env python3
"""Measures cch-top at its limits: bad input everywhere, one huge transcript, and ten times the usual amount of everything.

It needs Linux, GNU time, prlimit and setpriv, and for `huge` as much free disk as the transcript is large.
"""

import argparse
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from harness import PROGRAM, build, corpus, environment, new_home, print_table

CAP = 256 << 20
CAPS = {"-v": [f"--as={CAP}"], "-d": [f"--data={CAP}"]}
NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] if os.geteuid() == 0 else []
SESSION = "aaaaaaaa-0000-4000-8000-000000000001"
TRANSCRIPT = f".claude/projects/-shop/{SESSION}.jsonl"
HISTORY = ["sessions", "status", "tail aaaa --no-follow", "cost", "cost --no-store", "--once"]
CONFIGURATION = [
    "inventory",
    "hooks",
    "hooks which PreToolUse Bash",
    "inventory --json",
    "hooks --json",
    "lint",
    "lint --format json",
    "lint --format sarif",
    "lint shop",
    "lint --fix",
]
PLACES = [
    ".claude/projects/-shop/bad.jsonl",
    f".claude/projects/-shop/{SESSION}/subagents/agent-a1.jsonl",
    f".claude/projects/-shop/{SESSION}/subagents/agent-a1.meta.json",
    ".claude/sessions/1.json",
    ".claude/settings.json",
    ".claude/plugins/installed_plugins.json",
    ".claude/plugins/known_marketplaces.json",
    ".claude/skills/kit/.claude-plugin/plugin.json",
    ".claude.json",
    ".config/cch-top/config.toml",
    ".local/share/cch-top/history.db",
    "etc/managed-settings.json",
    "shop/.mcp.json",
    "shop/.claude/settings.local.json",
    "shop/.claude/skills/bad/SKILL.md",
    "shop/.claude/agents/bad.md",
    "shop/guard.sh",
    "input",
]


@dataclass
class Usage:
    wall: float
    cpu: float
    megabytes: float
    stdout: bytes

    def cells(self) -> list[str]:
        return [f"{self.wall:.2f}", f"{self.cpu:.2f}", f"{self.megabytes:.0f}"]


def measure(program: Path, home: Path, command: str, prefix: list[str], keep_output: bool = True) -> Usage:
    """With as many threads as a large machine would offer. Anything but an answer or a refusal ends the benchmark."""
    timed = ["/usr/bin/time", "-f", "%e %U %S %M", "timeout", "900", *prefix]
    # A project would limit these commands to the sessions that ran in it.
    project = [] if command.startswith(("cost", "sessions")) else ["--project", "shop"]
    line = [*timed, program, "--managed-dir", "etc", *project, *command.split()]
    stdin = home / "input" if (home / "input").is_file() else Path(os.devnull)
    stdout = subprocess.PIPE if keep_output else subprocess.DEVNULL
    with stdin.open("rb") if os.access(stdin, os.R_OK) else open(os.devnull, "rb") as source:
        env = environment(home, RAYON_NUM_THREADS="64")
        done = subprocess.run(line, env=env, cwd=home, stdin=source, stdout=stdout, stderr=subprocess.PIPE, check=False)
    if done.returncode not in ((0, 2) if command.startswith(("spec", "hooks verdict")) else (0, 1)):
        sys.exit(f"`{' '.join(prefix)} {command}` exited {done.returncode}: {done.stderr.decode(errors='replace')[-600:]}")
    wall, user, system, kibibytes = map(float, done.stderr.split()[-4:])
    return Usage(wall, user + system, kibibytes * 1024 / 1e6, done.stdout)


def write(path: Path, content: str | bytes | dict) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    text = json.dumps(content, indent=2) if isinstance(content, dict) else content
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def reply(name: str, session: str = SESSION, **fields: object) -> str:
    """A line that costs a dollar."""
    usage = {"input_tokens": 500_000, "output_tokens": 100_000}
    message = {"id": f"msg_{name:0>24}", "model": "claude-haiku-4-5", "content": [{"type": "text", "text": "Done."}], "usage": usage}
    line = {"type": "assistant", "uuid": name, "sessionId": session, "timestamp": "2026-11-10T12:00:00Z", "message": message}
    return json.dumps(line | fields) + "\n"


def group(command: str, matcher: str = "Bash") -> dict:
    return {"matcher": matcher, "hooks": [{"type": "command", "command": command}]}


def holding(content: Callable[[], bytes]) -> Callable[[Path], None]:
    """Hard links to one file, so that a large one takes its room once."""

    def make(home: Path) -> None:
        first = write(home / "content", content())
        for place in PLACES:
            if place.endswith(".md") and first.stat().st_size < 1 << 20:
                write(home / place, b"---\ndescription: " + first.read_bytes() + b"\n---\n")
            else:
                os.link(first, home / place)

    return make


def each(make: Callable[[Path], object]) -> Callable[[Path], None]:
    return lambda home: [make(home / place) for place in PLACES]


def alias_bomb(home: Path) -> None:
    levels = "".join(f"a{level}: &a{level} [{', '.join([f'*a{level - 1}'] * 9)}]\n" for level in range(1, 30))
    for place in (place for place in PLACES if place.endswith(".md")):
        write(home / place, f"---\nname: bad\na0: &a0 [x]\n{levels}---\n")


def backtracking(home: Path) -> None:
    groups = [group("true", matcher) for matcher in ("^(.*)*(.*)*(.*)*!$", "((((.*)*)*)*)*!", "(\\w+\\w+)+\\1!")]
    write(home / ".claude/settings.json", {"hooks": {"PreToolUse": groups}})


BAD_INPUTS: dict[str, Callable[[Path], None]] = {
    "A 300 MB line": holding(lambda: b'{"a":"' + b"x" * 300_000_000 + b'"}\n'),
    "200,000 open brackets": holding(lambda: b"[" * 200_000),
    "Random bytes, 1 MB": holding(lambda: random.Random(1).randbytes(1_000_000)),
    "Random bytes, 60 MB": holding(lambda: random.Random(1).randbytes(60_000_000)),
    "60 million empty lines": holding(lambda: b"\n" * 60_000_000 + b"{}"),
    "A million values": holding(lambda: b'{"hooks":{"Stop":[' + b"0," * 1_000_000 + b"0]}}"),
    "16,000 malformed hooks": holding(lambda: json.dumps({"hooks": {"Stop": [{"hooks": [{}] * 16_000}]}}).encode()),
    "16,000 malformed servers": holding(lambda: json.dumps({"mcpServers": dict.fromkeys(range(16_000), 0)}).encode()),
    "Four million keys": holding(lambda: b"{" + b",".join(b'"%d":0' % key for key in range(4_000_000)) + b"}"),
    "A 300 MB line that never ends": holding(lambda: b"[" * 300_000_000),
    "A YAML alias bomb": alias_bomb,
    "Matchers that backtrack": backtracking,
    "A FIFO": each(lambda path: path.name == "input" or os.mkfifo(path)),
    "A folder": each(Path.mkdir),
    "A symlink loop": each(lambda path: path.symlink_to(path)),
    "No permission": each(lambda path: write(path, "{}").chmod(0)),
}


def bad_input(program: Path, only: str) -> None:
    rows = []
    for name, plant in BAD_INPUTS.items():
        if only not in name:
            continue
        # Outside the checkout, which another user may have no way into.
        with tempfile.TemporaryDirectory() as folder:
            home = Path(folder)
            for place in PLACES:
                (home / place).parent.mkdir(parents=True, exist_ok=True)
            write(home / TRANSCRIPT, reply("1"))
            write(home / "shop/.claude/settings.json", {"hooks": {"PreToolUse": [group('sh "$CLAUDE_PROJECT_DIR"/guard.sh')]}})
            plant(home)
            copy = Path(shutil.copy(program, home))
            if NOBODY:
                subprocess.run(["chown", "-hR", "65534", home], check=True)
            commands = [*HISTORY, *CONFIGURATION, "hooks verdict PreToolUse", "spec extract input"]
            runs = [(measure(copy, home, command, [*NOBODY, "prlimit", *cap]), command) for cap in CAPS.values() for command in commands]
            if json.loads(measure(copy, home, "cost --json", NOBODY).stdout)["total"]["cost_usd"] != 1:
                sys.exit(f"{name} cost more than itself")
        slowest, command = max(runs, key=lambda run: run[0].cpu)
        rows.append([name, f"`{command}`", *slowest.cells()[:2], f"{max(usage.megabytes for usage, _ in runs):.0f}"])
    print_table(["In every place at once", "Slowest command", "Wall s", "CPU s", "Peak MB of any"], rows)


def write_huge(path: Path, gigabytes: float, long_line_bytes: int = 144_000_000) -> float:
    """A corpus, over and over as one session, with new ids each time. Returns the true cost."""
    folder, totals = corpus(100)
    lines = b"".join(file.read_bytes() for file in sorted(folder.rglob("*.jsonl")))
    lines = re.sub(rb'"sessionId":"[^"]*"', f'"sessionId":"{SESSION}"'.encode(), lines)
    rounds = max(round(gigabytes * 1e9 / len(lines)), 1)
    with write(path, "").open("wb") as file:
        for turn in range(rounds):
            fresh = lines
            for start in (b'"msg_', b'"req_', b'"toolu_', b'"uuid":"', b'"parentUuid":"'):
                fresh = fresh.replace(start, start + b"%03x" % turn)
            file.write(fresh)
            if turn == rounds // 2:
                file.write(b'{"type":"progress","data":{"output":"' + b"x" * long_line_bytes + b'"}}\n')
    return rounds * totals["cost_pico_usd"] / 1e12


def huge(program: Path, gigabytes: float) -> None:
    rows = []
    with new_home() as folder:
        home = Path(folder)
        (home / "shop").mkdir()
        dollars = write_huge(home / TRANSCRIPT, gigabytes)
        first = [
            ("cost --json", "-v"),
            ("cost --json --no-store", "-d"),
            ("sessions --no-store", "-v"),
            ("--once --no-store", "-v"),
            ("--once", "-v"),
        ]
        later = [
            (command, "-v")
            for command in ("cost --json", "sessions", "status", "hooks", "--once", "tail aaaa --no-follow -n 200", "tail aaaa --no-follow")
        ]
        for index, (command, cap) in enumerate(first + later):
            if index < len(first):
                shutil.rmtree(home / ".local", ignore_errors=True)
            usage = measure(program, home, command, ["prlimit", *CAPS[cap]], keep_output="--json" in command)
            if usage.stdout and abs(json.loads(usage.stdout)["total"]["cost_usd"] - dollars) > 1e-5:
                sys.exit(f"`{command}` is wrong: the true total is {dollars}")
            rows.append([f"`{command}`", "empty" if index < len(first) else "current", cap, *usage.cells()])
        size = (home / TRANSCRIPT).stat().st_size / 1e9
    print_table([f"{size:.1f} GB, with a 144 MB line", "Store", "ulimit", "Wall s", "CPU s", "Peak MB"], rows)


def sessions(home: Path, count: int) -> None:
    for number in range(count):
        session = f"{number:08x}{SESSION[8:]}" if number else SESSION
        write(home / f".claude/projects/-p{number % 20}/{session}.jsonl", "".join(reply(f"{number}x{turn}", session) for turn in range(20)))


def subagents(home: Path, count: int) -> None:
    """All of one session."""
    write(home / TRANSCRIPT, reply("0"))
    for number in range(count):
        agent = home / TRANSCRIPT.removesuffix(".jsonl") / f"subagents/agent-a{number}.jsonl"
        write(agent, "".join(reply(f"{number}x{turn}", agentId=f"a{number}", isSidechain=True) for turn in range(20)))
        write(agent.with_suffix(".meta.json"), {"agentType": "Explore", "description": "Survey", "toolUseId": f"toolu_{number}"})


def requests(home: Path, count: int) -> None:
    """With nothing between them, so that each byte that is read leaves as much as possible to store."""
    for first in range(0, count, 5000):
        session = f"{first:08x}{SESSION[8:]}"
        write(home / f".claude/projects/-shop/{session}.jsonl", "".join(reply(str(first + turn), session) for turn in range(5000)))


def hooks(home: Path, count: int) -> None:
    scripts = [write(home / f"shop/.claude/hooks/{number}.sh", "#!/bin/sh\ngrep -q rm && exit 2\nexit 0\n") for number in range(count)]
    groups = [group(f'sh "$CLAUDE_PROJECT_DIR"/.claude/hooks/{script.name}', "Bash|Edit") for script in scripts]
    write(home / "shop/.claude/settings.json", {"hooks": {"PreToolUse": groups}})


def skills(home: Path, count: int) -> None:
    for number in range(count):
        write(home / f"shop/.claude/skills/s{number}/SKILL.md", f"---\ndescription: Use at step {number}\n---\n" + "Do it well.\n" * 300)


JOBS: list[tuple[Callable[[Path, int], None], int, list[str]]] = [
    (sessions, 1000, ["sessions", "sessions --json", "cost --no-store", "status", "--once"]),
    (subagents, 200, ["sessions", "tail aaaa --no-follow", "--once"]),
    (requests, 150_000, ["cost", "cost --no-store"]),
    (hooks, 100, ["hooks", "hooks which PreToolUse Bash", "lint", "--once"]),
    (skills, 500, ["inventory", "lint", "--once"]),
]


def growth(program: Path, only: str) -> None:
    """The usual numbers are a heavy user's. Each figure is the least of three runs, with an empty store."""

    def fresh(home: Path, command: str) -> Usage:
        shutil.rmtree(home / ".local", ignore_errors=True)
        return measure(program, home, command, ["prlimit", *CAPS["-v"]], keep_output=False)

    rows = []
    for lay_out, usual, commands in (job for job in JOBS if only in job[0].__name__):
        cells: dict[str, list[str]] = {command: [] for command in commands}
        for count in (usual, usual * 10):
            with new_home() as folder:
                (Path(folder) / "shop").mkdir()
                lay_out(Path(folder), count)
                for command in commands:
                    cells[command] += min((fresh(Path(folder), command) for _ in range(3)), key=lambda usage: usage.wall).cells()
        rows += [[f"{usual} {lay_out.__name__}", f"`{command}`", *cells[command]] for command in commands]
    print_table(["Usual", "Command", "Wall s", "CPU s", "MB", "×10: wall s", "CPU s", "MB"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["bad", "growth", "huge"], metavar="bad|growth|huge")
    parser.add_argument("--only", default="", help="the rows whose name holds this")
    parser.add_argument("--gigabytes", type=float, default=14)
    parser.add_argument("--program", type=Path, help="measure this build, and make none")
    arguments = parser.parse_args()
    if not arguments.program:
        build()
    parts = {
        "bad": partial(bad_input, only=arguments.only),
        "growth": partial(growth, only=arguments.only),
        "huge": partial(huge, gigabytes=arguments.gigabytes),
    }
    for part in arguments.parts:
        parts[part]((arguments.program or PROGRAM).resolve())
