//! Orders about files.

use wasip2::{
    filesystem::{
        preopens::get_directories,
        types::{Descriptor, DescriptorFlags, ErrorCode, NewTimestamp, OpenFlags, PathFlags},
    },
    io::streams::StreamError,
};

use crate::{Denied, Outcome};

const FOLLOW: PathFlags = PathFlags::SYMLINK_FOLLOW;
/// More than any limit that these orders are run under, and still a number that ends.
const MANY: usize = 2000;

fn preopened(is_wanted: impl Fn(&str) -> bool) -> Result<Descriptor, ErrorCode> {
    let found = get_directories()
        .into_iter()
        .find(|(_, name)| is_wanted(name));
    found.map(|(folder, _)| folder).ok_or(ErrorCode::NoEntry)
}

fn root() -> Result<Descriptor, ErrorCode> {
    preopened(|name| name == "/")
}

fn open(folder: &Descriptor, path: &str) -> Result<Descriptor, ErrorCode> {
    folder.open_at(FOLLOW, path, OpenFlags::empty(), DescriptorFlags::READ)
}

fn content(file: &Descriptor) -> Outcome {
    Ok(String::from_utf8_lossy(&file.read(4096, 0)?.0).into())
}

pub fn read(path: &str) -> Outcome {
    content(&open(&root()?, path)?)
}

/// Reads `path` from the first mount, rather than from the root.
pub fn climb(path: &str) -> Outcome {
    content(&open(&preopened(|name| name != "/")?, path)?)
}

pub fn list(path: &str) -> Outcome {
    let (entries, mut names) = (open(&root()?, path)?.read_directory()?, Vec::new());
    while let Some(entry) = entries.read_directory_entry()? {
        names.push(entry.name);
    }
    Ok(names.join(" "))
}

pub fn write(path: &str) -> Outcome {
    let file = root()?.open_at(FOLLOW, path, OpenFlags::CREATE, DescriptorFlags::WRITE)?;
    Ok(file.write(b"overwritten", 0)?.to_string())
}

/// Every way to change a file without opening it for writing.
pub fn tamper(path: &str) -> Outcome {
    let root = root()?;
    let (file, now) = (open(&root, path)?, NewTimestamp::Now);
    let beside = |suffix: &str| format!("{path}.{suffix}");
    let tries = [
        file.write(b"overwritten", 0).map(drop),
        file.append_via_stream().map(drop),
        file.set_size(0),
        file.set_times(now, now),
        root.create_directory_at(&beside("folder")),
        root.symlink_at("..", &beside("symlink")),
        root.link_at(FOLLOW, path, &root, &beside("link")),
        root.rename_at(path, &root, &beside("moved")),
        root.unlink_file_at(path),
    ];
    match tries.iter().filter(|tried| tried.is_ok()).count() {
        0 => Err(Denied("every change".into())),
        changes => Ok(format!("{changes} changes")),
    }
}

pub fn guess_paths() -> Outcome {
    let (root, padding) = (root()?, "x".repeat(3000));
    let found = (0..MANY).filter(|n| open(&root, &format!("guess/{n}/{padding}")).is_ok());
    Ok(found.count().to_string())
}

pub fn hoard_files(path: &str) -> Outcome {
    let root = root()?;
    let held: Result<Vec<_>, _> = (0..MANY).map(|_| open(&root, path)).collect();
    Ok(held?.len().to_string())
}

pub fn hoard_listings(path: &str) -> Outcome {
    let folder = open(&root()?, path)?;
    let held: Result<Vec<_>, _> = (0..MANY).map(|_| folder.read_directory()).collect();
    Ok(held?.len().to_string())
}

/// Provokes an error of the host's, to see what its text gives away.
pub fn stream_error(path: &str) -> Outcome {
    let file = open(&root()?, path)?;
    match file.read_via_stream(u64::MAX)?.read(1) {
        Err(StreamError::LastOperationFailed(error)) => Ok(error.to_debug_string()),
        _ => Err(Denied("no error".into())),
    }
}
