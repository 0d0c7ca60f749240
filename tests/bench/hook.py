#!/usr/bin/env python3
"""Times the example guard beside the same guard in Python, and in bash with jq. It needs jq and /usr/bin/python3."""

import json
import sys
from pathlib import Path

from harness import REPOSITORY, Run, build, environment, new_home, print_table, race, run

PYTHON_GUARD = """
import json, sys
event = json.load(sys.stdin)
if event["tool_name"] == "Bash" and "rm -rf" in event["tool_input"]["command"]:
    answer = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "Delete files one by one"}
    print(json.dumps({"hookSpecificOutput": answer}))
"""
BASH_GUARD = """
jq -c 'select(.tool_name == "Bash" and (.tool_input.command | contains("rm -rf"))) | {hookSpecificOutput:
    {hookEventName: "PreToolUse", permissionDecision: "deny", permissionDecisionReason: "Delete files one by one"}}'
"""

if __name__ == "__main__":
    build("--no-default-features", "--example", "guard")
    event = json.loads((REPOSITORY / "fixtures/payloads/PreToolUse-Bash.json").read_text())
    payload = json.dumps(event | {"tool_input": {"command": "rm -rf build"}}).encode()
    with new_home() as home:
        (Path(home) / "guard.py").write_text(PYTHON_GUARD)
        (Path(home) / "guard.sh").write_text(BASH_GUARD)
        guards = {
            "`cch_top::hook`": [REPOSITORY / "target/release/examples/guard"],
            "Python": ["/usr/bin/python3", "guard.py"],
            "bash with jq": ["/bin/bash", "guard.sh"],
        }

        def checked(name: str) -> Run:
            done = run(guards[name], environment(home), payload)
            if json.loads(done.stdout)["hookSpecificOutput"]["permissionDecision"] != "deny":
                sys.exit(f"{name} did not deny the call")
            return done

        seconds = race({name: lambda name=name: checked(name) for name in guards}, rounds=200)
    rows = [[name, f"{value * 1000:.2f}", f"{seconds['Python'] / value:.1f}"] for name, value in seconds.items()]
    print_table(["A guard that denies a call", "ms", "Times as fast as Python"], rows)
