"""A tmux pane to watch a program in, and a session for it to show."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from harness import Command

PATIENCE_SECONDS = 60


class Pane:
    def __init__(self, env: dict[str, str]) -> None:
        self.env, self.folder = env, tempfile.TemporaryDirectory()

    def __enter__(self) -> Self:
        self.tmux("new-session", "-d", "-x", "160", "-y", "45", "cat")
        return self

    def __exit__(self, *_: object) -> None:
        self.tmux("kill-server")
        self.folder.cleanup()

    def tmux(self, *arguments: str | Path) -> str:
        command = ["tmux", "-S", f"{self.folder.name}/socket", *arguments]
        return subprocess.run(command, env=self.env, cwd=self.env["HOME"], capture_output=True, text=True, check=True).stdout

    def start(self, command: Command) -> None:
        self.tmux("respawn-pane", "-k", "env", *command)

    def press(self, key: str) -> None:
        self.tmux("send-keys", key)

    def wait_for(self, text: str) -> float:
        """When the text was first seen, by `time.perf_counter`."""
        started = time.perf_counter()
        while text not in (screen := self.tmux("capture-pane", "-pJ")):
            if time.perf_counter() - started > PATIENCE_SECONDS:
                sys.exit(f"`{text}` is not in\n{screen}")
        return time.perf_counter()

    def pid(self) -> int:
        return int(self.tmux("display-message", "-p", "#{pane_pid}"))

    def cpu_seconds(self) -> float:
        # Linux's clock of a process's CPU time, which is finer than the ticks in /proc and counts ended threads.
        return time.clock_gettime(~self.pid() << 3 | 2)

    def resident_megabytes(self) -> float:
        return int(Path(f"/proc/{self.pid()}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


class Session:
    """An idle session, with a sleeping process that stands in for Claude Code. Each reply costs a cent."""

    def __init__(self, home: Path) -> None:
        self.home, self.id, self.replies = home, str(uuid.uuid4()), 0
        self.cwd = home / "shop"
        self.path = home / ".claude/projects" / "".join(c if c.isalnum() else "-" for c in str(self.cwd)) / f"{self.id}.jsonl"

    def __enter__(self) -> Self:
        for folder in (self.cwd, self.path.with_suffix("") / "subagents", self.home / ".claude/sessions"):
            folder.mkdir(parents=True)
        self.client = subprocess.Popen([shutil.copy("/bin/sleep", self.home / "claude"), "inf"], cwd=self.cwd, env={"HOME": str(self.home)})
        pid, now = self.client.pid, int(time.time() * 1000)
        began = Path(f"/proc/{pid}/stat").read_text().split()[21]
        state = {"pid": pid, "procStart": began, "sessionId": self.id, "cwd": str(self.cwd), "kind": "interactive", "status": "idle"}
        (self.home / f".claude/sessions/{pid}.json").write_text(json.dumps(state | {"startedAt": now, "statusUpdatedAt": now}))
        return self

    def __exit__(self, *_: object) -> None:
        self.client.terminate()

    def line(self, kind: str, message: dict, agent: str | None = None) -> dict:
        stamp = datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
        place = {"isSidechain": bool(agent), "sessionId": self.id, "cwd": str(self.cwd)} | ({"agentId": agent} if agent else {})
        return {"type": kind, "uuid": str(uuid.uuid4()), "timestamp": stamp, **place, "message": message}

    def reply(self, text: str, model: str = "claude-haiku-4-5", agent: str | None = None) -> dict:
        self.replies += 1
        usage = {"input_tokens": 5000, "output_tokens": 1000}
        message = {"id": f"msg_{self.replies:024}", "role": "assistant", "model": model, "stop_reason": "end_turn", "usage": usage}
        return self.line("assistant", message | {"content": [{"type": "text", "text": text}]}, agent)

    def exchange(self, agent: str | None = None) -> list[dict]:
        call, call_id = self.reply("", agent=agent), f"toolu_{self.replies}"
        call["message"] |= {
            "stop_reason": "tool_use",
            "content": [{"type": "tool_use", "id": call_id, "name": "Bash", "input": {"command": "make"}}],
        }
        result = {"type": "tool_result", "tool_use_id": call_id, "content": "Done."}
        return [call, self.line("user", {"role": "user", "content": [result]}, agent)]

    def append(self, lines: list[dict], agent: str | None = None) -> None:
        path = self.path.with_suffix("") / f"subagents/agent-{agent}.jsonl" if agent else self.path
        with path.open("a") as file:
            file.write("".join(json.dumps(line, separators=(",", ":")) + "\n" for line in lines))

    def cost(self) -> str:
        """As the Cost pane shows it once every line has been read."""
        return f"session ${self.replies / 100:.2f}"
