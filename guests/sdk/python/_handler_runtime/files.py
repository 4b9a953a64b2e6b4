"""Keeps the files of the build in memory, since they are gone when the handler runs.

The standard import system and `open` read them through the few functions replaced here, so
late imports, codecs, `pathlib` and `importlib.resources` all work. Other paths go to the host.
"""

import _io
import builtins
import errno
import io
import os
import posix
import stat
import sys
import zlib
from collections.abc import Callable, Iterator
from typing import Any, Self

from .places import PACKAGES, PROJECT, SDK, STDLIB

_ROOTS = tuple(root + "/" for root in (SDK, PROJECT, PACKAGES, STDLIB))
_NATIVE = (".so", ".pyd", ".dylib", ".dll", ".a")
_UNUSED_IN_STDLIB = {"test", "idlelib", "tkinter", "turtledemo", "ensurepip", "pydoc_data", "venv", "_pyrepl"}

# A file's size and its compressed content.
_files: dict[str, tuple[int, bytes]] = {}
_folders: dict[str, list[str]] = {}
_frozen = False
# What was opened before that, by the import system or by the author's code.
_opened: set[str] = set()


def freeze(keep_package: Callable[[str], bool], included: list[str]) -> dict[str, list[str]]:
    """Reads the project, the standard library and the chosen packages into memory. Returns its part of the report.

    The project's Python files stay out unless they were opened, or are among `included`.
    """
    global _frozen
    sources = {f"{folder}/{name}" for folder, _, names in os.walk(PROJECT) for name in names if name.endswith(".py")}
    unimported = sources - _opened - {f"{PROJECT}/{name}" for name in included}
    # The project is a copy.
    for path in unimported:
        os.remove(path)
    _read_folder(PROJECT, lambda _: True)
    _read_folder(PACKAGES, keep_package)
    _read_folder(SDK, lambda name: name in ("elizaos_trust_bench", "tzdata"))
    _read_folder(STDLIB, lambda name: name not in _UNUSED_IN_STDLIB and not name.startswith("config-"))
    _frozen = True
    return {
        "unimported": sorted(path.removeprefix(f"{PROJECT}/") for path in unimported),
        "code": [f"site-packages/{name}" for name in _folders[PACKAGES]],
    }


def _is_for_running(name: str) -> bool:
    """A package's own tests and C headers only take room."""
    return name != "tests" and not name.endswith((".h", ".pxd", ".pyx", ".c", ".cpp"))


def _read_folder(folder: str, keep: Callable[[str], bool]) -> None:
    names = sorted(name for name in os.listdir(folder) if name != "__pycache__" and keep(name))
    for name in names:
        path = f"{folder}/{name}"
        if os.path.isdir(path):
            _read_folder(path, _is_for_running if path.startswith(PACKAGES + "/") else lambda _: True)
        elif name.endswith(_NATIVE) or ".so." in name:
            # A WASI extension is linked in already, and no other can load.
            _files[path] = (0, zlib.compress(b""))
        else:
            with open(path, "rb") as file:
                content = file.read()
            _files[path] = (len(content), zlib.compress(content, 1))
    _folders[folder] = names


def _bundled(path: Any) -> str | None:
    """The absolute form of `path` if memory answers for it."""
    if not _frozen or isinstance(path, int):
        return None
    absolute = os.path.abspath(os.fsdecode("." if path is None else path))
    return absolute if (absolute + "/").startswith(_ROOTS) else None


def _failure(code: int, path: Any) -> OSError:
    return OSError(code, os.strerror(code), os.fspath(path))


def _open(
    found: str,
    path: Any,
    mode: str = "r",
    buffering: int = -1,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    closefd: bool = True,
    opener: Any = None,
) -> Any:
    if set(mode) & set("wax+"):
        raise _failure(errno.EROFS, path)
    if found not in _files:
        raise _failure(errno.EISDIR if found in _folders else errno.ENOENT, path)
    file = io.BytesIO(zlib.decompress(_files[found][1]))
    file.name = os.fspath(path)
    return file if "b" in mode else io.TextIOWrapper(file, encoding or "utf-8", errors, newline)


def _stat(found: str, path: Any, **_: Any) -> os.stat_result:
    if found in _files:
        mode, size = stat.S_IFREG | 0o444, _files[found][0]
    elif found in _folders:
        mode, size = stat.S_IFDIR | 0o555, 0
    else:
        raise _failure(errno.ENOENT, path)
    return os.stat_result((mode, zlib.crc32(os.fsencode(found)), 0, 1, 0, 0, size, 0, 0, 0))


def _access(found: str, _path: Any, mode: int, **_: Any) -> bool:
    return not mode & os.W_OK and (found in _files or found in _folders)


def _listdir(found: str, path: Any) -> list[str]:
    if found not in _folders:
        raise _failure(errno.ENOTDIR if found in _files else errno.ENOENT, path)
    return list(_folders[found])


class _Entry:
    """An `os.DirEntry`."""

    def __init__(self, found: str, folder: str, name: str) -> None:
        self.name, self.path, self._found = name, os.path.join(folder, name), f"{found}/{name}"

    def __fspath__(self) -> str:
        return self.path

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return self._found in _folders

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return self._found in _files

    def is_symlink(self) -> bool:
        return False

    is_junction = is_symlink

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return _stat(self._found, self.path)


class _Scan:
    """The result of `os.scandir`."""

    def __init__(self, found: str, path: Any) -> None:
        self._entries = iter([_Entry(found, os.fsdecode(path or "."), name) for name in _listdir(found, path)])

    def __iter__(self) -> Iterator[_Entry]:
        return self

    def __next__(self) -> _Entry:
        return next(self._entries)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._entries = iter(())


class _Routed:
    """Stands in for a built-in. Like one, and unlike a function, it does not bind as a method."""

    def __init__(self, real: Callable[..., Any], from_memory: Callable[..., Any], keyword: str) -> None:
        self._real, self._from_memory, self._keyword = real, from_memory, keyword
        self.__name__, self.__doc__ = real.__name__, real.__doc__

    def __call__(self, *args: Any, **options: Any) -> Any:
        path = args[0] if args else options.pop(self._keyword, None)
        # A path from `dir_fd` starts in a folder of the host, and not in the current one.
        found = _bundled(path) if options.get("dir_fd") is None else None
        if found is None:
            if not _frozen and self.__name__.startswith("open") and isinstance(path, str | os.PathLike):
                _opened.add(os.path.abspath(path))
            return self._real(path, *args[1:], **options)
        return self._from_memory(found, path, *args[1:], **options)


def install() -> None:
    """Runs before the author's code, so that `from os import listdir` gets the replacement too."""
    replacements: list[tuple[str, Callable[..., Any], str, list[Any]]] = [
        ("open", _open, "file", [_io, io, builtins]),
        ("open_code", lambda found, path: _open(found, path, "rb"), "path", [_io, io]),
        ("stat", _stat, "path", [posix, os]),
        ("lstat", _stat, "path", [posix, os]),
        ("access", _access, "path", [posix, os]),
        ("listdir", _listdir, "path", [posix, os]),
        ("scandir", _Scan, "path", [posix, os]),
    ]
    for name, from_memory, keyword, modules in replacements:
        routed = _Routed(getattr(modules[0], name), from_memory, keyword)
        for module in modules:
            setattr(module, name, routed)
    for holder in ("tokenize", "bz2", "lzma"):
        if holder in sys.modules:
            vars(sys.modules[holder])["_builtin_open"] = builtins.open
    os.chdir(PROJECT)
