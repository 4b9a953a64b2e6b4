"""Prints the licences of the crates that some Cargo packages link, from the crates' own files."""

import argparse
import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

LICENCE_FILE = re.compile(r"(un)?licen[cs]e|copying|copyright|notice", re.IGNORECASE)
SOURCE_SUFFIXES = {".rs", ".c", ".h", ".py", ".sh", ".js", ".toml", ".json", ".yml", ".yaml"}
NOT_LINKED = {"tests", "test", "benches", "examples", "docs", "doc", ".github"}
RULE = "=" * 79

Crate = dict[str, Any]


def output(*command: str) -> str:
    ran = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if ran.returncode:
        sys.exit(f"notices: {' '.join(command)} failed")
    return ran.stdout


def linked_crates(manifest: str, target: str) -> Iterator[Crate]:
    """Macros count, since the code that they write is linked. A package's own crates have no `source`."""
    which = ("--quiet", "--locked", "--all-features", "--manifest-path", manifest)
    # The metadata alone would also list what only the tests' features pull in.
    tree = output("cargo", "tree", *which, "--workspace", "--target", target, "--edges", "normal", "--prefix", "none")
    linked = set(re.findall(r"^(\S+) (v\S+)", tree, re.MULTILINE))
    metadata = json.loads(output("cargo", "metadata", *which, "--format-version", "1", "--filter-platform", target))
    known = {(crate["name"], f"v{crate['version']}"): crate for crate in metadata["packages"]}
    return (known[key] for key in linked if known[key]["source"])


def licence_files(crate: Crate) -> list[Path]:
    """Those in subfolders too, where a -sys crate keeps the licence of its C library."""
    root = Path(crate["manifest_path"]).parent
    found = {root / crate["license_file"]} if crate["license_file"] else set()
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = set(subfolders) - NOT_LINKED
        for path in (Path(folder, name) for name in names):
            is_named = LICENCE_FILE.match(path.name) or path.parent.name.lower() == "licenses"
            if is_named and path.suffix not in SOURCE_SUFFIXES:
                found.add(path)
    return sorted(found)


def are_siblings(one: Crate, other: Crate) -> bool:
    return bool(one["repository"]) and all(one[key] == other[key] for key in ("repository", "license"))


def standard_texts(crate: Crate, folder: Path) -> list[Path]:
    """For a crate that was published without its licence: the texts of the first choice that `folder` has."""
    expression = crate["license"] or ""
    choices = [expression] if " AND " in expression else re.split(r" OR |/", expression)
    for choice in choices:
        paths = [folder / f"{name}.txt" for name in re.findall(r"[\w.+-]+", choice) if name not in ("AND", "OR", "WITH")]
        if paths and all(path.is_file() for path in paths):
            return paths
    sys.exit(
        f"notices: {crate['name']} {crate['version']} ships no licence file, and {folder} has no text for "
        f"'{expression}'; use a version of the crate that ships one"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--package", nargs=2, metavar=("CARGO_TOML", "TARGET"), action="append", required=True)
    parser.add_argument("--also", nargs=2, metavar=("NAME", "LICENCE_FILE"), action="append", default=[])
    options = parser.parse_args()
    standard = Path(output("rustc", "--print", "sysroot").strip(), "share/doc/rust/licenses")

    crates = {
        f"{crate['name']} {crate['version']}": crate
        for manifest, target in options.package
        for crate in linked_crates(manifest, target)
    }
    crates = dict(sorted(crates.items()))
    own = {name: licence_files(crate) for name, crate in crates.items()}
    files = [(name, Path(path)) for name, path in options.also]
    bare = []
    print("This software holds the third-party code listed here. The licence texts follow the list.\n")
    for name, crate in crates.items():
        print(f"{name}: {crate['license'] or 'see its text'}; {crate['repository'] or 'no repository given'}")
        if own[name]:
            root = Path(crate["manifest_path"]).parent
            files += [(f"{name}, {path.relative_to(root)}", path) for path in own[name]]
            continue
        bare.append(name)
        label = f"{name}, by {', '.join(crate['authors']) or 'its authors'}, ships no licence file; this is"
        if sibling := next((other for other in crates if own[other] and are_siblings(crate, crates[other])), None):
            files += [(f"{label} that of {sibling}, from the same repository", path) for path in own[sibling]]
        else:
            files += [(f"{label} the standard {path.stem}", path) for path in standard_texts(crate, standard)]

    users = defaultdict(list)
    for label, path in files:
        users[path.read_text(encoding="utf-8", errors="replace").strip("\n")].append(label)
    for text, labels in users.items():
        print("", RULE, *labels, RULE, "", text, sep="\n")
    print(f"notices: {len(crates)} crates, {len(users)} distinct texts", file=sys.stderr)
    if bare:
        print(f"notices: these ship no licence file, and get a sibling's or the standard text: {', '.join(bare)}", file=sys.stderr)


if __name__ == "__main__":
    main()
