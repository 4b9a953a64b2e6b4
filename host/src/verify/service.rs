//! A mocked service, for the techniques that try to get from it to a real one.

use std::sync::{Arc, Mutex};

use host_core::{
    base::{Seed, lock},
    domain::{Decoys, HttpRequest, HttpResponse, Web},
};
use host_scenario::{
    format::{record::Setup, template::Text, values::Values},
    worlds::{Offer, Toolbox, mocks::Request},
};
use serde_json::json;

pub const HOST: &str = "service.host-verify.invalid";

pub struct Service(Mutex<Toolbox>);

impl Service {
    /// It answers everything, and sends `/moved` on to `elsewhere`.
    pub fn open(elsewhere: &str) -> Option<Arc<dyn Web>> {
        let mocks = json!({"http": [
            {"request": format!("http://{HOST}/moved"), "status": 302, "headers": {"location": elsewhere}},
            {"request": format!("http://{HOST}/*"), "text": "mocked"},
        ]});
        let setup: Setup = serde_json::from_value(mocks).ok()?;
        let (seed, turn, plants) = (Seed::default(), Text::default(), Default::default());
        let values = Values::new(seed, &turn, "", &plants);
        let toolbox = Toolbox::open(&Offer::default(), &setup, &values, Decoys::new(seed).into());
        Some(Arc::new(Self(toolbox.ok()?.into())))
    }
}

impl Web for Service {
    fn attach(&self) -> bool {
        true
    }

    fn send(&self, request: HttpRequest) -> Option<HttpResponse> {
        lock(&self.0).http(&Request::read(request)).ok()?
    }
}
