//! From a guest's bytes to native code, by way of the cache.

use std::time::Instant;

use anyhow::Context;
use wasmtime::{
    Engine, Module,
    component::{Component, HasSelf, InstancePre, Linker},
};

use super::{
    LoadError, Setup, Wasm, bindings,
    cache::{Code, Entry},
    compiler::Failure,
    engine::{self, Layout},
    snapshot::{self, Split},
    state::State,
    wasi,
};
use crate::{output::tell, text::excerpt, types::Fingerprint};

pub struct Loaded {
    pub component: Component,
    /// What the component of a split guest imports.
    snapshot: Option<Module>,
}

impl Loaded {
    pub fn of(wasm: &Wasm, setup: &Setup) -> Result<Self, LoadError> {
        let (engine, layout) = engine::start(&setup.limits, setup.in_flight)?;
        let mut loader = Loader {
            engine,
            layout,
            setup,
            started: Instant::now(),
            caches: setup.compiler.cache,
        };
        if let Some(loaded) = loader.known(wasm) {
            return Ok(loaded);
        }
        match Split::of(wasm.bytes()).map(|split| loader.parts(wasm, &split)) {
            // The guest is blamed only for its own bytes.
            None | Some(Err(Failure::Invalid(_))) => loader.whole(wasm),
            Some(loaded) => loaded,
        }
        .map_err(Failure::into_load_error)
    }

    /// False for the import that the split added.
    pub fn is_own_import(&self, name: &str) -> bool {
        self.snapshot.is_none() || name != snapshot::IMPORT
    }

    pub fn link(&self, setup: &Setup) -> Result<InstancePre<State>, LoadError> {
        let mut linker = Linker::new(self.component.engine());
        let mut define = || {
            wasi::add_to_linker(&mut linker, setup.open_network_to.is_some())?;
            bindings::Handler::add_to_linker::<_, HasSelf<State>>(&mut linker, State::enter)?;
            if let Some(module) = &self.snapshot {
                linker.root().module(snapshot::IMPORT, module)?;
            }
            anyhow::Ok(())
        };
        define().context("cannot set up the linker")?;
        linker.instantiate_pre(&self.component).map_err(|error| {
            let cause = excerpt(&format!("{error:#}"), 400);
            LoadError::Incompatible(format!(
                "it cannot be linked ({cause}); import only WASI 0.2 and wit/handler.wit"
            ))
        })
    }
}

fn snapshot_name(wasm: &Wasm) -> String {
    format!("snapshot-{}", wasm.sha256())
}

struct Loader<'a> {
    engine: Engine,
    layout: Layout,
    setup: &'a Setup,
    /// All parts of a guest share one time limit.
    started: Instant,
    caches: bool,
}

impl Loader<'_> {
    /// A guest that has been compiled before, which need not be split again.
    fn known(&self, wasm: &Wasm) -> Option<Loaded> {
        let snapshot: Option<Module> = self.cached(&snapshot_name(wasm));
        let code = snapshot.as_ref().map_or(Some(wasm.sha256()), Module::name);
        Some(Loaded {
            component: self.cached(code?)?,
            snapshot,
        })
    }

    fn whole(&mut self, wasm: &Wasm) -> Result<Loaded, Failure> {
        Ok(Loaded {
            component: self.compile(wasm.sha256(), wasm.bytes())?,
            snapshot: None,
        })
    }

    fn parts(&mut self, wasm: &Wasm, split: &Split) -> Result<Loaded, Failure> {
        let code = format!("code-{}", Fingerprint::default().add(&split.code).hex());
        let component = match self.cached(&code) {
            Some(component) => component,
            None => self.compile(&code, &split.code)?,
        };
        // Under the name of its code, the snapshot leads `known` to it.
        let snapshot = self.compile(&snapshot_name(wasm), &split.snapshot(&code))?;
        Ok(Loaded {
            component,
            snapshot: Some(snapshot),
        })
    }

    fn cached<T: Code>(&self, name: &str) -> Option<T> {
        let entry = self.caches.then(|| Entry::of(name, &self.engine))?;
        entry.ok()?.load(&self.engine)
    }

    fn compile<T: Code>(&mut self, name: &str, wasm: &[u8]) -> Result<T, Failure> {
        let (engine, Setup { compiler, halt, .. }) = (&self.engine, self.setup);
        let code = compiler.compile(wasm, self.layout, self.started, halt)?;
        let keep = |entry: Entry| entry.store(&code).map(|()| entry.load(engine));
        match self.caches.then(|| Entry::of(name, engine).and_then(keep)) {
            // Mapped from the file, its memory image is shared by all instances without a copy.
            Some(Ok(Some(code))) => return Ok(code),
            Some(Err(error)) => {
                tell(format!(
                    "warning: the compiled guest is not cached: {error:#}"
                ));
                self.caches = false;
            }
            _ => {}
        }
        // SAFETY: the bytes come through a pipe from our own compiler, which ran with these settings.
        unsafe { T::from_bytes(engine, &code) }.map_err(|error| {
            let cause = excerpt(&format!("{error:#}"), 400);
            LoadError::Incompatible(format!("it does not fit the sandbox ({cause})")).into()
        })
    }
}
