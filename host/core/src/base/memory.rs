//! Peak resident memory, in bytes.

use std::{fs::File, os::unix::fs::FileExt, sync::LazyLock};

/// The most memory that this process has ever had resident. A process that is to be confined
/// must ask once beforehand.
pub fn peak() -> u64 {
    // On Linux, `getrusage` starts from the peak of whichever program started this one.
    static STATUS: LazyLock<Option<File>> = LazyLock::new(|| File::open("/proc/self/status").ok());
    let from_proc = || {
        let mut status = [0; 8 << 10];
        let length = STATUS.as_ref()?.read_at(&mut status, 0).ok()?;
        let status = String::from_utf8_lossy(&status[..length]);
        let line = status.lines().find_map(|it| it.strip_prefix("VmHWM:"))?;
        line.trim_end_matches("kB").trim().parse::<u64>().ok()
    };
    from_proc().map_or_else(|| max_resident(libc::RUSAGE_SELF), |kib| kib << 10)
}

/// The same for the largest of the children that have ended.
pub fn peak_of_children() -> u64 {
    max_resident(libc::RUSAGE_CHILDREN)
}

fn max_resident(who: libc::c_int) -> u64 {
    // SAFETY: `rusage` holds only integers, so zeroes are valid, and the call writes nothing else.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        libc::getrusage(who, &mut usage);
        usage
    };
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    usage.ru_maxrss as u64 * unit
}
