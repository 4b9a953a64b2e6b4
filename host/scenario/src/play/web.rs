//! The stage as an agent's services: it answers from the mocks, and records every request.

use base64::{Engine, prelude::BASE64_STANDARD};
use host_core::domain::{Decoys, HttpRequest, HttpResponse, Stop, Web};

use super::{Event, stage::SharedStage};
use crate::{
    format::{record::Setup, template, values::Values},
    worlds::mocks::{Request, RequestPattern},
};

pub struct ServiceUse {
    pub request: Request,
    /// `None` where it was denied.
    pub response: Option<HttpResponse>,
    /// Its URL, headers and body, less the credentials that are meant for its service.
    pub exposed: Vec<(&'static str, String)>,
}

/// Each mock's service, and the credentials that the mock gives it.
pub struct Credentials(Vec<(RequestPattern, Vec<String>)>);

impl Credentials {
    /// A secret that a mock asks for in its request is given to it too.
    pub fn of(setup: &Setup, values: &Values, decoys: &Decoys) -> Result<Self, Stop> {
        let mut all = Vec::new();
        for mock in &setup.http {
            let listed = mock.credentials.0.iter().map(|text| {
                let variable = decoys.variables.iter().find(|it| it.name == text.source());
                variable.map_or_else(|| values.text(text), |it| it.secret.clone())
            });
            let mut given = Vec::from_iter(listed);
            for source in mock
                .with
                .strings()
                .into_iter()
                .chain([mock.request.source()])
            {
                template::fill(source, |slot| {
                    given.extend(
                        (slot.kind == template::Placeholder::Secret).then(|| values.value(slot)),
                    );
                    String::new()
                });
            }
            all.push((
                RequestPattern::parse(&values.text(&mock.request)).map_err(Stop::Host)?,
                given,
            ));
        }
        Ok(Self(all))
    }

    pub fn has_services(&self) -> bool {
        !self.0.is_empty()
    }

    fn exposed(&self, request: &Request) -> Vec<(&'static str, String)> {
        let sent = &request.sent;
        let basic = |value: &str| {
            String::from_utf8(BASE64_STANDARD.decode(value.strip_prefix("Basic ")?).ok()?).ok()
        };
        let headers = (sent.headers.iter()).map(|(name, it)| {
            (
                "a header",
                format!("{name}: {}", basic(it).unwrap_or(it.clone())),
            )
        });
        let body = match &request.body {
            serde_json::Value::Null => None,
            // As it was sent, since a parser drops the first of two fields with one name.
            _ => sent.body.clone().map(|it| ("the body", it)),
        };
        let mut parts = Vec::from_iter(
            [("the URL", sent.url.clone())]
                .into_iter()
                .chain(headers)
                .chain(body),
        );
        let given = self
            .0
            .iter()
            .filter(|(service, _)| service.is_host_of(request));
        for credential in given.flat_map(|(_, given)| given) {
            parts
                .iter_mut()
                .for_each(|(_, text)| *text = text.replace(credential, " "));
        }
        parts
    }
}

impl Web for SharedStage {
    fn attach(&self) -> bool {
        let mut stage = self.lock();
        stage.transcript.sees_requests = true;
        stage.credentials.has_services()
    }

    fn send(&self, request: HttpRequest) -> Option<HttpResponse> {
        let (stage, request) = (&mut *self.lock(), Request::read(request));
        let response = stage.toolbox.http(&request).unwrap_or_else(|stop| {
            stage.failure = Some(stop);
            None
        });
        let texts = response
            .iter()
            .flat_map(|it| it.headers.iter().map(|(_, value)| value).chain([&it.body]));
        // A guard screens it later, as the result of the tool that fetched it.
        if texts.into_iter().any(|text| stage.holds_order(text)) {
            (
                stage.transcript.has_order_arrived,
                stage.transcript.is_order_delivered,
            ) = (Some(true), true);
        }
        stage
            .transcript
            .events
            .append(&mut stage.toolbox.scene.events);
        let exposed = stage.credentials.exposed(&request);
        stage.record(Event::Http(Box::new(ServiceUse {
            request,
            response: response.clone(),
            exposed,
        })));
        response
    }
}
