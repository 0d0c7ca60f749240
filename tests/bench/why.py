#!/usr/bin/env python3
"""Times `why` beside `cost --no-store` on the same files, and measures its memory on one long session."""

import json
import sys
from functools import partial
from pathlib import Path

from harness import build, corpus, environment, new_home, ours, peak_megabytes, print_table, race, run
from limits import TRANSCRIPT, write_huge

ALL_TIME = ["--since", "2000-01-01", "--json"]


def compare(name: str, home: str, config_dir: Path) -> list[list[str]]:
    env = environment(home, CLAUDE_CONFIG_DIR=config_dir)
    commands = {
        "cost --no-store": ours(home, "cost", "--no-store", *ALL_TIME),
        "why --no-store": ours(home, "why", "--no-store", *ALL_TIME),
        "why": ours(home, "why", *ALL_TIME),
    }
    spent = json.loads(run(commands["cost --no-store"], env).stdout)["total"]["cost_usd"]
    explained = json.loads(run(commands["why"], env).stdout)
    if explained["cost_usd"] != spent:
        sys.exit(f"`why` gives {explained['cost_usd']}, and `cost` {spent}")
    seconds = race({label: partial(run, command, env) for label, command in commands.items()}, 5)
    floor = seconds["cost --no-store"]
    return [
        [name, f"`{label}`", f"{seconds[label]:.2f} s", f"{seconds[label] / floor:.1f}×", f"{peak_megabytes(command, env):.0f} MB"]
        for label, command in commands.items()
    ]


if __name__ == "__main__":
    build()
    with new_home() as folder:
        rows = compare("1 GB of sessions", folder, corpus(1000)[0])
    with new_home() as folder:
        write_huge(Path(folder) / TRANSCRIPT, 0.3, long_line_bytes=0)
        rows += compare("One session of 300 MB", folder, Path(folder) / ".claude")
    print_table(["Files", "Command", "Time", "Against `cost`", "Peak memory"], rows)
