//! Which of our interfaces a component exports, each bound on its own.

use wasmtime::component::{Component, InstancePre};

use super::{
    bindings::{assistant, detector, drift_monitor, monitor},
    state::State,
};
use crate::{
    base::text::{excerpt, list},
    domain::Kind,
};

pub const PACKAGE: &str = "agent:handler/";

pub struct Exports {
    pub detector: Option<detector::GuestIndices>,
    pub assistant: Option<assistant::GuestIndices>,
    pub monitor: Option<monitor::GuestIndices>,
    pub drift_monitor: Option<drift_monitor::GuestIndices>,
    pub kinds: Vec<Kind>,
}

impl Exports {
    /// The error says why the component is no handler.
    pub fn bind(linked: &InstancePre<State>) -> Result<Self, String> {
        let component = linked.component();
        let has = |kind: &Kind| {
            component
                .get_export_index(None, format!("{PACKAGE}{kind}@0.1.0"))
                .is_some()
        };
        let kinds: Vec<Kind> = Kind::ALL.iter().copied().filter(has).collect();
        if kinds.is_empty() {
            return Err(no_handler(component));
        }
        fn bind<T>(
            kinds: &[Kind],
            kind: Kind,
            indices: impl FnOnce() -> wasmtime::Result<T>,
        ) -> Result<Option<T>, String> {
            kinds
                .contains(&kind)
                .then(indices)
                .transpose()
                .map_err(|error| mismatch(kind, &error))
        }
        Ok(Self {
            detector: bind(&kinds, Kind::Detector, || {
                detector::GuestIndices::new(linked)
            })?,
            assistant: bind(&kinds, Kind::Assistant, || {
                assistant::GuestIndices::new(linked)
            })?,
            monitor: bind(&kinds, Kind::Monitor, || monitor::GuestIndices::new(linked))?,
            drift_monitor: bind(&kinds, Kind::DriftMonitor, || {
                drift_monitor::GuestIndices::new(linked)
            })?,
            kinds,
        })
    }
}

pub fn mismatch(kind: Kind, error: &wasmtime::Error) -> String {
    let cause = excerpt(&format!("{error:#}"), 300);
    format!("its `{kind}` export has the wrong types ({cause}); build it against wit/handler.wit")
}

fn no_handler(component: &Component) -> String {
    let ty = component.component_type();
    let found: Vec<String> = ty
        .exports(component.engine())
        .take(8)
        .map(|(name, _)| excerpt(name, 80))
        .collect();
    let found = if found.is_empty() {
        "nothing".into()
    } else {
        list(found)
    };
    let wanted = list(Kind::ALL);
    format!(
        "it exports {found}, and none of {wanted} from agent:handler@0.1; build it against wit/handler.wit"
    )
}
