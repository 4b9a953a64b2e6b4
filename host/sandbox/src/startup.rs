//! Calls a guest's `startup`, and takes a snapshot of what it left.
//!
//! Wizer adds exports that read a component's globals and memory, and writes the globals back. The
//! memory goes straight to the snapshot's module: Wizer would copy it thrice, and list every run of zeros.

use host_core::{
    base::text::excerpt,
    domain::{FaultKind, STARTUP, Services, Stop, Witness},
    process::Parent,
};
use wasm_encoder::{
    Alias, CanonicalFunctionSection, ComponentAliasSection, ComponentExportKind,
    ComponentExportSection, ComponentSection, ComponentTypeSection, ComponentValType, ExportKind,
};
use wasmparser::{Parser, Validator, WasmFeatures};
use wasmtime::{
    Store,
    component::{self, ComponentNamedList, Lift, TypedFunc, WasmList},
    error::Context,
};
use wasmtime_wizer::{ComponentInstanceState, Wizer};

use super::{
    Guest, State, guest::returned, instance::Instance, snapshot, state::Entropy, watch::Watch,
};

const FUNCTION: &str = "on-startup";
const WIZER_EXPORT: &str = "wasmtime:wizer/access";
/// Makes wasi-libc let go of its handles. It is exported where libc is a module of its own, as in Python.
const LIBC_RESET: &str = "__wasilibc_reset_preopens";
const RESET_EXPORT: &str = "host-reset-libc";

pub struct StartedUp {
    /// The code and the snapshot.
    pub parts: Result<[Vec<u8>; 2], Stop>,
    pub witness: Witness,
}

/// Whether [`instrument`] adds this export.
pub(super) fn is_added(export: &str) -> bool {
    [WIZER_EXPORT, RESET_EXPORT].contains(&export)
}

/// The component that a start-up runs in. The error says why there can be none.
pub fn instrument(_: &Parent, component: &[u8]) -> Result<Vec<u8>, String> {
    let instrumented = || {
        let (_, mut instrumented) = Wizer::new().instrument_component(component)?;
        export_libc_reset(&mut instrumented)?;
        wasmtime::error::Ok(instrumented)
    };
    instrumented().map_err(|error| excerpt(&error.root_cause().to_string(), 300))
}

fn export_libc_reset(component: &mut Vec<u8>) -> wasmtime::Result<()> {
    // The types suffice, so the functions' bodies are not validated.
    let (mut validator, mut types) = (Validator::new_with_features(WasmFeatures::all()), None);
    for payload in Parser::new(0).parse_all(component) {
        if let wasmparser::ValidPayload::End(found) = validator.payload(&payload?)? {
            types = Some(found);
        }
    }
    let types = types.context("it is cut short")?;
    let types = types.as_ref();
    let is_libc = |&index: &u32| {
        let exports = types[types.core_instance_at(index)].exports(types);
        exports.contains_key(LIBC_RESET)
    };
    let Some(instance) = (0..types.core_instance_count()).find(is_libc) else {
        return Ok(());
    };
    let (mut aliases, mut signatures) = (ComponentAliasSection::new(), ComponentTypeSection::new());
    let (mut lifts, mut exports) = (
        CanonicalFunctionSection::new(),
        ComponentExportSection::new(),
    );
    aliases.alias(Alias::CoreInstanceExport {
        instance,
        kind: ExportKind::Func,
        name: LIBC_RESET,
    });
    (signatures.function().params::<_, ComponentValType>([])).result(None);
    lifts.lift(types.function_count(), types.component_type_count(), []);
    let lifted = types.component_function_count();
    exports.export(RESET_EXPORT, ComponentExportKind::Func, lifted, None);
    aliases.append_to_component(component);
    signatures.append_to_component(component);
    lifts.append_to_component(component);
    exports.append_to_component(component);
    Ok(())
}

impl Guest {
    /// `original` is what this guest was instrumented from.
    pub fn start_up(&self, original: &[u8]) -> StartedUp {
        let services = Services::default();
        let mut instance = Instance::new(self.linked.engine(), &self.surroundings, services);
        // The same for every seed, so that one snapshot serves them all.
        instance.begin_turn(Entropy::default());
        let parts = instance.instantiate(&self.linked).and_then(|component| {
            call_startup(&mut instance, component)?;
            let taken = take_snapshot(&mut instance.store, component, original);
            instance.settle(taken)?.ok_or_else(|| {
                let why = "a snapshot needs a guest with one memory, and no passive data or exported modules";
                Stop::fault(FaultKind::Invalid, why)
            })
        });
        let witness = instance.finish();
        StartedUp { parts, witness }
    }
}

fn call_startup(instance: &mut Instance, component: component::Instance) -> Result<(), Stop> {
    let store = &mut instance.store;
    let startup = function(store, component, STARTUP, FUNCTION).map_err(|_| {
        let why = "its `startup` export has the wrong types; build it against wit/handler.wit";
        Stop::fault(FaultKind::Invalid, why)
    })?;
    let result = startup.call(store, ());
    let () = returned(instance, result.map(|(outcome,)| outcome))?;
    if let Some(path) = instance.store.data_mut().open_file() {
        let why =
            format!("it left {path} open, and no handle outlives the start-up; close the file");
        return Err(Stop::fault(FaultKind::Invalid, why));
    }
    if let Some(path) = instance.store.data_mut().scratch.first_change() {
        let why = format!(
            "it changed {path}, and every case starts from the real scratch folder; \
             make that change in the folder itself, or in each case"
        );
        return Err(Stop::fault(FaultKind::Invalid, why));
    }
    if let Ok(reset) = component.get_typed_func::<(), ()>(&mut instance.store, RESET_EXPORT) {
        let result = reset.call(&mut instance.store, ());
        instance.settle(result)?;
    }
    Ok(())
}

/// `None` for a guest whose state cannot be parted from its code. Only Wizer's functions run here.
fn take_snapshot(
    store: &mut Store<State>,
    component: component::Instance,
    original: &[u8],
) -> wasmtime::Result<Option<[Vec<u8>; 2]>> {
    // Reading the memory takes a page more, and is one value far over any limit.
    store.data_mut().memory.lift();
    store.call_hook(|_, _| Ok(()));
    store.set_hostcall_fuel(usize::MAX);
    store.epoch_deadline_callback(|_| Ok(wasmtime::UpdateDeadline::Continue(1)));

    let wizer = Wizer::new();
    let (context, _) = wizer.instrument_component(original)?;
    let mut reader = Reader {
        store,
        component,
        memories: Vec::new(),
        outcome: Ok(()),
    };
    let without_data =
        Watch::default().wait_for(wizer.snapshot_component(&context, &mut reader))??;
    std::mem::replace(&mut reader.outcome, Ok(()))?;
    let [name] = &reader.memories.clone()[..] else {
        return Ok(None);
    };
    let memory: WasmList<u8> = reader.call(name)?;
    let memory = memory.as_le_slice(&*reader.store);
    Ok(snapshot::split_around(&without_data, memory))
}

fn function<R: ComponentNamedList + Lift>(
    store: &mut Store<State>,
    component: component::Instance,
    interface: &str,
    name: &str,
) -> wasmtime::Result<TypedFunc<(), R>> {
    let interface = component.get_export_index(&mut *store, None, interface);
    let index = component.get_export_index(&mut *store, interface.as_ref(), name);
    component.get_typed_func(store, index.context("an export is missing")?)
}

/// Shows Wizer the globals, and empty memories.
struct Reader<'a> {
    store: &'a mut Store<State>,
    component: component::Instance,
    /// The functions that give the real ones.
    memories: Vec<String>,
    /// Wizer has no way to hear of a failure.
    outcome: wasmtime::Result<()>,
}

impl Reader<'_> {
    fn call<T: Lift + 'static>(&mut self, name: &str) -> wasmtime::Result<T> {
        let function = function::<(T,)>(self.store, self.component, WIZER_EXPORT, name)?;
        Ok(function.call(&mut *self.store, ())?.0)
    }

    fn global<T: Lift + Default + 'static>(&mut self, name: &str) -> T {
        self.call(name).unwrap_or_else(|error| {
            self.outcome = Err(error);
            T::default()
        })
    }
}

impl ComponentInstanceState for Reader<'_> {
    async fn call_func_ret_list_u8(
        &mut self,
        _: &str,
        name: &str,
        contents: impl FnOnce(&[u8]) + Send,
    ) {
        self.memories.push(name.into());
        contents(&[]);
    }

    async fn call_func_ret_s32(&mut self, _: &str, name: &str) -> i32 {
        self.global(name)
    }

    async fn call_func_ret_s64(&mut self, _: &str, name: &str) -> i64 {
        self.global(name)
    }

    async fn call_func_ret_f32(&mut self, _: &str, name: &str) -> u32 {
        self.global::<f32>(name).to_bits()
    }

    async fn call_func_ret_f64(&mut self, _: &str, name: &str) -> u64 {
        self.global::<f64>(name).to_bits()
    }
}
