//! Wasmtime's settings, and the fastest memory layout that this machine allows.

use anyhow::{Context, Result};
use host_core::{base::text::excerpt, domain::Limits, process::Parent};
use wasmtime::{Config, Engine, Memory, MemoryType, PoolingAllocationConfig, Store};

use super::segments;

/// What one component may hold. A Python guest has some 30 instances, one memory and two tables.
pub const MAX_MEMORIES: usize = 8;
pub const MAX_TABLES: usize = 32;
pub const MAX_INSTANCES: usize = 256;
pub const MAX_TABLE_ELEMENTS: usize = 1 << 20;

/// Room on the stack, beside the guest's, for the host functions around and within it.
const HOST_STACK: usize = 2 << 20;

/// How memories are laid out, which changes the compiled code.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum MemoryLayout {
    /// 4 GiB of address space for each memory, and no bounds checks.
    Guarded,
    /// Bounds checks, for a limited address space.
    Compact,
}

/// The settings that shape compiled code, so the compiler's process uses them too.
fn config(layout: MemoryLayout) -> Config {
    let mut config = Config::new();
    config
        .consume_fuel(true)
        .epoch_interruption(true)
        .cranelift_nan_canonicalization(true)
        .relaxed_simd_deterministic(true)
        .concurrency_support(false)
        .shared_memory(false)
        .wasm_memory64(false)
        .wasm_backtrace_details(wasmtime::WasmBacktraceDetails::Disable)
        .generate_address_map(false)
        .native_unwind_info(false);
    if layout == MemoryLayout::Compact {
        let (guard, growth) = (64 << 10, 32 << 20);
        config
            .memory_reservation(0)
            .memory_guard_size(guard)
            .memory_reservation_for_growth(growth);
        config
            .gc_heap_reservation(0)
            .gc_heap_guard_size(guard)
            .gc_heap_reservation_for_growth(growth);
    }
    config
}

/// Native code for a component or a core module, or else why the bytes are not valid.
pub fn compile(
    _: &Parent,
    wasm: &[u8],
    layout: MemoryLayout,
    canonical_nans: bool,
) -> Result<Result<Vec<u8>, String>> {
    let mut config = config(layout);
    config
        .memory_guaranteed_dense_image_size(segments::padding_for_each_memory(wasm))
        .cranelift_nan_canonicalization(canonical_nans);
    let engine = Engine::new(&config)?;
    let compiled = match wasmparser::Parser::is_core_wasm(wasm) {
        true => engine.precompile_module(wasm),
        false => engine.precompile_component(wasm),
    };
    Ok(compiled.map_err(|error| excerpt(&error.root_cause().to_string(), 400)))
}

/// The stack that a worker needs, since its guests run on it.
pub fn stack_bytes(limits: &Limits) -> usize {
    limits.stack as usize + HOST_STACK
}

/// An engine for one instance at a time.
pub fn start(limits: &Limits) -> Result<(Engine, MemoryLayout)> {
    let build = |layout, pool: Option<PoolingAllocationConfig>| {
        let mut config = config(layout);
        config
            .max_wasm_stack(limits.stack as usize)
            // No fiber is made, but Wasmtime checks the one size against the other.
            .async_stack_size(stack_bytes(limits));
        if let Some(pool) = pool {
            config.allocation_strategy(pool);
        }
        Engine::new(&config).map(|engine| (engine, layout))
    };
    build(MemoryLayout::Guarded, Some(pool()))
        .or_else(|_| {
            build(MemoryLayout::Guarded, None)
                .and_then(|built| reserve(&built.0, 2).map(|()| built))
        })
        .or_else(|_| build(MemoryLayout::Compact, None))
        .map_err(anyhow::Error::from)
        .context("cannot start the WebAssembly engine")
}

fn pool() -> PoolingAllocationConfig {
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(1)
        .total_stacks(0)
        .total_gc_heaps(1)
        .total_core_instances(MAX_INSTANCES as u32)
        .total_memories(MAX_MEMORIES as u32 + 1)
        .total_tables(MAX_TABLES as u32)
        .max_core_instances_per_component(MAX_INSTANCES as u32)
        .max_memories_per_component(MAX_MEMORIES as u32)
        .max_memories_per_module(MAX_MEMORIES as u32)
        .max_tables_per_component(MAX_TABLES as u32)
        .max_tables_per_module(MAX_TABLES as u32)
        .table_elements(MAX_TABLE_ELEMENTS)
        .max_core_instance_size(8 << 20)
        .max_component_instance_size(8 << 20);
    // Resetting only the pages that a case dirtied beats faulting them in again. Without the
    // kernel's help to find them, all that is kept must be rewritten, so little is kept.
    let scans = PoolingAllocationConfig::is_pagemap_scan_available();
    pool.pagemap_scan(wasmtime::Enabled::Auto)
        .linear_memory_keep_resident(if scans { 8 << 20 } else { 64 << 10 })
        .table_keep_resident(if scans { 1 << 20 } else { 64 << 10 });
    pool
}

/// Tries whether the address space has room for `count` guarded memories.
fn reserve(engine: &Engine, count: usize) -> wasmtime::Result<()> {
    let mut store = Store::new(engine, ());
    (0..count).try_for_each(|_| Memory::new(&mut store, MemoryType::new(0, None)).map(drop))
}
