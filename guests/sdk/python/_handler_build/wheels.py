"""The ready wheels of `host build --wheels`."""

import shutil
import zipfile
from dataclasses import dataclass
from pathlib import Path

from .tools import PYTHON, SUFFIX, BuildError, normal

_PYTHON_TAG = "cp" + PYTHON.replace(".", "")


@dataclass
class Wheel:
    path: Path
    name: str
    version: str


def find(folder: Path) -> dict[str, Wheel]:
    """The wheels that the guest's interpreter can load, by package."""
    found: dict[str, Wheel] = {}
    for path in sorted(folder.glob("*.whl")):
        parts = path.stem.split("-")
        if len(parts) < 5 or not zipfile.is_zipfile(path):
            raise BuildError(f"{path} is not a wheel; remove it, or fetch it again")
        python, abi, platform = parts[-3:]
        if platform == "any" or ("wasi" in platform and (python == _PYTHON_TAG or abi in ("abi3", "none"))):
            wheel = Wheel(path, normal(parts[0]), parts[1])
            if other := found.get(wheel.name):
                raise BuildError(f"{other.path} and {path.name} are the same package; keep one")
            found[wheel.name] = wheel
    if not found:
        raise BuildError(
            f"{folder} holds no wheel for WASI and Python {PYTHON}, "
            f"such as regex-1.0-{_PYTHON_TAG}-{_PYTHON_TAG}-wasi_0_0_0_wasm32.whl"
        )
    return found


def fitting(wheels: dict[str, Wheel], installed: dict[str, str]) -> tuple[dict[str, Wheel], list[str]]:
    """The wheels of the installed versions, and what to say of the rest. One folder may serve many projects."""
    wanted = {name: wheel for name, wheel in wheels.items() if name in installed}
    notes = [
        f"{wheel.path} is not used, since {name} {installed[name]} is installed; install {name}=={wheel.version}"
        for name, wheel in wanted.items()
        if wheel.version != installed[name]
    ]
    if wheels and not wanted:
        notes.append("no wheel of --wheels is used; list a package in requirements.txt to have it installed")
    return {name: wheel for name, wheel in wanted.items() if wheel.version == installed[name]}, notes


def constraints(wheels: dict[str, Wheel], scratch: Path) -> str:
    """Makes the installer take these wheels, under names that hide their platform."""
    lines = []
    for wheel in wheels.values():
        copy = scratch / f"{wheel.name.replace('-', '_')}-{wheel.version}-py3-none-any.whl"
        shutil.copy(wheel.path, copy)
        lines.append(f"{wheel.name} @ {copy.as_uri()}\n")
    return "".join(lines)


def libraries(wheel: Wheel) -> dict[str, bytes]:
    """The wheel's extensions, under the names that the toolchain links."""
    found = {}
    with zipfile.ZipFile(wheel.path) as archive:
        for entry in archive.namelist():
            path = Path(entry)
            if entry.endswith(".so") and not path.is_absolute() and ".." not in path.parts:
                content = archive.read(entry)
                if not content.startswith(b"\0asm"):
                    raise BuildError(f"{entry} in {wheel.path} is not WebAssembly; use a wheel built for WASI")
                found[str(path.with_name(path.name.partition(".")[0] + SUFFIX))] = content
    return found
