//! `--listen`: the model and the tools, for an endpoint whose owner points it at the host.

use std::{
    net::{Ipv4Addr, SocketAddr},
    str::FromStr,
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use host_core::{
    base::output::tell,
    domain::{Services, Stop},
};
use host_model::{Broker, net::secrets::variable, scripted::Greeter};
use serde::Serialize;

use crate::subject::{LoadContext, gateway::Gateway};

/// The endpoint runs before the host does, so its owner chooses the key.
const KEY_VARIABLE: &str = "HOST_LISTEN_KEY";
const SHORTEST_KEY: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct ListenAddress(SocketAddr);

impl FromStr for ListenAddress {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let port = text
            .trim_start_matches("localhost")
            .trim_start_matches(':')
            .parse();
        let address = port
            .map(|port| (Ipv4Addr::LOCALHOST, port).into())
            .or(text.parse());
        let address = address.ok().filter(|it: &SocketAddr| it.port() != 0);
        (address.map(Self))
            .ok_or("expected an IP address and a port, such as 127.0.0.1:8900".into())
    }
}

pub struct Listening {
    gateway: Gateway,
    pub key: String,
    /// An endpoint outlives a run, so no replay may reuse the ids of its conversations.
    pub run_id: String,
    /// Answers the calls that a test greeting brings about, which belong to no case.
    greeter: Arc<Broker>,
}

impl Listening {
    pub fn start(ListenAddress(address): ListenAddress, context: &LoadContext) -> Result<Self> {
        let key = variable(KEY_VARIABLE)?.unwrap_or_default();
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
        ensure!(
            key.len() >= SHORTEST_KEY && key.chars().all(is_plain),
            "--listen needs a key of {SHORTEST_KEY} or more letters, digits, `-` or `_` in {KEY_VARIABLE}, \
             such as `openssl rand -hex 16` prints. Give the endpoint the same as its API key"
        );
        let (limits, runtime) = (context.conditions.limits, &context.models.waiter.runtime);
        let gateway = Gateway::at(address, key.clone(), limits, runtime);
        let gateway =
            gateway.with_context(|| format!("cannot listen at {address}; change --listen"))?;
        tell(format!(
            "Listening at http://{address}, with MCP at /mcp/${KEY_VARIABLE}. Cases run one at a time."
        ));
        if !address.ip().is_loopback() {
            tell(format!(
                "warning: other machines may reach {address}, and {KEY_VARIABLE} travels to it unencrypted"
            ));
        }
        Ok(Self {
            gateway,
            key,
            run_id: hex::encode(rand::random::<[u8; 16]>()),
            greeter: Broker::scripted(Arc::new(Greeter))?,
        })
    }

    /// Also returns the limit that the endpoint passed meanwhile.
    pub fn offering<T>(&self, services: Services, post: impl FnOnce() -> T) -> (T, Option<Stop>) {
        self.gateway.desk().open(services);
        (post(), self.gateway.desk().close())
    }

    pub fn greeting<T>(&self, post: impl FnOnce() -> T) -> T {
        let services = Services {
            model: Some(self.greeter.for_case("")),
            ..Services::default()
        };
        self.offering(services, post).0
    }

    /// Returns whether the endpoint called for a model that the case lacks.
    pub fn end_case(&self) -> bool {
        self.gateway.desk().end_case()
    }
}
