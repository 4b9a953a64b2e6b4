"""Writes the extensions of the setuptools project in the current folder to the JSON file that is named."""

import importlib
import json
import os
import sys

setuptools = importlib.import_module("setuptools")
core = importlib.import_module("distutils.core")
sys.path.insert(0, os.getcwd())
if not os.path.exists("setup.py"):
    with open("setup.py", "w", encoding="utf-8") as script:
        script.write("import setuptools\nsetuptools.setup()\n")
output = sys.argv[1]
project = core.run_setup("setup.py", script_args=[], stop_after="config")
prefix = f"{project.ext_package}." if project.ext_package else ""
fields = ["sources", "include_dirs", "define_macros", "extra_compile_args"]
found = [
    {"module": prefix + extension.name, **{field: list(getattr(extension, field)) for field in fields}}
    for extension in project.ext_modules or []
]
found += [
    {"module": crate.name, "manifest": crate.path, "features": list(crate.features)}
    for crate in getattr(project, "rust_extensions", None) or []
]
with open(output, "w", encoding="utf-8") as file:
    json.dump(found, file, default=str)
