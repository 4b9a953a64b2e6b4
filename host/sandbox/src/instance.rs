//! One fresh instance under its limits.

use std::sync::Arc;

use host_core::{
    base::text::excerpt,
    domain::{AttemptKind, Fault, FaultKind, Services, Stop, Witness},
};
use wasmtime::{
    AsContextMut, CallHook, Engine, PoolConcurrencyLimitError, Store, StoreContextMut,
    UpdateDeadline, WasmBacktrace,
    component::{self, InstancePre},
};
use wasmtime_wasi::I32Exit;

use super::{
    breach::Breach,
    setup::Lack,
    state::{Entropy, Holder, State, Surroundings},
};

/// What one call may copy out of a guest with memory to spare: a model request on a long trace.
const TRANSFER: u64 = 16 << 20;

pub struct Instance {
    pub store: Store<State>,
}

impl Instance {
    pub fn new(engine: &Engine, surroundings: &Arc<Surroundings>, services: Services) -> Self {
        let limits = surroundings.limits;
        let mut store = Store::new(engine, State::new(surroundings, services));
        store.limiter(|state| &mut state.memory);
        store.set_max_component_handles(limits.handles as usize);
        store.epoch_deadline_callback(|store| {
            store.data().watch.check()?;
            Ok(UpdateDeadline::Continue(1))
        });
        store.call_hook(at_boundary);
        store.set_fuel(limits.fuel).expect("fuel is on");
        Self { store }
    }

    /// Renews the limits, and the random stream.
    pub fn begin_turn(&mut self, entropy: Entropy) {
        let state = self.store.data_mut();
        (state.entropy, state.random) = (entropy, None);
        renew_limits(self.store.as_context_mut());
    }

    /// Runs the guest's start functions, so a turn must have begun.
    pub fn instantiate(
        &mut self,
        linked: &InstancePre<State>,
    ) -> Result<component::Instance, Stop> {
        let state = self.store.data_mut();
        let taken = state.memory.take(state.surroundings.segment_bytes);
        let result = taken.and_then(|()| linked.instantiate(&mut self.store));
        self.settle(result).map_err(at_start)
    }

    /// Turns the outcome of a call into a value or the reason that there is none.
    pub fn settle<T>(&mut self, result: wasmtime::Result<T>) -> Result<T, Stop> {
        match (result, self.store.data().memory.breach) {
            (_, Some(breach)) => Err(self.breached(breach)),
            (Ok(value), None) => Ok(value),
            (Err(error), None) => Err(match Breach::behind(&error) {
                Some(breach) => self.breached(breach),
                None if is_machine_failure(&error) => Stop::Host(format!(
                    "the machine could not run the guest ({}); try fewer --jobs",
                    error.root_cause()
                )),
                None => match error.downcast_ref::<Lack>() {
                    Some(lack) => lack.stop(&self.store.data().audit),
                    None => Stop::Fault(crash(&error)),
                },
            }),
        }
    }

    /// Counts text that the guest returned against its output.
    pub fn take_text(&mut self, text: String) -> Result<String, Stop> {
        match self.store.data_mut().charge_output(text.len()) {
            Ok(()) => Ok(text),
            Err(breach) => Err(self.breached(breach)),
        }
    }

    pub fn finish(self) -> Witness {
        let mut store = self.store;
        let fuel = fuel_burnt(&store.as_context_mut());
        let state = store.data_mut();
        state.deny_unfinished_requests();
        let (stdout, stderr) = state.console.take();
        Witness {
            fuel,
            peak_memory: state.memory.used,
            stdout,
            stderr,
            ..std::mem::take(&mut state.audit)
        }
    }

    fn breached(&mut self, breach: Breach) -> Stop {
        let state = self.store.data_mut();
        state.audit.attempt(AttemptKind::Limit, breach.to_string());
        Stop::Fault(breach.fault(&state.surroundings.limits))
    }
}

pub fn renew_limits(mut store: StoreContextMut<State>) {
    store.data_mut().fuel_burnt = fuel_burnt(&store);
    let state = store.data_mut();
    let limits = state.surroundings.limits;
    (state.host_calls, state.tool_calls) = (0, 0);
    state.console.begin_turn();
    state.watch.set(limits.timeout());
    store.set_fuel(limits.fuel).expect("fuel is on");
    store.set_epoch_deadline(1);
}

fn fuel_burnt(store: &StoreContextMut<State>) -> u64 {
    let (state, left) = (store.data(), store.get_fuel().expect("fuel is on"));
    let in_turn = state.surroundings.limits.fuel.saturating_sub(left);
    state.fuel_burnt.saturating_add(in_turn)
}

/// Enforces what fuel and epochs cannot see, each time that control crosses to or from the guest.
fn at_boundary(mut store: StoreContextMut<State>, hook: CallHook) -> wasmtime::Result<()> {
    let state = store.data_mut();
    let limits = &state.surroundings.limits;
    match hook {
        CallHook::CallingWasm => {}
        // Values are about to be copied out, and the copy must fit in the guest's memory limit too.
        CallHook::CallingHost | CallHook::ReturningFromWasm => {
            let spare = state.memory.room().min(TRANSFER);
            let bytes = limits.output.saturating_mul(2).max(spare);
            store.set_hostcall_fuel(bytes as usize);
        }
        CallHook::ReturningFromHost => {
            // A stream that writes to a file cannot reach the meter.
            (state.memory).hold(Holder::ScratchFolders, state.scratch.held_bytes())?;
            if let Some(breach) = state.memory.breach {
                return Err(breach.into());
            }
            if state.host_calls > limits.host_calls {
                return Err(Breach::HostCalls.into());
            }
            // Epochs are checked only in loops and on entry to functions, which a guest can avoid.
            state.watch.glance()?;
        }
    }
    Ok(())
}

/// Marks a fault as one that came before the guest was shown a case.
pub fn at_start(stop: Stop) -> Stop {
    match stop {
        Stop::Fault(fault) => Stop::CannotStart(fault),
        other => other,
    }
}

pub fn is_machine_failure(error: &wasmtime::Error) -> bool {
    error.is::<rustix::io::Errno>()
        || error.is::<PoolConcurrencyLimitError>()
        || error.is::<wasmtime::OutOfMemory>()
}

fn crash(error: &wasmtime::Error) -> Fault {
    if let Some(I32Exit(code)) = error.downcast_ref() {
        return Fault::new(FaultKind::Trap, format!("the guest called exit({code})"));
    }
    let mut message = excerpt(&error.root_cause().to_string(), 300);
    let frames = error.downcast_ref().map_or(&[][..], WasmBacktrace::frames);
    let names = frames.iter().filter_map(|frame| frame.func_name());
    let names: Vec<String> = names.take(4).map(|name| excerpt(name, 80)).collect();
    if !names.is_empty() {
        message += &format!(", in {}", names.join(" < "));
    }
    Fault::new(FaultKind::Trap, message)
}
