//! Where output goes: files that appear whole or not at all, and streams whose reader may have left.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufWriter, Write},
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use tempfile::NamedTempFile;

use crate::base::text::inert_lines;

/// Makes a write past `ulimit -f` an error like a full disk, after which scratch files are removed.
pub fn outlive_file_size_limit() {
    // Unlike ignoring the signal, a handler is not handed down to the programs that we start.
    extern "C" fn carry_on(_: libc::c_int) {}
    // SAFETY: the handler does nothing, which is safe wherever it interrupts.
    unsafe { libc::signal(libc::SIGXFSZ, carry_on as *const () as libc::sighandler_t) };
}

/// Fails now if [`write_file`] would fail on `path` later. It leaves nothing behind.
pub(super) fn check_writable(path: &Path) -> Result<()> {
    let target = resolve(path);
    if target.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        bail!(
            "cannot write {}: it is a folder; name a file inside it",
            path.display()
        );
    }
    let nearest = target.ancestors().skip(1).find(|folder| folder.exists());
    scratch_in(nearest.unwrap_or(Path::new("/"))).with_context(|| unwritable(path))?;
    Ok(())
}

/// Replaces `path` atomically, so that a failure leaves what was there. [`super::Claims`] says
/// whether a command may.
pub fn write_file(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> Result<()>,
) -> Result<()> {
    let fill = |file: File| -> Result<File> {
        let mut out = BufWriter::with_capacity(1 << 16, file);
        write(&mut out)?;
        Ok(out.into_inner().map_err(io::IntoInnerError::into_error)?)
    };
    let replace = || -> Result<()> {
        if is_stream(path) {
            return fill(File::options().append(true).open(path)?).map(drop);
        }
        let target = resolve(path);
        let folder = target.parent().context("it is a folder")?;
        fs::create_dir_all(folder)?;
        let (file, scratch) = scratch_in(folder)?.into_parts();
        if let Ok(old) = fs::metadata(&target) {
            file.set_permissions(old.permissions())?;
        }
        fill(file)?;
        Ok(scratch.persist(&target)?)
    };
    replace().with_context(|| unwritable(path))
}

/// Copies a file beside itself if it is about to be replaced by one with fewer `lines`, as a run of
/// fewer cases writes. Its lines were paid for.
pub fn keep_if_longer(path: &Path, lines: usize) -> Result<()> {
    let file = (!is_stream(path)).then(|| File::open(path).ok()).flatten();
    if file.is_none_or(|it| io::BufReader::new(it).split(b'\n').nth(lines).is_none()) {
        return Ok(());
    }
    let extension = path.extension().unwrap_or_default().display();
    let mut names = (1..).map(|it| path.with_extension(format!("earlier-{it}.{extension}")));
    let beside = names
        .find(|it| !it.exists())
        .expect("the numbers do not end");
    fs::copy(path, &beside).with_context(|| unwritable(&beside))?;
    tell(format!(
        "{} held more, which is kept in {}.",
        path.display(),
        beside.display()
    ));
    Ok(())
}

/// Writes to `path`, or to stdout without one.
pub fn write_to(
    path: Option<&Path>,
    write: impl FnOnce(&mut dyn Write) -> Result<()>,
) -> Result<()> {
    match path {
        Some(path) => write_file(path, |out| write(out)),
        None => {
            let mut out = BufWriter::new(Stdout);
            write(&mut out)?;
            out.flush().context("cannot write to stdout")
        }
    }
}

/// Prints text that is already inert.
pub fn print(text: &str) -> Result<()> {
    Stdout
        .write_all(text.as_bytes())
        .context("cannot write to stdout")
}

/// Writes a line of progress or diagnosis to stderr, made inert.
pub fn tell(message: impl AsRef<str>) {
    // With stderr gone, there is nowhere left to complain.
    let _ = writeln!(io::stderr(), "{}", inert_lines(message.as_ref()));
}

/// Stdout that swallows a closed pipe, so that `| head` does not change the exit code.
struct Stdout;

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut stdout = io::stdout().lock();
        match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error),
            _ => Ok(bytes.len()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A device or a pipe, such as /dev/stdout, must be written in place and never replaced.
pub(super) fn is_stream(path: &Path) -> bool {
    path.starts_with("/dev/fd")
        || ["/dev/stdout", "/dev/stderr"]
            .map(Path::new)
            .contains(&path)
        || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// The one name of a file that may not exist yet. A link is written through, and stays a link.
pub(super) fn resolve(path: &Path) -> PathBuf {
    fn follow(path: &Path, links_left: &mut u32) -> PathBuf {
        let mut real = PathBuf::new();
        for part in path.components() {
            if part == Component::ParentDir {
                real.pop();
                continue;
            }
            let next = real.join(part);
            real = match fs::read_link(&next) {
                Ok(target) if *links_left > 0 => {
                    *links_left -= 1;
                    follow(&real.join(target), links_left)
                }
                _ => next,
            };
        }
        real
    }
    follow(&std::path::absolute(path).unwrap_or(path.into()), &mut 40)
}

fn scratch_in(folder: &Path) -> io::Result<NamedTempFile> {
    // `create_new` gives the usual permissions, where `tempfile` would give private ones.
    tempfile::Builder::new()
        .prefix(".host-")
        .suffix(".tmp")
        .make_in(folder, |path| File::create_new(path))
}

fn unwritable(path: &Path) -> String {
    format!(
        "cannot write {} (choose another path, or free some space)",
        path.display()
    )
}
