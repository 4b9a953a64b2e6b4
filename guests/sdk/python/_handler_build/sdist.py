"""Fetches a package's source distribution, and compiles the extensions that it declares."""

import importlib
import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from . import c, index, numpy_recipe, rust
from .tools import SUFFIX, BuildError, pip, run

_toml = importlib.import_module("tomllib" if sys.version_info >= (3, 11) else "pip._vendor.tomli")


def build(cache: Path, requirement: str, modules: list[str], into: Path) -> None:
    """Leaves in `into` a library for each of `modules`, laid out as in site-packages."""
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        source = index.source_of(requirement, scratch)
        if requirement.startswith("numpy=="):
            numpy_recipe.build(cache, source, modules, into)
            return
        declared = [found for found in _declared(source, scratch, modules) if found["module"] in modules]
        if not declared:
            raise BuildError("its source distribution does not declare that extension")
        for extension in declared:
            output = into / (extension["module"].replace(".", "/") + SUFFIX)
            output.parent.mkdir(parents=True, exist_ok=True)
            if "manifest" in extension:
                rust.compile_crate(cache, source / extension["manifest"], extension["features"], output)
            else:
                c.compile_extension(cache, source, extension, output)


def _declared(source: Path, scratch: Path, modules: list[str]) -> list[dict[str, Any]]:
    manifest = source / "pyproject.toml"
    settings = _toml.loads(manifest.read_text(encoding="utf-8")) if manifest.is_file() else {}
    system = settings.get("build-system", {})
    backend = system.get("build-backend", "setuptools")
    if backend == "maturin":
        maturin = settings.get("tool", {}).get("maturin", {})
        features = [feature for feature in maturin.get("features", []) if isinstance(feature, str)]
        return [{"module": modules[0], "manifest": maturin.get("manifest-path", "Cargo.toml"), "features": features}]
    if not backend.startswith("setuptools") and not (source / "setup.py").is_file():
        raise BuildError(f"it builds with {backend}, and only setuptools and maturin are supported")
    needs, answer = scratch / "needs", scratch / "extensions.json"
    pip("install", "--no-compile", "--target", needs, "setuptools", *system.get("requires", []))
    env = {"PYTHONPATH": str(needs), "_PYTHON_HOST_PLATFORM": "wasi-wasm32", "PATH": rust.search_path()}
    asker = shutil.copy(Path(__file__).with_name("ask_setuptools.py"), needs)
    run([sys.executable, "-S", asker, answer], cwd=source, env=env)
    found: list[dict[str, Any]] = json.loads(answer.read_text(encoding="utf-8"))
    return found
