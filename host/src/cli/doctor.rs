//! `host doctor`.

use std::path::Path;

use anyhow::{Result, anyhow};
use bytesize::ByteSize;
use host_author::toolchains;
use host_core::{
    base::{Halt, cache_dir::private_folder, output::print, text::list},
    domain::Wall,
    process::{Launcher, available_walls},
};
use host_results::report::outline::{Outline, Tone};
use walkdir::WalkDir;

use super::exit::Exit;

/// Each folder of the cache, and what it holds.
const CACHES: [(&str, &str); 3] = [
    ("compiled", "compiled guests and start-up snapshots"),
    ("toolchains", "what `host build` installs on first use"),
    ("journals", "the calls of interrupted runs, for --resume"),
];

/// A missing toolchain is no failure, since most users need one at most.
pub fn run() -> Result<Exit> {
    let mut outline = Outline::titled(format!("host {}", env!("CARGO_PKG_VERSION")));
    outline.heading("Walls around a guest");
    let walls = available_walls(&Launcher::of_this_program(Halt::default())?)?;
    add(&mut outline, "WebAssembly", Ok("built in".into()));
    for &wall in Wall::ALL {
        let found = walls.0.contains(&wall).then(|| "in force".into());
        add(
            &mut outline,
            wall.name(),
            found.ok_or_else(|| anyhow!(remedy(wall))),
        );
    }
    outline.heading("Toolchains, which only `host build` needs");
    for (name, found) in toolchains()? {
        add(&mut outline, name, found);
    }
    outline.heading("Caches, which are safe to delete");
    for (name, purpose) in CACHES {
        let found = private_folder(name).map(|folder| describe(&folder, name == "toolchains"));
        add(&mut outline, purpose, found);
    }
    print(&outline.terminal()).map(|()| Exit::Success)
}

fn add(outline: &mut Outline, name: &str, found: Result<String>) {
    match found {
        Ok(what) => outline.line(Tone::Good, format!("ok       {name}: {what}")),
        Err(error) => outline.line(Tone::Bad, format!("missing  {name}: {error:#}")),
    }
}

fn remedy(wall: Wall) -> &'static str {
    match wall {
        _ if !cfg!(target_os = "linux") => {
            "only Linux has it; run a stranger's guest in a Linux container or virtual machine"
        }
        Wall::Landlock => {
            "it needs Linux 5.13 or later with `landlock` in the boot option `lsm=` (see `cat /sys/kernel/security/lsm`), and in a container a profile that allows its calls, as Docker's does from version 23"
        }
        Wall::Seccomp => {
            "it needs a kernel built with CONFIG_SECCOMP_FILTER, and in a container a profile that allows the call `seccomp`"
        }
        Wall::NoNewPrivileges => "in a container, use a profile that allows the call `prctl`",
    }
}

fn describe(folder: &Path, names_content: bool) -> String {
    let entries = WalkDir::new(folder).min_depth(1).sort_by_file_name();
    let (mut bytes, mut names) = (0, Vec::new());
    for entry in entries.into_iter().flatten() {
        bytes += entry.metadata().map_or(0, |it| it.len());
        if names_content && entry.depth() == 1 && entry.file_type().is_dir() {
            names.push(entry.file_name().display().to_string());
        }
    }
    let content = match list(names) {
        none if none.is_empty() => none,
        names => format!(" ({names})"),
    };
    format!("{} in {}{content}", ByteSize(bytes), folder.display())
}
