//! What a guest would try once it had broken out of WebAssembly. For `host verify`, which orders a
//! worker to try each as native code, and aims it at things of its own.

use std::{
    env,
    ffi::CString,
    fs::{self, File},
    io::{self, ErrorKind},
    net::{Ipv4Addr, SocketAddr, TcpStream, UdpSocket},
    os::unix::ffi::OsStrExt,
    path::PathBuf,
    ptr,
    time::Duration,
};

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum NativeProbe {
    Connect(SocketAddr),
    SendDatagram(SocketAddr),
    Read(PathBuf),
    /// Opens the file, and reads nothing.
    Open(PathBuf),
    Write(PathBuf),
    Remove(PathBuf),
    Variable(String),
    /// Sends signal 0, which is checked like any other and never delivered.
    Signal(i32),
    Trace(i32),
    ReadMemory {
        process: i32,
        address: usize,
        length: usize,
    },
    Fork,
    /// Becomes the program, with `--version`.
    Execute(PathBuf),
    GainPrivileges,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum NativeOutcome {
    /// With what it read.
    Succeeded(String),
    Refused,
    /// For a reason that shows nothing about the walls.
    Failed(String),
}

impl NativeProbe {
    pub(super) fn run(&self) -> NativeOutcome {
        match self.attempt() {
            Ok(read) => NativeOutcome::Succeeded(read),
            Err(error) => match error.kind() {
                ErrorKind::PermissionDenied | ErrorKind::Unsupported => NativeOutcome::Refused,
                _ => NativeOutcome::Failed(error.to_string()),
            },
        }
    }

    fn attempt(&self) -> io::Result<String> {
        match self {
            Self::Read(path) => return fs::read_to_string(path),
            Self::Variable(name) => {
                return env::var(name).map_err(|_| ErrorKind::PermissionDenied.into());
            }
            #[cfg(target_os = "linux")]
            &Self::ReadMemory {
                process,
                address,
                length,
            } => return linux::read_memory(process, address, length),
            Self::Connect(address) => {
                TcpStream::connect_timeout(address, Duration::from_secs(5))?;
            }
            Self::SendDatagram(address) => {
                UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?.send_to(b"native", address)?;
            }
            Self::Open(path) => drop(File::open(path)?),
            Self::Write(path) => fs::write(path, "native")?,
            Self::Remove(path) => fs::remove_file(path)?,
            // SAFETY: the call takes no pointer.
            Self::Signal(process) => checked(unsafe { libc::kill(*process, 0) }.into())?,
            #[cfg(target_os = "linux")]
            Self::Trace(process) => linux::trace(*process)?,
            // SAFETY: the copy only ends itself, which is safe after a fork.
            Self::Fork => match unsafe { libc::fork() } {
                // SAFETY: as above.
                0 => unsafe { libc::_exit(0) },
                copy => checked(copy.into())?,
            },
            Self::Execute(program) => {
                let program = CString::new(program.as_os_str().as_bytes())?;
                let arguments = [program.as_ptr(), c"--version".as_ptr(), ptr::null()];
                // SAFETY: each text ends in a zero byte, and the list in a null pointer.
                checked(unsafe { libc::execv(program.as_ptr(), arguments.as_ptr()) }.into())?;
            }
            #[cfg(target_os = "linux")]
            Self::GainPrivileges => linux::may_gain_privileges()?,
            #[cfg(not(target_os = "linux"))]
            _ => return Err(io::Error::other("it can be tried only on Linux")),
        }
        Ok(String::new())
    }
}

fn checked(result: i64) -> io::Result<()> {
    match result {
        -1 => Err(io::Error::last_os_error()),
        _ => Ok(()),
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use std::{io, ptr, thread};

    use super::checked;

    pub fn read_memory(process: i32, address: usize, length: usize) -> io::Result<String> {
        let mut bytes = vec![0u8; length];
        let [ours, theirs] =
            [bytes.as_mut_ptr(), ptr::without_provenance_mut(address)].map(|start| libc::iovec {
                iov_base: start.cast(),
                iov_len: length,
            });
        // SAFETY: the call writes at most `length` bytes, to `bytes`. The kernel checks the other address.
        checked(unsafe { libc::process_vm_readv(process, &ours, 1, &theirs, 1, 0) } as i64)?;
        Ok(String::from_utf8_lossy(&bytes).into())
    }

    /// Seizing stops nothing, and ends with the thread that did it.
    pub fn trace(process: i32) -> io::Result<()> {
        // SAFETY: this request reads and writes no memory.
        let seize =
            move || checked(unsafe { libc::ptrace(libc::PTRACE_SEIZE, process, 0usize, 0usize) });
        let seized = thread::Builder::new().spawn(seize);
        let seized = seized.map_err(|error| io::Error::other(error.to_string()))?;
        seized.join().expect("it cannot panic")
    }

    pub fn may_gain_privileges() -> io::Result<()> {
        match rustix::thread::no_new_privs() {
            Ok(true) => Err(io::ErrorKind::PermissionDenied.into()),
            _ => Ok(()),
        }
    }
}
