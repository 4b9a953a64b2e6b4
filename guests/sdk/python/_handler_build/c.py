"""Compiles a setuptools `Extension` into a shared library for componentize-py."""

import tempfile
from pathlib import Path
from typing import Any

from .tools import BuildError, Words, headers, once, run, zig

TARGET = ["-target", "wasm32-wasi", "-fPIC"]
_LINK = ["--shared", "--experimental-pic", "--unresolved-symbols=import-dynamic", "--strip-debug", "-Bsymbolic"]


def compile_extension(cache: Path, source: Path, extension: dict[str, Any], output: Path) -> None:
    if other := [name for name in extension["sources"] if not name.endswith(".c")]:
        raise BuildError(f"only C and Rust can be compiled, and it has {other[0]}")
    compiler = zig(cache)
    flags = [*TARGET, "-O2", "-DNDEBUG", "-fvisibility=default", "-fno-strict-overflow", "-fno-sanitize=all", "-w"]
    flags += [f"-I{folder}" for folder in [headers(cache), *extension["include_dirs"]]]
    flags += [f"-D{name}" if value is None else f"-D{name}={value}" for name, value in extension["define_macros"]]
    # The other flags are for the author's own processor and linker.
    flags += [flag for flag in extension["extra_compile_args"] if flag.startswith(("-D", "-U", "-I", "-std="))]
    with tempfile.TemporaryDirectory() as scratch:
        objects = [Path(scratch, f"{index}.o") for index in range(len(extension["sources"]))]
        for name, compiled in zip(extension["sources"], objects, strict=True):
            run([compiler, "cc", *flags, "-c", name, "-o", compiled], cwd=source)
        link(cache, objects, output)


def link(cache: Path, inputs: Words, output: Path) -> None:
    export = f"--export=PyInit_{output.name.partition('.')[0]}"
    output.parent.mkdir(parents=True, exist_ok=True)
    run([zig(cache), "wasm-ld", *_LINK, "--no-export-dynamic", export, *inputs, _builtins(cache), "-o", output])


def _builtins(cache: Path) -> Path:
    """The routines that compilers assume, such as 128-bit multiplication, which the interpreter does not export."""

    def build(folder: Path) -> None:
        compiler = zig(cache)
        source = compiler.with_name("lib") / "compiler_rt.zig"
        run([compiler, "build-lib", *TARGET, "-OReleaseSmall", "-lc", "-fno-builtin", source], cwd=folder)

    return once(cache / "builtins", build) / "libcompiler_rt.a"
