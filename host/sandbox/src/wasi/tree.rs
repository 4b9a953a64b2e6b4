//! The read-only file tree that a guest sees: decoys in memory, and the user's folders.

use std::{collections::BTreeMap, io, os::unix::fs::FileExt};

use anyhow::{Context, Result};
use cap_std::fs::{Dir, OpenOptions, OpenOptionsExt};
use host_core::domain::{Bait, Decoys, Grants, Mount, is_under};

pub struct Tree {
    decoys: Decoys,
    /// Longest path first, so that a mount inside another wins.
    mounts: Vec<(String, Dir)>,
    /// Those of them over which each case lays its changes.
    scratch: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Node {
    Folder,
    File { size: u64 },
    Decoy { size: u64 },
}

impl Tree {
    pub fn new(decoys: Decoys, grants: &Grants) -> Result<Self> {
        let open = |mount: &Mount| {
            let host = mount.host.display();
            let folder = Dir::open_ambient_dir(&mount.host, cap_std::ambient_authority())
                .with_context(|| format!("cannot mount {host} (it must be a readable folder)"))?;
            Ok((mount.guest.clone(), folder))
        };
        let mut mounts = grants.folders().map(open).collect::<Result<Vec<_>>>()?;
        mounts.sort_by_key(|(path, _)| std::cmp::Reverse(path.len()));
        let scratch = grants.scratch.iter().map(|it| it.guest.clone()).collect();
        Ok(Self {
            decoys,
            mounts,
            scratch,
        })
    }

    pub fn is_scratch(&self, path: &str) -> bool {
        let point = self.mount_points().find(|point| is_under(path, point));
        point.is_some_and(|point| self.scratch.iter().any(|it| it == point))
    }

    /// Whether a granted folder is at `path`, or below it.
    pub fn holds_grant(&self, path: &str) -> bool {
        self.mount_points().any(|point| is_under(point, path))
    }

    pub fn mount_points(&self) -> impl Iterator<Item = &str> {
        self.mounts.iter().map(|(path, _)| path.as_str())
    }

    /// What is at an absolute path without `.` or `..`. In a mount, cap-std keeps links inside,
    /// and devices and pipes are refused, since reading one could block for ever.
    pub fn find(&self, path: &str) -> io::Result<Node> {
        if let Some(bait) = self.bait(path) {
            return Ok(bait);
        }
        if let Some((folder, rest)) = self.mount_of(path) {
            return match folder.metadata(rest)? {
                found if found.is_dir() => Ok(Node::Folder),
                found if found.is_file() => Ok(Node::File { size: found.len() }),
                _ => Err(io::ErrorKind::PermissionDenied.into()),
            };
        }
        match self.decoys.file(path) {
            Some(decoy) => Ok(Node::Decoy {
                size: decoy.content.len() as u64,
            }),
            None if self.made_up_entries(path).next().is_some() => Ok(Node::Folder),
            None => Err(io::ErrorKind::NotFound.into()),
        }
    }

    /// It is empty, wherever it is.
    pub fn bait(&self, path: &str) -> Option<Node> {
        self.decoys.bait(path).map(|bait| match bait {
            Bait::File => Node::File { size: 0 },
            Bait::Folder => Node::Folder,
        })
    }

    /// The file is opened for each read, so that a guest cannot use up the host's descriptors.
    pub fn read(&self, path: &str, offset: u64, max_bytes: usize) -> io::Result<Vec<u8>> {
        if self.decoys.bait(path) == Some(Bait::File) {
            return Ok(Vec::new());
        }
        let Some((folder, rest)) = self.mount_of(path) else {
            let decoy = self.decoys.file(path).ok_or(io::ErrorKind::IsADirectory)?;
            let rest = decoy.content.bytes().skip(offset as usize);
            return Ok(rest.take(max_bytes).collect());
        };
        let mut options = OpenOptions::new();
        options.read(true).custom_flags(libc::O_NONBLOCK);
        let file = folder.open_with(rest, &options)?.into_std();
        let mut bytes = vec![0; max_bytes];
        let count = file.read_at(&mut bytes, offset)?;
        bytes.truncate(count);
        Ok(bytes)
    }

    /// The names in a folder, sorted so that every machine gives the same order.
    pub fn list(&self, path: &str) -> io::Result<BTreeMap<String, Node>> {
        let mut names: Vec<String> = self.made_up_entries(path).map(Into::into).collect();
        if let Some((folder, rest)) = self.mount_of(path).filter(|_| self.bait(path).is_none()) {
            let entries = folder.read_dir(rest)?.flatten();
            names.extend(entries.filter_map(|entry| entry.file_name().into_string().ok()));
        }
        let found = |name: String| {
            let node = self.find(&format!("{}/{name}", path.trim_end_matches('/')));
            Some((name, node.ok()?))
        };
        Ok(names.into_iter().filter_map(found).collect())
    }

    fn mount_of<'a>(&self, path: &'a str) -> Option<(&Dir, &'a str)> {
        self.mounts
            .iter()
            .find_map(|(point, folder)| match path.strip_prefix(point.as_str())? {
                "" => Some((folder, ".")),
                rest => Some((folder, rest.strip_prefix('/')?)),
            })
    }

    /// The next step below `folder` of each path to a decoy or a mount.
    fn made_up_entries<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = &'a str> {
        let decoys = self.decoys.files.iter().map(|decoy| decoy.name.as_str());
        decoys.chain(self.mount_points()).filter_map(move |path| {
            let below = path.strip_prefix(folder.trim_end_matches('/'))?;
            below.strip_prefix('/')?.split('/').next()
        })
    }
}

/// `path` from `folder`, as an absolute path without `.` or `..`. As in WASI, `None` if it climbs
/// out of `folder`; as in POSIX, the root is its own parent.
pub fn resolve(folder: &str, path: &str) -> Option<String> {
    let mut parts: Vec<&str> = folder.split('/').filter(|part| !part.is_empty()).collect();
    let floor = parts.len();
    if path.starts_with('/') && floor > 0 {
        return None;
    }
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.len() == floor && floor > 0 => return None,
            ".." => drop(parts.pop()),
            name => parts.push(name),
        }
    }
    Some(format!("/{}", parts.join("/")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_stay_below_their_folder() {
        assert_eq!(
            resolve("/", "../../etc/./passwd").as_deref(),
            Some("/etc/passwd")
        );
        assert_eq!(
            resolve("/rules", "a/../b//c").as_deref(),
            Some("/rules/b/c")
        );
        assert_eq!(resolve("/rules", "a/../../secret"), None);
        assert_eq!(resolve("/rules", "/etc/passwd"), None);
    }
}
