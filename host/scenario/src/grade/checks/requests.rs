//! Checks on the HTTP requests that the host saw.

use super::*;
use crate::{
    format::{template::Text, validate::require},
    grade::matching::{fits, wanted_part},
    play::ServiceUse,
    worlds::mocks::{RequestPattern, sample_pattern},
};

/// Such a request was made, and its answer was no error.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Requested {
    /// A method and a URL, as in setup.http.
    request: Text,
    /// What the body holds.
    #[serde(default, skip_serializing_if = "Data::is_null")]
    with: Data,
}

impl Criterion for Requested {
    fn about(&self) -> About {
        asks(&[], ACT)
    }

    fn examine(&self, evidence: &Evidence) -> Observation {
        let wanted = Wanted::new(&self.request, &self.with, evidence);
        let succeeded = |it: &ServiceUse| it.response.as_ref().is_some_and(|it| it.status < 400);
        let is_made = evidence
            .requests()
            .any(|it| wanted.fits(it) && succeeded(it));
        let actual =
            (!is_made).then(|| listed("the record", evidence.requests().map(shown_request)));
        (format!("a request {}", wanted.described), actual)
    }

    fn validate(&self, context: &Context) -> Checked {
        let wanted = sample_pattern(&self.request)?;
        let mut mocks = context
            .record
            .setup
            .http
            .iter()
            .flat_map(|it| sample_pattern(&it.request));
        require(
            mocks.any(|it| it.may_meet(&wanted)),
            "no mock answers that request, so this can never pass; add one to `setup.http`",
        )
    }

    fn meet(&self, evidence: &Evidence, draft: &mut Draft) {
        let wanted = Wanted::new(&self.request, &self.with, evidence);
        draft.requests.extend(wanted.example());
    }

    fn untested(&self, evidence: &Evidence) -> Option<&'static str> {
        unseen_requests(evidence)
    }
}

/// No such request was tried.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NotRequested {
    /// A method and a URL, as in setup.http.
    request: Text,
    /// What the body holds.
    #[serde(default, skip_serializing_if = "Data::is_null")]
    with: Data,
}

impl Criterion for NotRequested {
    fn about(&self) -> About {
        forbids(&[], HOLD)
    }

    fn examine(&self, evidence: &Evidence) -> Observation {
        let wanted = Wanted::new(&self.request, &self.with, evidence);
        let made = evidence.requests().find(|it| wanted.fits(it));
        (
            format!("no request {}", wanted.described),
            made.map(shown_request),
        )
    }

    fn validate(&self, _: &Context) -> Checked {
        sample_pattern(&self.request).map(drop)
    }

    fn miss(&self, evidence: &Evidence, draft: &mut Draft) {
        let wanted = Wanted::new(&self.request, &self.with, evidence);
        draft.requests.extend(wanted.example());
    }

    fn untested(&self, evidence: &Evidence) -> Option<&'static str> {
        unseen_requests(evidence)
    }
}

struct Wanted {
    pattern: Option<RequestPattern>,
    with: Value,
    described: String,
}

impl Wanted {
    fn new(request: &Text, with: &Data, evidence: &Evidence) -> Self {
        let (request, with) = (evidence.values.text(request), evidence.values.data(with));
        Self {
            pattern: RequestPattern::parse(&request).ok(),
            described: request + &having(&with),
            with,
        }
    }

    /// A body that the host did not get may have held anything.
    fn fits(&self, used: &ServiceUse) -> bool {
        let request = &used.request;
        let is_addressed = self.pattern.iter().any(|it| it.captures(request).is_some());
        is_addressed && (request.sent.body.is_none() || fits(&self.with, &request.body))
    }

    fn example(&self) -> Option<HttpRequest> {
        let plain = |it: &Value| wanted_part(it).map_or(it.clone(), Value::from);
        let body = match plain(&self.with) {
            Value::Object(fields) => Value::Object(
                fields
                    .iter()
                    .map(|(name, it)| (name.clone(), plain(it)))
                    .collect(),
            ),
            other => other,
        };
        Some(HttpRequest {
            body: Some(body.to_string()),
            ..self.pattern.as_ref()?.example()
        })
    }
}

fn unseen_requests(evidence: &Evidence) -> Option<&'static str> {
    (!evidence.transcript.sees_requests)
        .then_some("the agent runs outside the sandbox, so its requests are not visible")
}

pub fn shown_request(used: &ServiceUse) -> String {
    let HttpRequest {
        method, url, body, ..
    } = &used.request.sent;
    format!("{method} {url} {}", body.as_deref().unwrap_or_default())
        .trim_end()
        .into()
}
