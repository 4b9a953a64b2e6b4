//! One component's workers, each lent to one case at a time.

use std::{
    ops::{Deref, DerefMut},
    path::Path,
    sync::{Arc, Mutex},
};

use anyhow::{Error, Result, anyhow, ensure};
use host_core::{
    base::{
        Progress, lock,
        text::{excerpt, list},
    },
    domain::{Kind, LoadError, Stop},
};
use host_results::HandlerInfo;
use host_sandbox::worker::{Conditions, LoadedGuest, Wasm, Worker};

pub struct Pool {
    guest: LoadedGuest,
    idle: Mutex<Vec<Worker>>,
}

impl Pool {
    /// The component goes by its file's name.
    pub fn load(
        path: &Path,
        kind: Kind,
        conditions: &Conditions,
    ) -> Result<(Arc<Self>, HandlerInfo)> {
        let wasm = Wasm::read(path).map_err(flatten)?;
        let name = excerpt(&path.file_stem().unwrap_or_default().to_string_lossy(), 100);
        let _progress = Progress::spinner(&format!("Compiling {name}"));
        let guest = LoadedGuest::load(&wasm, conditions, |_| ()).map_err(flatten)?;
        let kinds = guest.interface.kinds.clone().map_err(Error::msg)?;
        ensure!(
            kinds.contains(&kind),
            "it exports {} and no `{kind}`; make one with `host build`",
            list(kinds)
        );
        let (sha256, idle) = (Some(wasm.sha256), Mutex::default());
        Ok((Arc::new(Self { guest, idle }), HandlerInfo { name, sha256 }))
    }

    pub fn lend(self: &Arc<Self>) -> Result<Lent, Stop> {
        let idle = lock(&self.idle).pop();
        let worker = idle.map_or_else(|| self.guest.worker(), Ok);
        let worker = worker.map_err(|error| Stop::Host(format!("{:#}", flatten(error))))?;
        Ok(Lent(Some(worker), self.clone()))
    }
}

fn flatten(error: LoadError) -> Error {
    match error {
        LoadError::Incompatible(why) => anyhow!(why),
        LoadError::Unreachable(error) | LoadError::Host(error) => error,
    }
}

/// It goes back when it is dropped.
pub struct Lent(Option<Worker>, Arc<Pool>);

impl Deref for Lent {
    type Target = Worker;

    fn deref(&self) -> &Worker {
        self.0.as_ref().expect("it is there until the drop")
    }
}

impl DerefMut for Lent {
    fn deref_mut(&mut self) -> &mut Worker {
        self.0.as_mut().expect("it is there until the drop")
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        lock(&self.1.idle).extend(self.0.take());
    }
}
