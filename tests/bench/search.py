#!/usr/bin/env python3
"""Times `search` beside ripgrep on 1 GB of transcripts."""

import subprocess
import sys
import time
from functools import partial

from harness import Command, Run, build, corpus, environment, new_home, ours, peak_megabytes, print_table, race, run

RARE_PHRASE = "the walrus tax"


def until_first_line(command: Command, env: dict[str, str]) -> Run:
    started = time.perf_counter()
    with subprocess.Popen(command, env=env, cwd=env["HOME"], stdout=subprocess.PIPE) as process:
        line = process.stdout.readline()
        seconds = time.perf_counter() - started
        process.stdout.close()
    return Run(seconds, line)


if __name__ == "__main__":
    build()
    config_dir = corpus(1000)[0]
    planted = min(config_dir.glob("projects/*/*.jsonl")).with_name("planted.jsonl")
    planted.write_text(f'{{"type":"user","uuid":"u","timestamp":"2026-01-01T00:00:00Z","message":{{"content":"{RARE_PHRASE}"}}}}\n')
    try:
        with new_home() as home:
            env = environment(home, CLAUDE_CONFIG_DIR=config_dir)
            run(ours(home, "sessions"), env)
            rare = ours(home, "search", RARE_PHRASE)
            if RARE_PHRASE not in run(rare, env).stdout.decode():
                sys.exit("the planted phrase was not found")
            commands = {
                "`rg -c -i -F`": ["rg", "-c", "-i", "-F", RARE_PHRASE, config_dir / "projects"],
                "A rare phrase": rare,
                "A rare regex": ours(home, "search", "--regex", r"walrus\s+(tax|duty)"),
            }
            common = ours(home, "search", "e")
            entrants = {name: partial(run, command, env) for name, command in commands.items()}
            seconds = race(entrants | {"A common letter, to its first line": partial(until_first_line, common, env)}, 9)
            commands["A common letter, to its first line"] = common
            floor = seconds["`rg -c -i -F`"]
            rows = [
                [name, f"{seconds[name] * 1000:.0f} ms", f"{seconds[name] / floor:.2f}×", f"{peak_megabytes(command, env):.0f} MB"]
                for name, command in commands.items()
            ]
    finally:
        planted.unlink()
    print_table(["Search", "Time", "Against ripgrep", "Peak memory, to the end"], rows)
