"""What programs take for granted on Unix, and has one plain answer for a single user with a single process."""

import importlib
import os
import sys
from collections import namedtuple
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from .patches import after_import
from .places import HOME

# As in the host's /etc/passwd.
_USER, _ID = "agent", 1000


def _provide(name: str, **members: Any) -> None:
    sys.modules[name] = module = ModuleType(name)
    vars(module).update(members, __spec__=ModuleSpec(name, None))


def install() -> None:
    for name in ("getuid", "geteuid", "getgid", "getegid"):
        vars(os).setdefault(name, lambda: _ID)
    vars(os).setdefault("getlogin", lambda: _USER)
    vars(os).setdefault("getppid", lambda: 1)
    vars(os).setdefault("umask", lambda _: 0o022)

    entry = namedtuple("entry", "pw_name pw_passwd pw_uid pw_gid pw_gecos pw_dir pw_shell")
    user = entry(_USER, "x", _ID, _ID, "", HOME, "/bin/sh")
    _provide("pwd", getpwuid={_ID: user}.__getitem__, getpwnam={_USER: user}.__getitem__, struct_passwd=entry)
    # No other process could hold a lock.
    locks = {"LOCK_SH": 1, "LOCK_EX": 2, "LOCK_NB": 4, "LOCK_UN": 8}
    _provide("fcntl", flock=lambda *_: None, lockf=lambda *_: None, **locks)
    after_import("zoneinfo", _use_bundled_zones)


def _use_bundled_zones(zoneinfo: Any) -> None:
    """With no look at the host's files."""
    zoneinfo.reset_tzpath([])
    for name in ("importlib.resources", "tzdata.zoneinfo"):
        importlib.import_module(name)
