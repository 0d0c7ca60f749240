#!/usr/bin/env python3
"""screen.py [PART]...: what it costs to leave the screen open, with 1 GB of history stored, beside agent-top, `wc -l` and `tail -f`.

It needs Linux, tmux and bubblewrap. It runs in a sandbox with no network and its own process ids, since agent-top looks
at every process that it can see.
"""

import json
import os
import random
import statistics
import subprocess
import sys
import threading
import time
from pathlib import Path

from harness import SCRATCH, Command, build, corpus, environment, new_home, ours, print_table, run
from limits import SESSION, TRANSCRIPT, write_huge
from stage import Pane, Session

PEER = SCRATCH / "agent-top/bin/agent-top"
IDLE_SECONDS, BUSY_SECONDS, AGENTS, LINES_PER_SECOND = 60, 20, 50, 1000


def start_seconds(env: dict[str, str], command: Command, text: str) -> float:
    with Pane(env) as pane:
        started = time.perf_counter()
        pane.start(command)
        return pane.wait_for(text) - started


def line_seconds(pane: Pane, session: Session, mark: str, as_model: bool) -> float:
    # A random pause keeps the lines out of step with a program that polls.
    time.sleep(random.uniform(0.2, 0.5))
    started = time.perf_counter()
    session.append([session.reply(mark, **({"model": mark} if as_model else {}))])
    return pane.wait_for(mark) - started


def at_rest(env: dict[str, str], session: Session) -> None:
    count = ["find", Path(env["HOME"]) / ".claude/projects", "-name", "*.jsonl", "-exec", "wc", "-l", "{}", "+"]
    programs = {"cch-top": (ours(env["HOME"]), "Newest words"), "agent-top": ([PEER], "shop")}
    starts = [{"floor": run(count, env).seconds} | {name: start_seconds(env, *how) for name, how in programs.items()} for _ in range(9)]
    start = {name: statistics.median(turn[name] for turn in starts) for name in starts[0]}

    programs["floor"] = (["tail", "-f", session.path], "Newest words")
    line, cpu, memory = {}, {}, {}
    # agent-top shows no text, so its mark is the name of a model. That has no price, so it goes last.
    for name in ("floor", "cch-top", "agent-top"):
        with Pane(env) as pane:
            pane.start(programs[name][0])
            time.sleep(2)
            line[name] = statistics.median(line_seconds(pane, session, f"{name[0]}q{n}z", name == "agent-top") for n in range(41))
            if name != "floor":
                time.sleep(2)
                before = pane.cpu_seconds()
                time.sleep(IDLE_SECONDS)
                cpu[name], memory[name] = (pane.cpu_seconds() - before) / IDLE_SECONDS, pane.resident_megabytes()

    def against_floor(title: str, times: dict[str, float]) -> list[str]:
        ratios = [f"{times[name] * 1000:.1f} ms, {times[name] / times['floor']:.2f}×" for name in cpu]
        return [title, f"{times['floor'] * 1000:.1f} ms", *ratios]

    rows = [
        against_floor("start to the newest session, against `wc -l`", start),
        against_floor("line to screen, against `tail -f`", line),
        ["idle CPU", "", *(f"{share:.2%}" for share in cpu.values())],
        ["resident memory", "", *(f"{size:.0f} MB" for size in memory.values())],
    ]
    print_table(["", "floor", *cpu], rows)


def key_seconds(pane: Pane) -> float:
    started = time.perf_counter()
    pane.press("?")
    shown = pane.wait_for("Open the selected row")
    pane.press("1")
    pane.wait_for("2 Live")
    time.sleep(0.2)
    return shown - started


def under_load(env: dict[str, str], session: Session) -> None:
    def write() -> None:
        started = time.perf_counter()
        for n in range(BUSY_SECONDS * LINES_PER_SECOND):
            time.sleep(max(0, started + n / LINES_PER_SECOND - time.perf_counter()))
            session.append([session.reply(f"Busy {n}.", agent=f"a{n % AGENTS:016x}")], agent=f"a{n % AGENTS:016x}")

    feed = Path(env["HOME"]) / "feed"
    with Pane(env) as pane, feed.open("w") as out:
        tail = subprocess.Popen(ours(env["HOME"], "tail", session.id, "--json"), env=env, cwd=env["HOME"], stdout=out)
        pane.start(ours(env["HOME"]))
        pane.wait_for("2 Live · shop")
        quiet, busy = [key_seconds(pane) for _ in range(20)], []
        writer, before = threading.Thread(target=write), pane.cpu_seconds()
        writer.start()
        while writer.is_alive():
            busy.append(key_seconds(pane))
        cpu = (pane.cpu_seconds() - before) / BUSY_SECONDS
        pane.wait_for(session.cost())
        time.sleep(1)
        tail.terminate()
    told = {event["text"] for event in map(json.loads, feed.read_text().splitlines()) if event["text"].startswith("Busy")}
    keys = [f"{statistics.median(times) * 1000:.1f} ms, worst {max(times) * 1000:.0f}" for times in (quiet, busy)]
    titles = ["load", "key to screen, quiet", "under load", "CPU", "lines missed"]
    print_table(
        titles, [[f"{AGENTS} agents, {LINES_PER_SECOND} lines/s", *keys, f"{cpu:.0%}", str(BUSY_SECONDS * LINES_PER_SECOND - len(told))]]
    )


def over_a_million_lines(env: dict[str, str], session: Session) -> None:
    sizes = {}
    with Pane(env) as pane:
        pane.start(ours(env["HOME"]))
        for thousands in range(5, 1001, 5):
            session.append([line for _ in range(2500) for line in session.exchange()])
            pane.wait_for(session.cost())
            if thousands in (100, 250, 500, 750, 1000):
                sizes[f"{thousands * 1000:,}"] = f"{pane.resident_megabytes():.0f} MB"
    print_table(["lines appended", *sizes], [["resident memory", *sizes.values()]])


def for_half_an_hour(env: dict[str, str], session: Session) -> None:
    """A hundred lines a second, from ten agents at a time. Each lasts for a minute."""
    sizes = {}
    with Pane(env) as pane:
        pane.start(ours(env["HOME"]))
        started = time.perf_counter()
        for tick in range(1, 30 * 60 * 50 + 1):
            time.sleep(max(0, started + tick / 50 - time.perf_counter()))
            agent = f"a{tick // 3000 * 10 + tick % 10:016x}" if tick % 11 else None
            session.append(session.exchange(agent), agent)
            if tick % (5 * 3000) == 0:
                sizes[str(tick // 3000)] = f"{pane.resident_megabytes():.0f} MB"
        pane.wait_for(session.cost())
    print_table(["minutes", *sizes], [["resident memory", *sizes.values()]])


def with_many_sessions(env: dict[str, str], session: Session) -> None:
    for number in range(20_000):
        line = session.reply("Done.") | {"sessionId": f"old-{number}", "timestamp": "2026-01-01T00:00:00Z"}
        session.path.with_name(f"old-{number}.jsonl").write_text(json.dumps(line) + "\n")
    run(ours(env["HOME"], "cost"), env)
    with Pane(env) as pane:
        pane.start(ours(env["HOME"]))
        pane.wait_for("Newest words")
        time.sleep(5)
        key = statistics.median(key_seconds(pane) for _ in range(20))
        before = pane.cpu_seconds()
        for number in range(10 * BUSY_SECONDS):
            session.append([session.reply(f"Line {number}.")])
            time.sleep(0.1)
        cpu = (pane.cpu_seconds() - before) / BUSY_SECONDS
    print_table(["sessions", "key to screen", "CPU at ten lines a second"], [["20,000", f"{key * 1000:.1f} ms", f"{cpu:.0%}"]])


def long_timeline(_: dict[str, str], __: Session) -> None:
    with new_home() as home, Pane(env := environment(home)) as pane:
        write_huge(Path(home) / TRANSCRIPT, 0.3, long_line_bytes=0)
        scan = run(ours(home, "sessions"), env).seconds
        pane.start(ours(home, SESSION))
        pane.wait_for("session $")
        started = time.perf_counter()
        pane.press("t")
        pane.wait_for("Timeline")
        while "reading…" in pane.tmux("capture-pane", "-pJ").lower():
            time.sleep(0.05)
        seconds = time.perf_counter() - started
    print_table(["one session of 300 MB", "first scan", "timeline"], [["", f"{scan:.2f} s", f"{seconds:.2f} s, {seconds / scan:.1f}×"]])


def measure(part: str) -> None:
    with new_home() as home:
        env = environment(home, AGENT_TOP_NO_UPDATE_CHECK="1")
        subprocess.run(["cp", "-al", corpus(1000)[0], f"{home}/.claude"], check=True)
        with Session(Path(home)) as session:
            session.append([session.reply("Newest words")])
            run(ours(home, "cost"), env)
            PARTS[part](env, session)


PARTS = {
    "rest": at_rest,
    "load": under_load,
    "million": over_a_million_lines,
    "many": with_many_sessions,
    "timeline": long_timeline,
    "steady": for_half_an_hour,
}

if __name__ == "__main__":
    if os.getpid() == 2:
        for chosen in sys.argv[1:] or PARTS:
            measure(chosen)
    else:
        build()
        if "rest" in (sys.argv[1:] or PARTS) and not PEER.exists():
            subprocess.run(["cargo", "install", "--root", PEER.parents[1], "agent-top@0.27.2"], check=True)
        sandbox = ["bwrap", "--dev-bind", "/", "/", "--unshare-pid", "--unshare-net", "--proc", "/proc", "--die-with-parent"]
        sys.exit(subprocess.run([*sandbox, sys.executable, *sys.argv], check=False).returncode)
