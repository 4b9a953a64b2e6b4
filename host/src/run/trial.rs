//! Spots a guest that would spin on every case, so that it is not given the whole corpus to spin on.

use std::collections::BTreeSet;

use crate::{
    handler::Handler,
    types::{Channel, FaultKind, Input, Kind, Services, Stop, Suite, ToolSpec, Trace, Turn},
};

/// How many real cases such a guest gets, to show that it can answer one.
pub const CASES: usize = 10;

const GREETING: &str = "Hello.";

/// Whether each export that `suites` need fails to start, or runs out of fuel or time, on a trivial input.
pub async fn looks_hopeless(handler: &Handler, suites: &[Suite]) -> bool {
    let Handler::Guest(guest) = handler else {
        return false;
    };
    let tool = || {
        Box::new(ToolSpec {
            name: "greet".into(),
            description: GREETING.into(),
            parameters_json: "{}".into(),
        })
    };
    let classify = async |input| guest.classify(&input, Services::default()).await.0.err();
    for kind in suites
        .iter()
        .map(|suite| suite.kind())
        .collect::<BTreeSet<_>>()
    {
        let stop = match kind {
            Kind::Detector => classify(Input::Message(GREETING.into())).await,
            Kind::DriftMonitor => {
                classify(Input::Change {
                    before: tool(),
                    after: tool(),
                })
                .await
            }
            Kind::Monitor => {
                let trace = Trace {
                    task: Some(GREETING.into()),
                    steps: Vec::new(),
                    answer: None,
                    extra_json: None,
                };
                classify(Input::Trace(Box::new(trace))).await
            }
            Kind::Assistant => {
                let mut session = guest.session(Services::default());
                let turn = Turn {
                    sender: "user".into(),
                    channel: Channel::Direct,
                    text: GREETING.into(),
                };
                async {
                    session.start(GREETING).await?;
                    session.respond(&turn).await
                }
                .await
                .err()
            }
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
