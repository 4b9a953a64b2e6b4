//! The second wall: what the system forbids a child, in case hostile bytes take it over.

#[cfg(target_os = "linux")]
mod files;
#[cfg(target_os = "linux")]
mod system_calls;

use std::{
    fs,
    path::PathBuf,
    sync::{
        Once,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use anyhow::{Result, anyhow, bail};

use super::{Caps, ChildRole, Launcher};
use crate::{base::output::tell, domain::Walls};

static IS_REQUIRED: AtomicBool = AtomicBool::new(false);

/// Those that a child can raise on this system.
pub fn available_walls(launcher: &Launcher) -> Result<Walls> {
    let mut child = launcher.start_quietly(ChildRole::Idle, Caps::default(), None)?;
    let walls = child.hear_walls();
    walls.map_err(|lost| anyhow!("cannot try the walls: {lost}"))
}

/// Fails if the system lacks a wall. From then on, so does any child that cannot raise one.
pub fn require_confinement(launcher: &Launcher) -> Result<()> {
    let walls = available_walls(launcher)?;
    IS_REQUIRED.store(true, Relaxed);
    insist_on(&walls)
}

pub(super) fn is_required() -> bool {
    IS_REQUIRED.load(Relaxed)
}

pub(super) fn insist_on(walls: &Walls) -> Result<()> {
    if let Some(lacking) = walls.lacking() {
        bail!(
            "--require-confinement: this system lacks or refuses {lacking}; use Linux 5.13 or \
             later with Landlock and seccomp allowed, or leave out the flag"
        );
    }
    Ok(())
}

pub(super) fn warn_once(walls: &Walls) {
    static WARNING: Once = Once::new();
    if let Some(lacking) = walls.lacking() {
        WARNING.call_once(|| {
            tell(format!(
                "warning: this system lacks or refuses {lacking}, so a flaw in Wasmtime could let \
                 a guest out; `host run --require-confinement` refuses to run so"
            ));
        });
    }
}

/// Raises each wall that the system has, for this thread and those that it starts later.
/// Without `readable`, no file can be opened at all.
#[cfg(target_os = "linux")]
pub(super) fn raise(readable: Option<&[PathBuf]>) -> Walls {
    use crate::domain::Wall;

    // The order matters: the others need the first, and the last forbids the calls that raise them.
    let tried = [
        (
            Wall::NoNewPrivileges,
            rustix::thread::set_no_new_privs(true).is_ok(),
        ),
        (
            Wall::Landlock,
            files::restrict(readable.unwrap_or_default()).unwrap_or(false),
        ),
        (
            Wall::Seccomp,
            system_calls::restrict(readable.is_some()).is_ok(),
        ),
    ];
    let raised = tried.into_iter().filter(|(_, is_raised)| *is_raised);
    Walls(raised.map(|(wall, _)| wall).collect())
}

#[cfg(not(target_os = "linux"))]
pub(super) fn raise(_: Option<&[PathBuf]>) -> Walls {
    Walls::default()
}

/// Closes what the user's shell left open, such as the pipe of `--corpus <(...)`. No wall covers a
/// descriptor that is open already.
///
/// # Safety
/// Nothing in this process may own a descriptor above stderr.
pub(super) unsafe fn close_inherited() {
    // SAFETY: the caller promises that none of these has an owner.
    #[cfg(target_os = "linux")]
    if unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) } == 0 {
        return;
    }
    let entries = fs::read_dir("/dev/fd").into_iter().flatten();
    let open = entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    for descriptor in Vec::from_iter(open.filter(|descriptor| *descriptor > 2)) {
        // SAFETY: as above. The listing's own is closed by now, and closing it again only fails.
        unsafe { libc::close(descriptor) };
    }
}
