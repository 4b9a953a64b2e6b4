"""Running programs, and failing with the reason."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NoReturn

ROOT = Path(__file__).resolve().parents[2]
TOOLS = Path(os.environ.get("HOST_TOOLS", Path.home() / ".cache/handler-host-dev"))
PATIENCE_SECONDS = 300
_STARTED = time.monotonic()


def fail(reason: str) -> NoReturn:
    sys.exit(f"{Path(sys.argv[0]).name}: {reason}")


def require(holds: object, reason: str) -> None:
    if not holds:
        fail(reason)


def passed(what: str) -> None:
    print(f"ok, at {time.monotonic() - _STARTED:3.0f} s: {what}", flush=True)


def host_binary() -> Path:
    target = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))
    host = Path(os.environ.get("HOST_BIN", target / "debug/host"))
    require(host.is_file(), f"no binary at {host}; run cargo build, or set HOST_BIN")
    return host.resolve()


def run(
    *command: str | Path, cwd: Path | None = None, env: Mapping[str, str] | None = None, exits: tuple[int, ...] = (0,)
) -> str:
    """Gives stdout and stderr together. `env` is the whole environment."""
    ran = subprocess.run(
        command, cwd=cwd, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )
    said = f"{shlex.join(map(str, command))} exited with {ran.returncode}, not {exits}:\n{ran.stdout[-6000:]}"
    require(ran.returncode in exits, said)
    return ran.stdout


def wait_until(holds: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not holds():
        require(time.monotonic() < deadline, f"waited {PATIENCE_SECONDS} s in vain until {what}")
        time.sleep(0.2)


def python_with(name: str, *pins: str) -> Path:
    """The interpreter of a virtual environment under HOST_TOOLS that has these packages."""
    folder, wanted = TOOLS / name, " ".join(pins)
    stamp = folder / "pins"
    if not stamp.is_file() or stamp.read_text(encoding="utf-8") != wanted:
        print(f"Installing {wanted} into {folder}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        run(sys.executable, "-m", "venv", folder)
        run(folder / "bin/pip", "install", "--disable-pip-version-check", *pins)
        stamp.write_text(wanted, encoding="utf-8")
    return folder / "bin/python"


def results(path: Path) -> Any:
    """Without `timing`, under which is all that differs between two equal runs."""
    text = path.read_text(encoding="utf-8")
    return json.loads(text, object_hook=lambda fields: {key: it for key, it in fields.items() if key != "timing"})
