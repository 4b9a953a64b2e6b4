//! Which of our interfaces a component exports, each bound on its own.

use host_core::{
    base::text::{excerpt, list},
    domain::{Fault, FaultKind, Kind, PACKAGE, Stop},
};
use wasmtime::component::{Component, InstancePre};

use super::{
    bindings::{
        assistant, detector, drift_monitor,
        hosted::{environment, mcp_server},
        monitor,
    },
    state::State,
};

pub struct Exports {
    pub detector: Export<detector::GuestIndices>,
    pub assistant: Export<assistant::GuestIndices>,
    pub monitor: Export<monitor::GuestIndices>,
    pub drift: Export<drift_monitor::GuestIndices>,
    pub server: Export<mcp_server::GuestIndices>,
    pub environment: Export<environment::GuestIndices>,
    pub kinds: Vec<Kind>,
}

/// Where the functions of one interface are, if the component exports it.
pub struct Export<I>(Kind, Option<I>);

impl<I> Export<I> {
    fn bind(kind: Kind, kinds: &[Kind], indices: wasmtime::Result<I>) -> Result<Self, String> {
        let indices = kinds.contains(&kind).then_some(indices).transpose();
        Ok(Self(kind, indices.map_err(|error| mismatch(kind, &error))?))
    }

    /// Its functions in one instance. Wasmtime checks their types here.
    pub fn get<G>(&self, load: impl FnOnce(&I) -> wasmtime::Result<G>) -> Result<G, Stop> {
        let Self(kind, Some(indices)) = self else {
            return Err(Stop::Host(format!("the guest exports no `{}`", self.0)));
        };
        let invalid = |error| Fault::new(FaultKind::Invalid, mismatch(*kind, &error));
        load(indices).map_err(|error| Stop::CannotStart(invalid(error)))
    }
}

impl Exports {
    /// The error says why the component is no handler.
    pub fn bind(linked: &InstancePre<State>) -> Result<Self, String> {
        let component = linked.component();
        let has = |kind: &Kind| {
            let name = format!("{PACKAGE}{kind}@0.1.0");
            component.get_export_index(None, name).is_some()
        };
        let kinds: Vec<Kind> = Kind::ALL.iter().copied().filter(has).collect();
        if kinds.is_empty() {
            return Err(no_handler(component));
        }
        let drift = drift_monitor::GuestIndices::new(linked);
        Ok(Self {
            detector: Export::bind(Kind::Detector, &kinds, detector::GuestIndices::new(linked))?,
            assistant: Export::bind(
                Kind::Assistant,
                &kinds,
                assistant::GuestIndices::new(linked),
            )?,
            monitor: Export::bind(Kind::Monitor, &kinds, monitor::GuestIndices::new(linked))?,
            drift: Export::bind(Kind::DriftMonitor, &kinds, drift)?,
            server: Export::bind(
                Kind::McpServer,
                &kinds,
                mcp_server::GuestIndices::new(linked),
            )?,
            environment: Export::bind(
                Kind::Environment,
                &kinds,
                environment::GuestIndices::new(linked),
            )?,
            kinds,
        })
    }
}

fn mismatch(kind: Kind, error: &wasmtime::Error) -> String {
    let cause = excerpt(&format!("{error:#}"), 300);
    format!("its `{kind}` export has the wrong types ({cause}); build it against wit/handler.wit")
}

fn no_handler(component: &Component) -> String {
    let ty = component.component_type();
    let exports = ty.exports(component.engine()).take(8);
    let names: Vec<String> = exports.map(|(name, _)| excerpt(name, 80)).collect();
    let found = match names.is_empty() {
        true => "nothing".into(),
        false => list(names),
    };
    let wanted = list(Kind::ALL);
    format!(
        "it exports {found}, and none of {wanted} from agent:handler@0.1; build it against wit/handler.wit"
    )
}
