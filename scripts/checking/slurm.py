"""A Slurm cluster of two nodes on loopback, in a scratch folder."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .support import require, run, wait_until

NODES = {"one": 6818, "two": 6819}
_PACKAGES = {"slurmctld": "slurm-wlm", "slurmd": "slurm-wlm", "munged": "munge", "ip": "iproute2"}
_CONFIG = """\
ClusterName=check
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
"""


def isolate() -> None:
    """Starts this script again with a network and processes of its own, so no daemon is reachable or outlives it."""
    if os.getpid() == 1:
        run("ip", "link", "set", "lo", "up")
        # Slurm resolves names with AI_ADDRCONFIG, for which 127.0.0.1 alone is no address.
        run("ip", "address", "add", "127.0.0.2/8", "dev", "lo")
        run("hostname", "localhost")
        return
    require(os.geteuid() == 0, "this installs and starts Slurm, so run it as root")
    if missing := {package for program, package in _PACKAGES.items() if not shutil.which(program)}:
        require(shutil.which("apt-get"), f"there is no apt-get; install {', '.join(missing)} and run this again")
        print(f"Installing {', '.join(missing)}", file=sys.stderr)
        run("apt-get", "update")
        run("env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", "-y", "--no-install-recommends", *missing)
    unshare = ["unshare", "--net", "--uts", "--pid", "--mount-proc", "--kill-child"]
    os.execvp(unshare[0], [*unshare, sys.executable, *sys.argv])


@contextmanager
def cluster(folder: Path) -> Iterator[None]:
    """Slurm's commands reach it through SLURM_CONF."""
    (folder / "state").mkdir(parents=True)
    lines = [f"NodeName={name} NodeHostname=localhost Port={port} CPUs=1" for name, port in NODES.items()]
    lines.append("PartitionName=all Nodes=ALL Default=YES\n")
    (folder / "slurm.conf").write_text(_CONFIG.format(folder=folder) + "\n".join(lines), encoding="utf-8")
    os.environ["SLURM_CONF"] = str(folder / "slurm.conf")
    daemons: dict[Path, subprocess.Popen[bytes]] = {}

    def start(name: str, *command: str) -> None:
        path = folder / f"{name}.log"
        with path.open("wb") as log:
            daemons[path] = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def are_alive() -> bool:
        for log, daemon in daemons.items():
            require(daemon.poll() is None, f"{log.stem} ended:\n{log.read_text(encoding='utf-8')}")
        return True

    def idle_nodes() -> set[str]:
        return set(run("sinfo", "--noheader", "--Node", "--states=idle", "--responding", "--format=%N").split())

    try:
        run("mungekey", "--create", f"--keyfile={folder}/munge.key")
        files = {"socket": "socket", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
        # --force lets the socket be in a private folder.
        start("munged", "munged", "--foreground", "--force", *(f"--{k}={folder}/munge.{v}" for k, v in files.items()))
        wait_until(lambda: are_alive() and (folder / "munge.socket").exists(), "munged listens")
        start("slurmctld", "slurmctld", "-D")
        for name in NODES:
            start(f"slurmd-{name}", "slurmd", "-D", "-N", name)
        wait_until(lambda: are_alive() and idle_nodes() == NODES.keys(), "both nodes are idle")
        yield
    finally:
        for daemon in reversed(daemons.values()):
            daemon.kill()
            daemon.wait()
