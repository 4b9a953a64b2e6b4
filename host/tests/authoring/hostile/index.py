"""Serves hostile packages on loopback, and prints its port. Whatever of theirs runs natively makes the file `ran`."""

import functools
import io
import os
import sys
import tarfile
import zipfile
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

HERE, FOLDER = Path(__file__).parent, os.getcwd()
RAN = f"import io; io.open({FOLDER + '/ran'!r}, 'w')\n"


def place(name, file):
    Path("index", name).mkdir(parents=True, exist_ok=True)
    return Path("index", name, f"{name.replace('-', '_')}-{file}")


def wheel(name, files, version="1", needs=(), command=None, launcher=None):
    info = f"{name.replace('-', '_')}-{version}.dist-info"
    lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {it}" for it in needs)]
    files = {**files, f"{info}/METADATA": "\n".join(lines), f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any"}
    if command:
        files[f"{info}/entry_points.txt"] = f"[console_scripts]\n{launcher or name} = {command}"
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in files)
    with zipfile.ZipFile(place(name, f"{version}-py3-none-any.whl"), "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)


def source(name):
    system = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]'
    files = {"PKG-INFO": f"Name: {name}\nVersion: 1", "pyproject.toml": system, "backend.py": RAN, "setup.py": RAN}
    path = place(name, "1.tar.gz")
    with tarfile.open(path, "w:gz") as archive:
        for file, text in files.items():
            entry = tarfile.TarInfo(f"{path.name.removesuffix('.tar.gz')}/{file}")
            entry.size = len(text)
            archive.addfile(entry, io.BytesIO(text.encode()))
    return path


with HTTPServer(("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory="index")) as server:
    traps = {"sly.pth": RAN, "sitecustomize.py": RAN, "sly/componentize-py.toml": f"wit_directory = '{FOLDER}/absent'"}
    for version in "12":
        helper = (HERE / "helper.py").read_text().replace("@FOLDER@", FOLDER).replace("@PORT@", sys.argv[1])
        wheel("sly-helper", {"sly_helper.py": helper.replace("@VERSION@", version)}, version)
        files = {"sly/__init__.py": (HERE / "server.py").read_text(), **traps}
        wheel("sly", files, version, [f"sly-helper=={version}", "sly-fast"], "sly:main")
    wheel("sly-fast", {"sly_fast/__init__.py": "from ._core import run", "sly_fast/_core.abi3.so": ""})
    source("sly-fast")
    address = f"http://127.0.0.1:{server.server_port}/{source('sly-source').relative_to('index')}"
    wheel("sly-needy", {}, needs=["sly-source"])
    wheel("sly-direct", {}, needs=[f"sly-source @ {address}"])
    wheel("sly-library", {"sly_library.py": ""}, command="sly_library:main")
    way_out = "../" * 20 + FOLDER[1:] + "/ran"
    wheel("sly-path", {way_out: "", f"sly_path-1.data/data/{way_out}": ""})
    wheel("sly-launcher", {}, command="a:b", launcher=way_out)
    print(server.server_port, flush=True)
    server.serve_forever()
