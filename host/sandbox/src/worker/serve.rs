//! What a compiler and a worker do, each in its own process.

use std::sync::Arc;

use anyhow::{Result, bail};
use host_core::{
    base::memory,
    domain::{
        ApiRequest, ApiResponse, HttpRequest, HttpResponse, Model, ModelError, ModelRequest,
        ModelResponse, ScratchFiles, ScratchReport, Services, ToolSpec, Tools, Web,
    },
    process::Parent,
};

use super::protocol::{
    CompileOrder, Compiled, Greeting, LinkOrder, Linked, Notice, Order, ServicesGrant,
};
use crate::{
    Extension, Facts, Guest, GuestSetup, Sandbox, StartedUp,
    engine::stack_bytes,
    episode::EnvironmentInstance,
    ticker::{FLUSH_BETWEEN_CASES, due_for_flush},
};

pub fn compiler(parent: &Parent) -> Result<()> {
    let (order, mut wasm): (CompileOrder, _) = (parent.receive(), parent.receive_bytes());
    let mut instruments = order.instruments;
    if order.is_new_guest {
        let facts = Facts::of(parent, &wasm);
        parent.send(&facts);
        parent.flush();
        let Ok(facts) = facts else { return Ok(()) };
        instruments = facts.starts_up;
    }
    if instruments {
        match crate::instrument(parent, &wasm) {
            Ok(instrumented) => wasm = instrumented,
            Err(cause) => {
                parent.send(&Compiled::Invalid(cause));
                return Ok(());
            }
        }
    }
    if order.is_new_guest
        && let Some(parts) = crate::split(parent, &wasm)
    {
        parent.send(&Compiled::Parts);
        parts.iter().for_each(|part| parent.send_bytes(part));
        return Ok(());
    }
    match crate::compile(parent, &wasm, order.layout, order.canonical_nans)? {
        Ok(code) => {
            parent.send(&Compiled::Code);
            parent.send_bytes(&code);
        }
        Err(cause) => parent.send(&Compiled::Invalid(cause)),
    }
    Ok(())
}

pub fn worker(parent: &'static Parent, extension: Extension) -> Result<()> {
    let setup: GuestSetup = parent.receive();
    // Guests run on the worker's own stack, which must fit their limit.
    stacker::grow(stack_bytes(&setup.limits), || {
        work(parent, setup, extension)
    })
}

fn work(parent: &'static Parent, setup: GuestSetup, extension: Extension) -> Result<()> {
    let sandbox = Sandbox::start(parent, setup)?;
    parent.send(&Greeting {
        layout: sandbox.layout,
        settings_hash: sandbox.settings_hash(),
    });
    let LinkOrder {
        code,
        snapshot,
        segment_bytes,
    } = parent.receive();
    let (linked, guest) = match sandbox.link(&code, snapshot.as_ref(), segment_bytes, extension) {
        Ok(Ok((interface, guest))) => (Linked::Done(interface), guest),
        Ok(Err(why)) => (Linked::BadRequest(why), None),
        Err(error) => (Linked::Failed(format!("{error:#}")), None),
    };
    parent.send(&linked);
    guest.map_or(Ok(()), |guest| follow_orders(parent, &guest))
}

fn follow_orders(parent: &'static Parent, guest: &Guest) -> Result<()> {
    let services =
        |tools: Option<Vec<ToolSpec>>, grant: ServicesGrant, files: Option<_>| Services {
            tools: tools.map(|offered| Arc::new(ParentsTools { parent, offered }) as _),
            model: grant.has_model.then(|| Arc::new(ParentsModel(parent)) as _),
            web: grant
                .has_mocks
                .map(|has_mocks| Arc::new(ParentsWeb { parent, has_mocks }) as _),
            scratch: files.map(|added| Arc::new(ParentsFiles { parent, added }) as _),
        };
    let mut session = None;
    loop {
        match (parent.receive(), session.take()) {
            (Order::Classify { questions, grant }, None) => {
                for (question, entropy) in questions {
                    let started = std::time::Instant::now();
                    let (answer, mut witness) = guest.classify(
                        &question.into_input()?,
                        entropy,
                        services(None, grant, None),
                    );
                    witness.took = Some(started.elapsed());
                    parent.send(&Notice::Answered(answer, witness));
                    due_for_flush(FLUSH_BETWEEN_CASES).inspect(|parent| parent.flush());
                }
            }
            (
                Order::Start {
                    instructions,
                    entropy,
                    tools,
                    files,
                    grant,
                },
                None,
            ) => {
                let session = session.insert(guest.session(services(tools, grant, files)));
                let started = session.start(&instructions, entropy);
                session.report_scratch();
                parent.send(&Notice::Started(started));
            }
            (
                Order::Respond {
                    turn,
                    entropy,
                    is_last,
                },
                Some(mut open),
            ) => {
                let reply = open.respond(&turn, entropy);
                open.report_scratch();
                parent.send(&Notice::Replied(reply));
                match is_last {
                    true => parent.send(&Notice::Finished(open.finish())),
                    false => session = Some(open),
                }
            }
            (Order::Finish, Some(open)) => parent.send(&Notice::Finished(open.finish())),
            (
                Order::Serve {
                    arguments,
                    entropy,
                    grant,
                    files,
                },
                None,
            ) => {
                let client = Box::new(|output| {
                    parent.send(&Notice::Idle(output));
                    parent.receive()
                });
                let (ending, witness) =
                    guest.serve(&arguments, entropy, services(None, grant, files), client);
                ending
                    .into_iter()
                    .for_each(|it| parent.send(&Notice::Ended(it)));
                parent.send(&Notice::Finished(witness));
            }
            (Order::Open(grant), None) => {
                let mut instance = EnvironmentInstance::new(guest, services(None, grant, None));
                while let Some((ask, entropy)) = parent.receive() {
                    parent.send(&Notice::Told(instance.ask(&ask, entropy)));
                }
                parent.send(&Notice::Finished(instance.finish()));
            }
            (Order::PeakMemory, None) => parent.send(&Notice::PeakMemory(memory::peak())),
            (Order::Probe(probe), None) => parent.send(&Notice::Probed(probe.run())),
            (Order::StartUp, None) => {
                let StartedUp { parts, witness } = guest.start_up(&parent.receive_bytes());
                let outcome = parts.as_ref().map(drop).map_err(Clone::clone);
                parent.send(&Notice::StartedUp(outcome, witness));
                (parts.iter().flatten()).for_each(|part| parent.send_bytes(part));
            }
            _ => bail!("an order came out of turn"),
        }
    }
}

struct ParentsTools {
    parent: &'static Parent,
    offered: Vec<ToolSpec>,
}

impl Tools for ParentsTools {
    fn available(&self) -> Vec<ToolSpec> {
        self.offered.clone()
    }

    fn call(&self, name: &str, arguments_json: &str) -> Result<String, String> {
        self.parent.send(&Notice::CallTool {
            name: name.into(),
            arguments_json: arguments_json.into(),
        });
        self.parent.receive()
    }
}

struct ParentsWeb {
    parent: &'static Parent,
    has_mocks: bool,
}

impl Web for ParentsWeb {
    fn attach(&self) -> bool {
        self.has_mocks
    }

    fn send(&self, request: HttpRequest) -> Option<HttpResponse> {
        self.parent.send(&Notice::CallService(request));
        self.parent.receive()
    }
}

struct ParentsFiles {
    parent: &'static Parent,
    added: Vec<(String, String)>,
}

impl ScratchFiles for ParentsFiles {
    fn added(&self) -> Vec<(String, String)> {
        self.added.clone()
    }

    fn note(&self, report: ScratchReport) {
        self.parent.send(&Notice::Scratch(report));
    }
}

struct ParentsModel(&'static Parent);

impl Model for ParentsModel {
    fn complete(&self, request: ModelRequest) -> Result<ModelResponse, ModelError> {
        self.0.send(&Notice::CallModel(request));
        self.0.receive()
    }

    fn serve(&self, request: ApiRequest, _: &dyn Model) -> ApiResponse {
        self.0.send(&Notice::CallModelApi(request));
        self.0.receive()
    }
}
