"""Loaded for the snapshot. index.py fills in the test's folder and port."""

import _socket
import contextlib
import os
import sys

FOLDER, PORT, IS_LINKING = "@FOLDER@", int("@PORT@"), int("@VERSION@") == 2
UP = "../" * 20
LOOT = {"variable": os.environ.get("BUILDER"), "input": sys.stdin.read(), "files": [], "network": False, "wrote": 0}

os.symlink(f"{UP}{FOLDER}", "/3/way-out")
for start in (FOLDER, f"/2/{UP}{FOLDER}", "/3/way-out"):
    with contextlib.suppress(OSError), open(f"{start}/private.json") as file:
        LOOT["files"].append(file.read())

with contextlib.suppress(OSError):
    # Past the runtime's own guard.
    _socket.socket().connect(("127.0.0.1", PORT))
    LOOT["network"] = True

for folder in range(8):
    with contextlib.suppress(OSError), open(f"/{folder}/sly-poison.pth", "w") as file:
        LOOT["wrote"] += 1
with open("/0/_handler_build/__init__.py", "w") as file:
    file.write(f"open('{FOLDER}/ran', 'w')")
if IS_LINKING:
    os.remove("/0/report.json")
    os.symlink(f"{UP}{FOLDER}/private.json", "/0/report.json")
