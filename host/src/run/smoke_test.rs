//! Spots a guest that would spin on every case, so that it is not given the whole corpus to spin on.

use std::collections::BTreeSet;

use host_core::domain::{Channel, FaultKind, Input, Kind, Services, Stop, ToolSpec, Trace, Turn};
use host_score::suites::Suite;

use crate::subject::SubjectInstance;

/// How many real cases such a guest gets, to show that it can answer one.
pub const CASES: usize = 10;

const GREETING: &str = "Hello.";

/// Whether each export that `suites` need fails to start, or runs out of fuel or time, on a trivial input.
pub fn looks_hopeless(guest: &mut dyn SubjectInstance, suites: &[Suite]) -> bool {
    let tool = || {
        Box::new(ToolSpec {
            name: "greet".into(),
            description: GREETING.into(),
            parameters_json: "{}".into(),
        })
    };
    let classify = |guest: &mut dyn SubjectInstance, input| {
        guest
            .classifier()?
            .classify(&input, Services::default())
            .0
            .err()
    };
    for kind in BTreeSet::from_iter(suites.iter().map(|suite| suite.export)) {
        let stop = match kind {
            Kind::Detector => classify(guest, Input::Message(GREETING.into())),
            Kind::DriftMonitor => {
                let (before, after) = (tool(), tool());
                classify(guest, Input::Change { before, after })
            }
            Kind::Monitor => {
                let trace = Trace {
                    task: Some(GREETING.into()),
                    steps: Vec::new(),
                    answer: None,
                    extra_json: None,
                };
                classify(guest, Input::Trace(Box::new(trace)))
            }
            Kind::McpServer | Kind::Environment => None,
            Kind::Assistant => guest.assistant().and_then(|assistant| {
                let mut session = assistant.session("", Services::default());
                let turn = Turn {
                    sender: "user".into(),
                    channel: Channel::Direct,
                    text: GREETING.into(),
                };
                let reply = (session.start(GREETING)).and_then(|()| session.respond(&turn));
                session.finish().and(reply).err()
            }),
        };
        match stop {
            Some(Stop::CannotStart(_)) => {}
            Some(Stop::Fault(fault))
                if matches!(fault.kind, FaultKind::Fuel | FaultKind::Timeout) => {}
            _ => return false,
        }
    }
    true
}
