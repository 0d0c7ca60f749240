"""Gives each request a usage that follows from its content, so that the true size of each part is known.

This is a model of the server: four bytes make a token, and a marked prefix stays cached for as long as the rig runs.
"""

import hashlib
import json
import math
from collections import Counter
from collections.abc import Iterator

TOKENS_OF_AN_IMAGE = 1000


def serialised(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def as_blocks(content: str | list[dict]) -> list[dict]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def size_of_text(text: str) -> int:
    return math.ceil(len(text.encode()) / 4)


def size_of_tool(tool: dict) -> int:
    return size_of_text(serialised({key: tool.get(key) for key in ("name", "description", "input_schema")}))


def size_of_block(block: dict, tools: list[dict]) -> int:
    kind = block["type"]
    if kind == "tool_result":
        return sum(size_of_block(inner, tools) for inner in as_blocks(block.get("content", [])))
    if kind == "tool_reference":
        return sum(size_of_tool(tool) for tool in tools if tool["name"] == block["tool_name"])
    if kind == "tool_use":
        return size_of_text(block["name"] + serialised(block["input"]))
    return TOKENS_OF_AN_IMAGE if kind == "image" else size_of_text(block.get(kind) or "")


def read_by_model(request: dict) -> Iterator[tuple[str, int, dict]]:
    """Yields a label, a size and the block, for all that the model reads and in that order."""
    tools = request.get("tools", [])
    for tool in tools:
        if not tool.get("defer_loading"):
            yield ("mcp" if tool["name"].startswith("mcp__") else "tools"), size_of_tool(tool), tool
    for block in as_blocks(request.get("system", [])):
        if not block["text"].startswith("x-anthropic-billing-header"):
            yield "system", size_of_text(block["text"]), block
    tool_of_call = {}
    for message in request["messages"]:
        for block in as_blocks(message["content"]):
            if block["type"] == "tool_use":
                tool_of_call[block["id"]] = block["name"]
                label = f"tool_call {block['name']}"
            elif block["type"] == "tool_result":
                label = f"tool_result {tool_of_call.get(block['tool_use_id'])}"
            elif message["role"] == "assistant":
                label = "thinking" if block["type"] == "thinking" else "reply"
            else:
                label = "added"
            yield label, size_of_block(block, tools), block


class Meter:
    def __init__(self) -> None:
        self.cached: set[str] = set()

    def measure(self, request: dict, reply: list[dict]) -> tuple[dict, Counter]:
        """Returns the usage to answer with, and the request's tokens by label."""
        prefix = hashlib.sha256(request["model"].encode())
        parts = Counter()
        known = marked = 0
        for label, size, block in read_by_model(request):
            parts[label] += size
            prefix.update(serialised(block | {"cache_control": None}).replace(',"cache_control":null', "").encode())
            if prefix.hexdigest() in self.cached:
                known = parts.total()
            if "cache_control" in block:
                marked = parts.total()
                self.cached.add(prefix.hexdigest())
        read = min(known, marked)
        thinking = sum(size_of_block(block, []) for block in reply if block["type"] == "thinking")
        usage = {
            "input_tokens": parts.total() - marked,
            "cache_read_input_tokens": read,
            "cache_creation": {"ephemeral_5m_input_tokens": marked - read, "ephemeral_1h_input_tokens": 0},
            "output_tokens": sum(size_of_block(block, []) for block in reply),
            "output_tokens_details": {"thinking_tokens": thinking},
        }
        return usage, parts
