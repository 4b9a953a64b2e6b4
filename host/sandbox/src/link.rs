//! From native code to a guest that is linked.

use std::{
    ffi::OsString,
    fs::{self, File},
    hash::{DefaultHasher, Hash, Hasher},
    os::fd::AsRawFd,
    path::PathBuf,
};

use anyhow::{Context, Result};
use host_core::{
    base::{memory, text::excerpt},
    domain::Kind,
    process::Parent,
};
use serde::{Deserialize, Serialize};
use wasmtime::{
    Engine, Module,
    component::{Component, HasSelf, Linker},
};

use super::{
    GuestSetup, MemoryLayout, State, bindings, engine, exports::Exports, guest::Guest, matrices,
    setup, snapshot, startup, stdio, ticker, wasi,
};

const MAX_LISTED: usize = 200;

/// Changes what a guest is linked to. Only a test's own worker does, to show that `verify` can fail.
pub type Extension = fn(&mut Linker<State>) -> wasmtime::Result<()>;

/// Native code that our compiler made.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Image {
    /// In the cache. Mapped from there, it is shared by all workers and instances without a copy.
    File(OsString),
    /// The parent sends it as the next frame.
    Sent,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Interface {
    pub imports: Vec<String>,
    pub exports: Vec<String>,
    /// Our interfaces among the exports, or why the component cannot be run.
    pub kinds: Result<Vec<Kind>, String>,
}

/// The engine of a worker process.
pub struct Sandbox {
    parent: &'static Parent,
    engine: Engine,
    pub layout: MemoryLayout,
    setup: GuestSetup,
}

impl Sandbox {
    pub fn start(parent: &'static Parent, setup: GuestSetup) -> Result<Self> {
        let (engine, layout) = engine::start(&setup.limits)?;
        // This opens a descriptor, which it could not do behind the walls.
        memory::peak();
        Ok(Self {
            parent,
            engine,
            layout,
            setup,
        })
    }

    /// Equal where the same native code fits.
    pub fn settings_hash(&self) -> u64 {
        let mut hash = DefaultHasher::new();
        self.engine.precompile_compatibility_hash().hash(&mut hash);
        hash.finish()
    }

    /// Confines the process, and so can be called only once. The inner error says why the code does
    /// not fit. The guest is absent if it is no handler.
    pub fn link(
        &self,
        code: &Image,
        snapshot: Option<&Image>,
        segment_bytes: u64,
        extension: Extension,
    ) -> Result<Result<(Interface, Option<Guest>), String>> {
        let (code, snapshot) = (Pinned::of(code), snapshot.map(Pinned::of));
        self.confine([&code].into_iter().chain(&snapshot))?;
        let component = self.load(
            &code.image,
            Component::deserialize_file,
            Component::deserialize,
        )?;
        let snapshot = snapshot
            .map(|it| self.load(&it.image, Module::deserialize_file, Module::deserialize))
            .transpose()?;
        let (component, snapshot) = match (component, snapshot.transpose()) {
            (Ok(component), Ok(snapshot)) => (component, snapshot),
            (Err(error), _) | (_, Err(error)) => {
                let cause = cause(&error);
                return Ok(Err(format!("it does not fit the sandbox ({cause})")));
            }
        };
        let mut linker = Linker::new(&self.engine);
        wasi::add_to_linker(&mut linker)?;
        bindings::Handler::add_to_linker::<_, HasSelf<State>>(&mut linker, State::enter)?;
        matrices::add_to_linker(&mut linker)?;
        setup::add_to_linker(&mut linker)?;
        stdio::add_to_linker(&mut linker)?;
        if let Some(module) = &snapshot {
            linker.root().module(snapshot::IMPORT, module)?;
        }
        extension(&mut linker)?;
        let bound = (linker.instantiate_pre(&component))
            .map_err(|error| {
                let cause = cause(&error);
                format!("it cannot be linked ({cause}); import only WASI 0.2 and wit/handler.wit")
            })
            .and_then(|linked| Ok((Exports::bind(&linked)?, linked)));
        let ty = component.component_type();
        let imports = ty.imports(&self.engine).map(|(name, _)| name);
        let exports = ty.exports(&self.engine).map(|(name, _)| name);
        let interface = Interface {
            imports: listed(imports.filter(|name| snapshot.is_none() || *name != snapshot::IMPORT)),
            exports: listed(exports.filter(|name| !startup::is_added(name))),
            kinds: (bound.as_ref().map(|(exports, _)| exports.kinds.clone())).map_err(Clone::clone),
        };
        let Ok((exports, linked)) = bound else {
            return Ok(Ok((interface, None)));
        };
        let guest = Guest {
            linked,
            exports,
            surroundings: self.setup.surroundings(segment_bytes)?.into(),
        };
        Ok(Ok((interface, Some(guest))))
    }

    /// Leaves readable the granted folders and this guest's code, and no other entry of the cache.
    fn confine<'a>(&self, code: impl Iterator<Item = &'a Pinned>) -> Result<()> {
        let files = code.filter_map(|pinned| match &pinned.image {
            Image::File(path) => Some(PathBuf::from(path)),
            Image::Sent => None,
        });
        let mounts = self.setup.grants.folders().map(|it| it.host.clone());
        ticker::start(self.engine.clone(), self.parent)?;
        self.parent.confine(&Vec::from_iter(files.chain(mounts)))
    }

    fn load<'a, T>(
        &self,
        image: &'a Image,
        from_file: unsafe fn(&Engine, &'a OsString) -> wasmtime::Result<T>,
        from_bytes: unsafe fn(&Engine, Vec<u8>) -> wasmtime::Result<T>,
    ) -> Result<wasmtime::Result<T>> {
        let bytes = match image {
            Image::Sent => self.parent.receive_bytes(),
            // SAFETY: the parent has checked that the file is our compiler's output and that only
            // this user can write it. Another run may replace it, but only by rename and with such output.
            Image::File(path) => match unsafe { from_file(&self.engine, path) } {
                Ok(code) => return Ok(Ok(code)),
                // The cache may lie on a file system that maps no code.
                Err(_) => fs::read(path).context("cannot read the compiled guest")?,
            },
        };
        // SAFETY: the bytes are those of that file, or come from our compiler by way of the parent.
        Ok(unsafe { from_bytes(&self.engine, bytes) })
    }
}

/// An image under a name that stays with its file. Another run may put a new file at the old name,
/// and the walls would refuse that one.
struct Pinned {
    image: Image,
    _file: Option<File>,
}

impl Pinned {
    fn of(image: &Image) -> Self {
        let file = match image {
            Image::File(path) => File::open(path).ok(),
            Image::Sent => None,
        };
        let name = file
            .as_ref()
            .map(|file| format!("/proc/self/fd/{}", file.as_raw_fd()));
        let name = name.filter(|name| fs::exists(name).unwrap_or(false));
        Self {
            image: name.map_or_else(|| image.clone(), |name| Image::File(name.into())),
            _file: file,
        }
    }
}

fn cause(error: &wasmtime::Error) -> String {
    excerpt(&format!("{error:#}"), 400)
}

fn listed<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let names = names.take(MAX_LISTED);
    names.map(|name| excerpt(name, 200)).collect()
}
