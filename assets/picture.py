#!/usr/bin/env python3
"""picture.py [--size WxH] [--keys KEYS] [--light] [OUT.png]: draws the demo's screen. The default is the README's picture.

It needs tmux, the DejaVu fonts, `pip install pillow pyte`, and a release build.
"""

import argparse
import re
import subprocess
import tempfile
import time
from pathlib import Path

import pyte
from PIL import Image, ImageDraw, ImageFont

ASSETS = Path(__file__).resolve().parent
NAMES = ["paper", "default", "faint", "red", "green", "brown", "magenta", "cyan"]
DARK = dict(zip(NAMES, ["#16181d", "#dfe2e7", "#7f8693", "#f0717a", "#93c97a", "#e5c07b", "#d08ae8", "#5cc2d0"], strict=True))
LIGHT = dict(zip(NAMES, ["#ffffff", "#1f2328", "#767c85", "#c91b00", "#1a7f37", "#9a6700", "#a626a4", "#0a7f8c"], strict=True))
CELL_WIDTH, CELL_HEIGHT, FONT_SIZE, MARGIN = 15, 29, 25, 20


def capture(program: Path, columns: int, rows: int, keys: list[str]) -> pyte.Screen:
    with tempfile.TemporaryDirectory() as home:
        environment = {"HOME": home, "TMPDIR": home, "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"}

        def tmux(*arguments: str | Path) -> str:
            command = ["tmux", "-S", f"{home}/socket", *arguments]
            return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout

        tmux("new-session", "-d", "-x", str(columns), "-y", str(rows), program, "--demo")
        for key in keys:
            time.sleep(0.3)
            tmux("send-keys", key)
        time.sleep(1)
        text = tmux("capture-pane", "-pe")
        tmux("kill-server")
    screen = pyte.Screen(columns, rows)
    # pyte does not keep dim, so it is carried as blink, which the screen never uses.
    text = re.sub(r"38;5;(\d)m", r"3\1m", text)
    text = re.sub(r"\x1b\[[\d;]*m", lambda sequence: re.sub(r"(?<!\d)2(?!\d)", "5", sequence[0]), text)
    pyte.Stream(screen).feed(text.removesuffix("\n").replace("\n", "\r\n"))
    return screen


def draw(screen: pyte.Screen, colours: dict[str, str]) -> Image.Image:
    fonts = [ImageFont.truetype(f"DejaVuSansMono{weight}.ttf", FONT_SIZE) for weight in ("", "-Bold")]
    image = Image.new("RGB", (screen.columns * CELL_WIDTH + 2 * MARGIN, screen.lines * CELL_HEIGHT + 2 * MARGIN), colours["paper"])
    pen = ImageDraw.Draw(image)
    for row in range(screen.lines):
        for column, cell in screen.buffer[row].items():
            x, y = MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT
            ink = colours["faint"] if cell.blink else colours[cell.fg]
            if cell.reverse:
                pen.rectangle((x, y, x + CELL_WIDTH, y + CELL_HEIGHT - 1), fill=ink)
                ink = colours["paper"]
            pen.text((x, y), cell.data, font=fonts[cell.bold], fill=ink)
    return image.quantize(128)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("out", nargs="?", type=Path, default=ASSETS / "screen.png")
    parser.add_argument("--program", type=Path, default=ASSETS.parent / "target/release/cch-top")
    parser.add_argument("--size", default="132x30")
    parser.add_argument("--keys", default="", help="as tmux names them, with spaces between")
    parser.add_argument("--light", action="store_true")
    args = parser.parse_args()
    width, height = map(int, args.size.split("x"))
    draw(capture(args.program.resolve(), width, height, args.keys.split()), LIGHT if args.light else DARK).save(args.out, optimize=True)
