//! The model's files, read through WASI.

use std::{fmt::Display, sync::Mutex};

use serde_json::Value;
use wasip2::{
    filesystem::{
        preopens::get_directories,
        types::{DescriptorFlags, ErrorCode, OpenFlags, PathFlags},
    },
    io::streams::OutputStream,
};

use crate::Result;

/// The name of the file that is being worked on.
static CURRENT: Mutex<String> = Mutex::new(String::new());

pub struct Source {
    /// As the user knows it.
    pub name: String,
    /// From the sandbox's root.
    path: String,
}

impl Source {
    pub fn of(named: &Value) -> Option<Self> {
        Some(Self {
            name: named["name"].as_str()?.into(),
            path: named["path"].as_str()?.into(),
        })
    }

    pub fn blame(&self, why: impl Display) -> String {
        format!("{}: {why}", self.name)
    }

    /// A panic from now on is put down to this file.
    pub fn enter(&self) {
        if let Ok(mut current) = CURRENT.lock() {
            current.clone_from(&self.name);
        }
    }

    pub fn bytes(&self) -> Result<Vec<u8>> {
        self.enter();
        let bytes = read(&self.path);
        let bytes =
            bytes.map_err(|code| self.blame(format!("cannot read it ({})", code.name())))?;
        if bytes.starts_with(b"version https://git-lfs") {
            return Err(self.blame("it is a Git LFS pointer; fetch the file with `git lfs pull`"));
        }
        Ok(bytes)
    }

    pub fn text(&self) -> Result<String> {
        let text = String::from_utf8(self.bytes()?).ok();
        let text = text.filter(|text| !text.contains('\0'));
        let mut text = text.ok_or_else(|| self.blame("it is not UTF-8; save it as UTF-8"))?;
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        Ok(text)
    }

    pub fn json(&self) -> Result<Value> {
        serde_json::from_str(&self.text()?)
            .map_err(|why| self.blame(format!("it is not valid JSON ({why}); download it again")))
    }
}

fn read(path: &str) -> std::result::Result<Vec<u8>, ErrorCode> {
    let root = get_directories().into_iter().find(|(_, name)| name == "/");
    let (root, _) = root.ok_or(ErrorCode::NoEntry)?;
    let follow = PathFlags::SYMLINK_FOLLOW;
    let file = root.open_at(follow, path, OpenFlags::empty(), DescriptorFlags::READ)?;
    let size = usize::try_from(file.stat()?.size).or(Err(ErrorCode::FileTooLarge))?;
    let mut bytes = Vec::with_capacity(size);
    while bytes.len() < size {
        match file.read((size - bytes.len()) as u64, bytes.len() as u64)? {
            (chunk, _) if chunk.is_empty() => break,
            (chunk, _) => bytes.extend_from_slice(&chunk),
        }
    }
    Ok(bytes)
}

pub fn print(stream: OutputStream, text: &str) {
    for chunk in text.as_bytes().chunks(4096) {
        // With the stream closed, there is nowhere left to complain.
        let _ = stream.blocking_write_and_flush(chunk);
    }
}

/// A damaged file can panic a library, and the trap alone would not say which.
pub fn name_the_file_in_panics() {
    std::panic::set_hook(Box::new(|panic| {
        let name = CURRENT.try_lock().map(|it| it.clone()).unwrap_or_default();
        let why = panic.payload_as_str().unwrap_or_default();
        let message = format!("{name}: it is damaged or unsupported ({why})");
        print(wasip2::cli::stderr::get_stderr(), &message);
    }));
}
