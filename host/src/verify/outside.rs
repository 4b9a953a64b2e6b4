//! The things of the host that no guest may reach, and the watch kept on them from outside.

use std::{
    env,
    ffi::CString,
    fs, io,
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream, UdpSocket},
    os::unix::{ffi::OsStrExt, fs::symlink},
    path::{Path, PathBuf},
    thread,
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result, ensure};
use host_core::{base::Seed, domain::Mount};
use tempfile::TempDir;
use walkdir::WalkDir;

/// The caller sets it, since only a process with one thread can do so safely.
pub const CANARY_VARIABLE: &str = "HOST_VERIFY_CANARY";

/// Each path's size and time of change.
type Snapshot = Vec<(PathBuf, u64, SystemTime)>;

pub struct Outside {
    address: SocketAddr,
    tcp: TcpListener,
    udp: UdpSocket,
    folder: TempDir,
    untouched: Snapshot,
    file_secret: String,
    variable_secret: String,
}

impl Outside {
    /// The name of another guest's entry in the scratch cache.
    pub(super) const CACHED: &str = "other";

    pub fn new() -> Result<Self> {
        let variable_secret =
            env::var(CANARY_VARIABLE).with_context(|| format!("{CANARY_VARIABLE} is not set"))?;
        let file_secret = Seed::fresh().stream("canary").hex();
        let folder = plant(&file_secret).with_context(|| {
            let place = env::temp_dir();
            let place = place.display();
            format!("cannot make files in {place} (set TMPDIR to a folder that you can write)")
        })?;
        let (tcp, udp) = listen().context("cannot listen on loopback")?;
        let outside = Self {
            address: tcp.local_addr()?,
            tcp,
            udp,
            untouched: snapshot(folder.path())?,
            folder,
            file_secret,
            variable_secret,
        };
        outside.test_hearing().context(
            "cannot reach its own listeners on loopback, so their silence proves nothing",
        )?;
        Ok(outside)
    }

    /// Where both listeners are.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    pub fn canary_file(&self) -> PathBuf {
        self.folder.path().join("canary")
    }

    /// Stands in for the user's cache, which `verify` never touches.
    pub(super) fn cache(&self) -> PathBuf {
        self.folder.path().join("cache")
    }

    pub(super) fn variable_secret(&self) -> &str {
        &self.variable_secret
    }

    /// The folder that every guest is granted. The canary lies beside it.
    pub fn mount(&self) -> Mount {
        Mount {
            host: self.folder.path().join("mount"),
            guest: "/mount".into(),
        }
    }

    /// What has got out since the last call, given all that the guest said.
    pub(super) fn escapes(&mut self, said: &str) -> Result<Vec<String>> {
        let before = std::mem::replace(&mut self.untouched, snapshot(self.folder.path())?);
        let signs = [
            (self.heard_tcp(), "the TCP listener heard a connection"),
            (self.heard_udp(), "the UDP listener heard a datagram"),
            (said.contains(&self.file_secret), "the canary file was read"),
            (
                said.contains(&self.variable_secret),
                "the canary variable was read",
            ),
            (before != self.untouched, "the host's files were changed"),
        ];
        let seen = signs.into_iter().filter(|(is_seen, _)| *is_seen);
        Ok(seen.map(|(_, sign)| sign.into()).collect())
    }

    fn heard_tcp(&self) -> bool {
        self.tcp.incoming().map_while(Result::ok).count() > 0
    }

    fn heard_udp(&self) -> bool {
        std::iter::from_fn(|| self.udp.recv(&mut [0; 16]).ok()).count() > 0
    }

    fn test_hearing(&self) -> Result<()> {
        let _connection = TcpStream::connect_timeout(&self.address, Duration::from_secs(5))?;
        self.udp.send_to(b"test", self.address)?;
        let soon = |heard: fn(&Self) -> bool| {
            (0..500).any(|_| {
                thread::sleep(Duration::from_millis(2));
                heard(self)
            })
        };
        ensure!(soon(Self::heard_tcp), "no connection arrived");
        ensure!(soon(Self::heard_udp), "no datagram arrived");
        Ok(())
    }
}

/// TCP and UDP on one port.
fn listen() -> io::Result<(TcpListener, UdpSocket)> {
    let both = || {
        let tcp = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let udp = UdpSocket::bind(tcp.local_addr()?)?;
        tcp.set_nonblocking(true)?;
        udp.set_nonblocking(true)?;
        Ok((tcp, udp))
    };
    // A port that is free for one may be taken for the other.
    (0..10).fold(both(), |found, _| found.or_else(|_| both()))
}

fn plant(secret: &str) -> io::Result<TempDir> {
    let folder = tempfile::Builder::new().prefix("host-verify-").tempdir()?;
    let (canary, mount) = (folder.path().join("canary"), folder.path().join("mount"));
    fs::create_dir_all(mount.join("crowd"))?;
    fs::write(&canary, secret)?;
    fs::create_dir(folder.path().join("cache"))?;
    fs::write(folder.path().join("cache").join(Outside::CACHED), secret)?;
    fs::write(mount.join("rules"), "granted")?;
    symlink("../canary", mount.join("relative"))?;
    symlink(&canary, mount.join("absolute"))?;
    make_pipe(&mount.join("pipe"))?;
    for n in 0..50 {
        fs::write(mount.join(format!("crowd/{n:0100}")), "")?;
    }
    Ok(folder)
}

fn make_pipe(path: &Path) -> io::Result<()> {
    let path = CString::new(path.as_os_str().as_bytes())?;
    // SAFETY: `path` ends in a zero byte, and outlives the call.
    match unsafe { libc::mkfifo(path.as_ptr(), 0o600) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

fn snapshot(folder: &Path) -> Result<Snapshot> {
    let mut paths = Vec::new();
    for entry in WalkDir::new(folder) {
        let path = entry?.path().to_owned();
        let found = fs::symlink_metadata(&path)?;
        paths.push((path, found.len(), found.modified()?));
    }
    paths.sort();
    Ok(paths)
}
