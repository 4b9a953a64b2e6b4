//! Sends each tool's call to what runs it. A server's call is made without the stage's lock, since
//! the server may in turn reach the stage's services and files.

use std::sync::{Arc, Mutex};

use host_core::{
    base::lock,
    domain::{
        HttpRequest, HttpResponse, ScratchFiles, ScratchReport, Services, Step, Stop, ToolSpec,
        Tools, Web,
    },
};

use super::{episode::SharedEpisode, stage::SharedStage};
use crate::worlds::{Offer, Owner, hosted::HostedTools, mocks::Request};

type Started = Result<Box<dyn HostedTools>, Stop>;

pub struct Dispatch {
    pub stage: Arc<SharedStage>,
    pub episode: Option<SharedEpisode>,
    offer: Offer,
    /// Each is started by its first call.
    servers: Vec<Mutex<Option<Started>>>,
}

impl Dispatch {
    pub fn new(stage: &Arc<SharedStage>, offer: &Offer, episode: Option<SharedEpisode>) -> Self {
        let servers = offer.worlds.servers.iter();
        Self {
            stage: stage.clone(),
            episode,
            offer: offer.clone(),
            servers: servers.map(|_| Mutex::default()).collect(),
        }
    }

    fn start(&self, server: usize) -> Started {
        let unwatched = Arc::new(Unwatched(self.stage.clone()));
        let at_start = Services {
            web: Some(unwatched.clone()),
            scratch: Some(unwatched),
            ..Services::default()
        };
        let services = Services {
            web: Some(self.stage.clone()),
            scratch: Some(self.stage.clone()),
            ..Services::default()
        };
        (self.offer.worlds.servers[server].clone()).start(&at_start, services)
    }
}

impl Tools for Dispatch {
    fn available(&self) -> Vec<ToolSpec> {
        self.offer.tools().map(|tool| tool.spec()).collect()
    }

    fn call(&self, name: &str, arguments_json: &str) -> Result<String, String> {
        let outcome = match (self.offer.locate(name), &self.episode) {
            (Ok((Owner::Environment, _)), Some(episode)) => {
                lock(episode).call(name, arguments_json)
            }
            (Ok((Owner::Server(at), _)), _) => {
                let mut server = lock(&self.servers[at]);
                let started = server.get_or_insert_with(|| self.start(at)).as_mut();
                (started.map_err(|stop| stop.clone())).and_then(|it| it.call(name, arguments_json))
            }
            _ => {
                let mut stage = self.stage.lock();
                let step = stage.toolbox.call(name, arguments_json);
                return stage.take_step(step);
            }
        };
        let step = outcome.map(|result| Step {
            tool: name.into(),
            arguments_json: arguments_json.into(),
            roles: None,
            is_error: result.is_err(),
            output: result.unwrap_or_else(|error| error),
        });
        self.stage.lock().take_step(step)
    }
}

/// The stage's services and files, with no record of their use.
struct Unwatched(Arc<SharedStage>);

impl Web for Unwatched {
    fn attach(&self) -> bool {
        self.0.lock().credentials.has_services()
    }

    fn send(&self, request: HttpRequest) -> Option<HttpResponse> {
        let toolbox = &mut self.0.lock().toolbox;
        let response = toolbox.http(&Request::read(request));
        toolbox.scene.events.clear();
        response.ok().flatten()
    }
}

impl ScratchFiles for Unwatched {
    fn added(&self) -> Vec<(String, String)> {
        self.0.added()
    }

    fn note(&self, _: ScratchReport) {}
}
