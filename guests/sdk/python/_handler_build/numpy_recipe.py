"""Compiles numpy with its own copy of meson. No other package that builds with meson is supported."""

import os
import shlex
import shutil
from pathlib import Path

from . import c
from .tools import SUFFIX, BuildError, Words, headers, native_python, once, run, zig

_TOOLS = ["Cython==3.2.*", "ninja==1.13.*"]
_WITHOUT = ["optimization", "threading", "highway", "svml", "intel-sort"]
_CORE = "numpy._core._multiarray_umath"
_CROSS = """[binaries]
c = {cc!r}
cpp = {cxx!r}
ar = [{zig!r}, 'ar']
python = {python!r}
[properties]
longdouble_format = 'IEEE_QUAD_LE'
skip_sanity_check = true
needs_exe_wrapper = true
[host_machine]
system = 'wasi'
cpu_family = 'wasm32'
cpu = 'wasm32'
endian = 'little'
"""
# meson's compiler. It swaps in the guest's headers, and leaves an empty file for each module, which is linked below.
_COMPILER = """#!/bin/sh
for word; do
  shift
  case $last in -o) output=$word ;; esac
  last=$word
  case $word in
    -ftrapping-math | -Wl,--start-group | -Wl,--end-group | -Wl,--as-needed | -Wl,--no-undefined | -pthread) ;;
    -I*/include/python3*) ;;
    *) set -- "$@" "$word" ;;
  esac
done
case $output in *.cpython-*.so) printf '%s\\n' "$@" >"$output"; exit ;; esac
exec {command} "$@"
"""
# componentize-py's libc++ cannot throw.
_NO_EXCEPTIONS = """
void *__cxa_allocate_exception(unsigned long size) { __builtin_trap(); }
void __cxa_throw(void *thrown, void *type, void *destructor) { __builtin_trap(); }
"""


def build(cache: Path, source: Path, modules: list[str], into: Path) -> None:
    tools = once(cache / "numpy-tools", lambda folder: _install_tools(cache, folder))
    python, folder = native_python(cache), source / "wasi-build"
    env = {"PATH": os.pathsep.join([str(tools / "bin"), os.environ.get("PATH", "")]), "PYTHONPATH": str(tools)}
    _track_float_errors(source)
    cross = _write_cross_file(cache, source, python)
    options = ["-Dbuildtype=minsize", "-Ddebug=false", "-Dblas=none", "-Dlapack=none", *(f"-Ddisable-{it}=true" for it in _WITHOUT)]
    run([python, "vendored-meson/meson/meson.py", "setup", folder, "--cross-file", cross, *options], cwd=source, env=env)
    suffix = run([python, "-c", "import sysconfig; print(sysconfig.get_config_var('EXT_SUFFIX'))"]).strip()
    # The others are for numpy's own tests.
    wanted = {name: name.replace(".", "/") for name in modules if not name.endswith(("_tests", "._simd"))}
    run([tools / "bin/ninja", *(path + suffix for path in wanted.values())], cwd=folder, env=env)
    shared = {"flags": "int npy__wasm_fenv_flags;\n", "throw": _NO_EXCEPTIONS}
    for name, text in shared.items():
        (folder / f"{name}.c").write_text(text)
        run([zig(cache), "cc", *c.TARGET, "-O2", "-fvisibility=default", "-c", f"{name}.c", "-o", f"{name}.o"], cwd=folder)
    for name, path in wanted.items():
        words = (folder / (path + suffix)).read_text().splitlines()
        objects = [folder / word for word in [*words, "throw.o"] if word.endswith((".o", ".a"))]
        # One module holds the flags, and the others import them.
        flags: Words = [folder / "flags.o", "--export=npy__wasm_fenv_flags"] if name == _CORE else []
        c.link(cache, [*objects, *flags], into / (path + SUFFIX))


def _install_tools(cache: Path, folder: Path) -> None:
    run([native_python(cache), "-I", "-m", "venv", folder / "venv"])
    run([folder / "venv/bin/python", "-I", "-m", "pip", "install", "--quiet", "--target", folder, *_TOOLS])
    shutil.rmtree(folder / "venv")
    (folder / "bin/cython").write_text(f'#!/bin/sh\nexec {shlex.quote(str(native_python(cache)))} -m cython "$@"\n')


def _track_float_errors(source: Path) -> None:
    """WebAssembly has no flags for them, so numpy keeps its own under Emscripten. Without those, a singular matrix
    would invert to NaN in silence."""
    header = source / "numpy/_core/src/common/npy_fenv.h"
    if not header.is_file():
        raise BuildError("this version is too old; take 2.6 or later")
    header.write_text(header.read_text(encoding="utf-8").replace("__EMSCRIPTEN__", "__wasm__"), encoding="utf-8")


def _write_cross_file(cache: Path, source: Path, python: Path) -> Path:
    flags = [*c.TARGET, f"-isystem{headers(cache)}", "-D_WASI_EMULATED_SIGNAL", "-Wno-macro-redefined", "-fno-sanitize=all", "-g0"]
    # The names under which componentize-py's libc++ exports its functions.
    abi = ["-D_LIBCPP_ABI_VERSION=2", "-D_LIBCPP_ABI_NAMESPACE=__2"]
    for name, words in {"cc": ["cc", *flags], "cxx": ["c++", *flags, *abi]}.items():
        (source / name).write_text(_COMPILER.format(command=shlex.join([str(zig(cache)), *words])))
        (source / name).chmod(0o755)
    paths = {"cc": source / "cc", "cxx": source / "cxx", "zig": zig(cache), "python": python}
    (source / "wasi.ini").write_text(_CROSS.format_map({name: str(path) for name, path in paths.items()}))
    return source / "wasi.ini"
