//! The engine's floor: a bare Wasmtime loop that makes an instance and calls it once for each case,
//! with fuel and epochs on and the fastest settings, and none of the host's own work.
//!
//! `scripts/bench` runs it as `floor GUEST.wasm CASES.jsonl`. It prints the seconds of the loop alone:
//! on the wall clock, and then of CPU time (user and system).

use std::{
    fs, io,
    path::Path,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use wasmtime::{
    Config, Enabled, Engine, PoolingAllocationConfig, Store,
    component::{Component, HasSelf, Linker, ResourceTable},
};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};
use wasmtime_wasi_http::{WasiHttpCtxView, WasiHttpView};

use self::agent::handler::{model, tools, types};
use self::exports::agent::handler::detector::GuestIndices;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

wasmtime::component::bindgen!({ path: "wit", world: "handler" });

/// WASI is set up only for a guest that calls it.
#[derive(Default)]
struct State {
    wasi: Option<WasiCtx>,
    table: ResourceTable,
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView {
            ctx: self.wasi.get_or_insert_with(|| WasiCtx::builder().build()),
            table: &mut self.table,
        }
    }
}

impl WasiHttpView for State {
    fn http(&mut self) -> WasiHttpCtxView<'_> {
        unreachable!("a JavaScript guest imports HTTP, but these never call it")
    }
}

impl types::Host for State {}

impl tools::Host for State {
    fn available(&mut self) -> Vec<types::Tool> {
        Vec::new()
    }

    fn call(&mut self, name: String, _: String) -> Result<String, String> {
        Err(format!("there is no tool {name}"))
    }
}

impl model::Host for State {
    fn complete(&mut self, _: model::Request) -> Result<model::Response, model::ModelError> {
        Err(model::ModelError::NotGranted)
    }
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| word != "--bench")
        .collect();
    let [guest, cases] = &arguments[..] else {
        eprintln!("This benchmark is one part of scripts/bench; run that.");
        return Ok(());
    };
    let text = |line: &str| {
        serde_json::from_str::<serde_json::Value>(line)?["input"]
            .as_str()
            .map(String::from)
            .context("no input")
    };
    let texts: Vec<String> = fs::read_to_string(cases)?
        .lines()
        .map(text)
        .collect::<Result<_>>()?;

    let engine = engine()?;
    let component = compiled(&engine, Path::new(guest))?;
    let mut linker = Linker::<State>::new(&engine);
    wasmtime_wasi::p2::add_to_linker_sync(&mut linker)?;
    wasmtime_wasi_http::p2::add_only_http_to_linker_sync(&mut linker)?;
    Handler::add_to_linker::<_, HasSelf<State>>(&mut linker, |state| state)?;
    // A Python guest imports these too, and this one never calls them.
    for (interface, functions) in [
        ("matrices", &["multiply", "multiply-integers"][..]),
        ("mcp-stdio", &["receive", "send"]),
        ("setup", &["lacks"]),
    ] {
        let mut instance = linker.instance(&format!("agent:handler/{interface}@0.1.0"))?;
        for name in functions {
            instance.func_new(name, |_, _, _, _| unreachable!())?;
        }
    }
    let linked = linker.instantiate_pre(&component)?;
    let detector = GuestIndices::new(&linked)?;

    let (started, cpu_before) = (Instant::now(), cpu_time()?);
    for text in &texts {
        let mut store = Store::new(&engine, State::default());
        store.set_fuel(10_000_000_000)?;
        store.set_epoch_deadline(1);
        let instance = linked.instantiate(&mut store)?;
        let guest = detector.load(&mut store, &instance)?;
        let findings = guest.call_scan_message(&mut store, text)?;
        std::hint::black_box(findings.map_err(anyhow::Error::msg)?);
    }
    let (wall, cpu) = (started.elapsed(), cpu_time()? - cpu_before);
    println!("{} {}", wall.as_secs_f64(), cpu.as_secs_f64());
    Ok(())
}

/// Of every thread of this process so far.
fn cpu_time() -> Result<Duration> {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: the call only writes to `time`, which outlives it.
    if unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut time) } != 0 {
        return Err(io::Error::last_os_error().into());
    }
    Ok(Duration::new(
        time.tv_sec.try_into()?,
        time.tv_nsec.try_into()?,
    ))
}

fn engine() -> Result<Engine> {
    let mut pool = PoolingAllocationConfig::new();
    pool.total_memories(4)
        .total_tables(8)
        .table_elements(1 << 17)
        .pagemap_scan(Enabled::Auto);
    pool.linear_memory_keep_resident(8 << 20)
        .table_keep_resident(1 << 20);
    let mut config = Config::new();
    config
        .consume_fuel(true)
        .epoch_interruption(true)
        .concurrency_support(false)
        .allocation_strategy(pool);
    Ok(Engine::new(&config)?)
}

/// Mapped from a file, as from the host's cache, so that its memory image is copy-on-write.
fn compiled(engine: &Engine, guest: &Path) -> Result<Component> {
    let path = guest.with_extension("floor");
    if !path.exists() {
        fs::write(&path, engine.precompile_component(&fs::read(guest)?)?)?;
    }
    // SAFETY: this program wrote the file, in the scratch folder that scripts/bench made for the run.
    Ok(unsafe { Component::deserialize_file(engine, &path) }?)
}
