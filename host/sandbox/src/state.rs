//! All that the host holds for one instance. What a guest never uses is never set up.

use std::sync::Arc;

use host_core::domain::{Limits, ModelUrl, ScratchReport, Services, Stop, Witness};
use rand::rngs::ChaCha20Rng;
use wasmtime::{ResourceLimiter, Result, component::ResourceTable};

use super::{
    breach::Breach,
    engine::{MAX_INSTANCES, MAX_MEMORIES, MAX_TABLE_ELEMENTS, MAX_TABLES},
    stdio::Stdio,
    wasi::{Clock, Console, Http, Scratch, Tree},
    watch::Watch,
};

/// The start of a guest's random stream for one call or turn.
pub type Entropy = [u8; 32];

/// What every instance of one guest is given.
pub struct Surroundings {
    pub limits: Limits,
    /// What each instance takes for element segments, which no limiter is asked about.
    pub segment_bytes: u64,
    pub tree: Tree,
    pub model_urls: Vec<ModelUrl>,
    pub environment: Vec<(String, String)>,
}

pub struct State {
    pub(super) surroundings: Arc<Surroundings>,
    pub(super) services: Services,
    pub(super) watch: Watch,
    pub(super) audit: Witness,
    pub table: ResourceTable,
    pub(super) memory: MemoryMeter,
    pub(super) console: Console,
    pub(super) clock: Clock,
    pub(super) http: Http,
    pub(super) scratch: Scratch,
    pub(super) stdio: Stdio,
    /// In earlier turns.
    pub(super) fuel_burnt: u64,
    pub(super) entropy: Entropy,
    pub(super) random: Option<Box<ChaCha20Rng>>,
    pub(super) host_calls: u64,
    pub(super) tool_calls: u64,
    /// Openings of `/etc/passwd` that have not been excused.
    pub(super) account_reads: u64,
}

impl State {
    pub fn new(surroundings: &Arc<Surroundings>, services: Services) -> Self {
        let mut table = ResourceTable::new();
        table.set_max_capacity(surroundings.limits.handles as usize);
        Self {
            surroundings: surroundings.clone(),
            services,
            watch: Watch::default(),
            audit: Witness::default(),
            table,
            memory: MemoryMeter {
                limit: surroundings.limits.memory,
                ..MemoryMeter::default()
            },
            console: Console::default(),
            clock: Clock::default(),
            http: Http::default(),
            scratch: Scratch::new(surroundings),
            stdio: Stdio::default(),
            fuel_burnt: 0,
            entropy: Entropy::default(),
            random: None,
            host_calls: 0,
            tool_calls: 0,
            account_reads: 0,
        }
    }

    /// The way in for every host function, which counts the call.
    pub fn enter(&mut self) -> &mut Self {
        self.host_calls += 1;
        self
    }

    /// Gives the scratch folders the scenario's files.
    pub(super) fn add_files(&mut self) -> Result<(), Stop> {
        let added = self.services.scratch.as_ref().map(|files| files.added());
        added.map_or(Ok(()), |it| self.scratch.add(it).map_err(Stop::Host))
    }

    /// Tells the scenario what has become of the scratch folders.
    pub(super) fn report_scratch(&mut self) {
        if let Some(files) = &self.services.scratch {
            let report = self.scratch.report();
            if report != ScratchReport::default() {
                files.note(report);
            }
        }
    }

    pub fn charge_output(&mut self, bytes: usize) -> Result<(), Breach> {
        self.console.charge(bytes, self.surroundings.limits.output)
    }
}

/// What makes the host hold memory for a guest.
#[derive(Clone, Copy)]
pub enum Holder {
    Handles,
    ScratchFolders,
    MatrixProduct,
}

/// Sums memories, tables, the GC heap and the most that each [`Holder`] has held. None of them
/// shrinks, so the sum is the peak.
#[derive(Default)]
pub struct MemoryMeter {
    limit: u64,
    pub used: u64,
    /// The part of `used` that is the most that each [`Holder`] has held.
    held: [u64; 3],
    /// Arguments and results of tools so far. The parent holds them, so they are no part of `used`.
    tool_bytes: u64,
    /// Kept, since the garbage collector swallows the error of a refused growth.
    pub breach: Option<Breach>,
}

impl MemoryMeter {
    pub fn room(&self) -> u64 {
        self.limit - self.used
    }

    /// For the host's own calls into a guest that has finished.
    pub fn lift(&mut self) {
        self.limit = u64::MAX;
    }

    /// Notes how much `holder` holds now.
    pub fn hold(&mut self, holder: Holder, bytes: u64) -> Result<()> {
        let most = self.held[holder as usize];
        if bytes > most {
            self.take(bytes - most)?;
            self.held[holder as usize] = bytes;
        }
        Ok(())
    }

    pub fn charge_tools(&mut self, bytes: usize) -> Result<()> {
        self.tool_bytes += bytes as u64;
        self.take(0)
    }

    pub fn take(&mut self, bytes: u64) -> Result<()> {
        self.grow(bytes, true).map(drop)
    }

    fn grow(&mut self, bytes: u64, is_possible: bool) -> Result<bool> {
        let total = self.used.saturating_add(bytes);
        if total > self.limit {
            return self.refuse(Breach::Memory);
        }
        if total.saturating_add(Limits::memory_for_tools(self.tool_bytes)) > self.limit {
            return self.refuse(Breach::ToolBytes);
        }
        if is_possible {
            self.used = total;
        }
        Ok(is_possible)
    }

    fn refuse(&mut self, breach: Breach) -> Result<bool> {
        self.breach = Some(breach);
        Err(breach.into())
    }
}

impl ResourceLimiter for MemoryMeter {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        maximum: Option<usize>,
    ) -> Result<bool> {
        let bytes = desired.saturating_sub(current) as u64;
        self.grow(bytes, maximum.is_none_or(|maximum| desired <= maximum))
    }

    /// When the machine is out of memory the guest must not see a failed growth, and be blamed.
    fn memory_grow_failed(&mut self, error: wasmtime::Error) -> Result<()> {
        if super::instance::is_machine_failure(&error) {
            Err(error)
        } else {
            Ok(())
        }
    }

    fn table_growing(
        &mut self,
        current: usize,
        desired: usize,
        maximum: Option<usize>,
    ) -> Result<bool> {
        if desired > MAX_TABLE_ELEMENTS {
            return self.refuse(Breach::Table);
        }
        let bytes = desired.saturating_sub(current) as u64 * 8;
        self.grow(bytes, maximum.is_none_or(|maximum| desired <= maximum))
    }

    fn instances(&self) -> usize {
        MAX_INSTANCES
    }

    fn tables(&self) -> usize {
        MAX_TABLES
    }

    fn memories(&self) -> usize {
        MAX_MEMORIES
    }
}
