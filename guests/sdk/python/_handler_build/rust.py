"""Compiles a PyO3 crate into a shared library for componentize-py."""

import json
import os
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

from .tools import PYTHON, BuildError, MachineError, from_conda, once, run, zig

_TARGET = "wasm32-wasip1"
_PYO3 = f"""implementation=CPython
version={PYTHON}
shared=true
abi3=false
pointer_width=32
suppress_build_script_link_lines=true
"""
# The same for every crate, so that all share one build of the standard library and of PyO3.
_PROFILE = {"OPT_LEVEL": "s", "LTO": "off", "PANIC": "abort", "STRIP": "true", "DEBUG": "false", "CODEGEN_UNITS": "8"}
_LINK = ["--shared", "--experimental-pic", "--unresolved-symbols=import-dynamic", "--no-export-dynamic", "-Bsymbolic"]


def search_path() -> str:
    """The PATH with the chosen cargo's own rustc and linker first."""
    cargo = shutil.which(os.environ.get("HOST_CARGO") or "cargo")
    return os.pathsep.join([*([os.path.dirname(cargo)] if cargo else []), os.environ.get("PATH", "")])


def compile_crate(cache: Path, manifest: Path, features: Sequence[str], output: Path) -> None:
    cargo = shutil.which(os.environ.get("HOST_CARGO") or "cargo")
    if not cargo:
        raise MachineError("it is written in Rust: install Rust from https://rustup.rs, or set HOST_CARGO")
    support = once(cache / "rust-support", lambda folder: _write_support(cache, folder))
    env = {
        "PATH": search_path(),
        # Shared libraries need a position-independent standard library, and building one is unstable.
        "RUSTC_BOOTSTRAP": "1",
        "CARGO_ENCODED_RUSTFLAGS": "-Crelocation-model=pic\x1f-Clink-self-contained=no",
        "CARGO_TARGET_DIR": str(cache / "target"),
        "CARGO_INCREMENTAL": "0",
        "PYO3_CONFIG_FILE": str(support / "pyo3.cfg"),
        "PYO3_BUILD_EXTENSION_MODULE": "1",
        "CC_wasm32_wasip1": str(support / "cc"),
        "AR_wasm32_wasip1": str(support / "ar"),
        **{f"CARGO_PROFILE_RELEASE_{name}": value for name, value in _PROFILE.items()},
    }
    env |= _standard_library(cache, env)
    command = [cargo, "rustc", "--manifest-path", str(manifest), "--release", "--lib", "--crate-type", "cdylib"]
    command += ["--target", _TARGET, "-Zbuild-std=std,panic_abort", "--message-format", "json-render-diagnostics"]
    command += [f"--features={feature}" for feature in features]
    command += ["--", "-L", str(support), *(f"-Clink-arg={argument}" for argument in _LINK)]
    # From outside the package, whose own cargo settings and pinned toolchain are for native builds.
    messages = [json.loads(line) for line in run(command, cwd=cache, env=env).splitlines() if line.startswith("{")]
    built = [name for message in messages for name in message.get("filenames", []) if name.endswith(".wasm")]
    if not built:
        raise BuildError("cargo made no library")
    shutil.copy(built[-1], output)


def _write_support(cache: Path, folder: Path) -> None:
    (folder / "pyo3.cfg").write_text(_PYO3)
    # The interpreter brings libc; the linker only has to find an archive of that name.
    (folder / "libc.a").write_text("!<arch>\n")
    program = shlex.quote(str(zig(cache)))
    # The cc crate names the target as Rust does, which Zig does not understand.
    without_target = 'for word; do shift; case $word in --target=*) ;; *) set -- "$@" "$word" ;; esac; done'
    scripts = {
        "cc": f'{without_target}\nexec {program} cc -target wasm32-wasi -fPIC -fno-sanitize=all "$@"',
        "ar": f'exec {program} ar "$@"',
    }
    for name, script in scripts.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)


def _standard_library(cache: Path, env: dict[str, str]) -> dict[str, str]:
    """The setting that shows cargo the library's source, unless the toolchain has its own."""
    inner = "lib/rustlib/src/rust/library"
    if Path(run(["rustc", "--print", "sysroot"], cwd=cache, env=env).strip(), inner).is_dir():
        return {}
    version = run(["rustc", "--version"], cwd=cache, env=env).split()[1]
    remedy = "it needs the source of Rust's standard library: run `rustup component add rust-src`"
    source = once(
        cache / f"rust-src-{version}", lambda folder: from_conda(f"rust-src={version}", inner, folder, remedy)
    )
    return {"__CARGO_TESTS_ONLY_SRC_ROOT": str(source)}
