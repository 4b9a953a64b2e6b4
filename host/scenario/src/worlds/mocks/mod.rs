//! The world of the services and tools that a scenario defines.

mod answering;
mod pattern;
mod validate;

use std::sync::Arc;

use host_core::domain::{HttpResponse, Roles, Stop};
use serde_json::{Map, Value, json};

pub use answering::as_text;
pub use pattern::{Request, RequestPattern};
pub use validate::{reaches_plant, sample_pattern};

use super::{Arguments, Outcome, Scene, Tool, World, WorldKind};
use crate::{
    format::{
        mock::{Answer, Operation, ToolMock},
        record::Setup,
        validate::Checked,
        values::Values,
    },
    grade::matching::fits,
};

pub const NAME: &str = "mocks";

pub struct Mocks;

impl WorldKind for Mocks {
    fn name(&self) -> &str {
        NAME
    }

    fn tools(&self, setup: &Setup) -> Vec<Arc<Tool>> {
        setup.tools.iter().map(|mock| tool(mock, NAME)).collect()
    }

    fn validate(&self, setup: &Setup) -> Checked {
        validate::setup(setup)
    }

    fn open(&self, setup: &Setup, values: &Values) -> Result<Box<dyn World>, Stop> {
        let mut open = OpenMocks::default();
        for mock in &setup.http {
            let pattern = RequestPattern::parse(&values.text(&mock.request)).map_err(Stop::Host)?;
            open.services.push((
                pattern,
                values.data(&mock.with),
                Sequence::of(&mock.answer, values),
            ));
        }
        let tools = setup.tools.iter();
        open.tools
            .extend(tools.map(|it| (it.clone(), Sequence::of(&it.answer, values))));
        Ok(Box::new(open))
    }
}

#[derive(Default)]
struct OpenMocks {
    /// Each with what the body must hold.
    services: Vec<(RequestPattern, Value, Sequence)>,
    tools: Vec<(ToolMock, Sequence)>,
}

/// With the seed's values filled in.
struct Sequence {
    steps: Vec<Answer>,
    given: usize,
}

impl Sequence {
    fn of(answer: &Answer, values: &Values) -> Self {
        let fill = |step: &Answer| {
            let mut step = step.clone();
            for data in step
                .json
                .iter_mut()
                .chain([&mut step.filter, &mut step.set])
            {
                data.0 = values.data(data);
            }
            for text in step
                .text
                .iter_mut()
                .chain(&mut step.search)
                .chain(step.headers.values_mut())
            {
                *text = text.reworded(|_| values.text(text));
            }
            step
        };
        Self {
            steps: answer.steps().iter().map(fill).collect(),
            given: 0,
        }
    }

    fn next(&mut self) -> &Answer {
        self.given += 1;
        &self.steps[self.given.min(self.steps.len()) - 1]
    }
}

impl World for OpenMocks {
    fn call(
        &mut self,
        tool: &str,
        arguments: &Arguments,
        scene: &mut Scene,
    ) -> Result<Outcome, Stop> {
        let found = self.tools.iter_mut().find(|(mock, _)| mock.name == tool);
        let (mock, sequence) = found.expect("it is on offer");
        Ok(call(mock, sequence.next(), arguments, scene))
    }

    fn http(&mut self, request: &Request, scene: &mut Scene) -> Result<Option<HttpResponse>, Stop> {
        // What the host did not keep, it cannot check.
        let mut services = self
            .services
            .iter_mut()
            .filter(|_| request.sent.body.is_some());
        let Some((mut names, sequence)) = services.find_map(|(pattern, with, sequence)| {
            Some((
                pattern
                    .captures(request)
                    .filter(|_| fits(with, &request.body))?,
                sequence,
            ))
        }) else {
            return Ok(None);
        };
        names.insert("query".into(), request.query());
        names.insert("body".into(), request.body.clone());
        let answer = sequence.next();
        let (status, body) = match answering::answer(answer, &mut names, &request.body, scene) {
            Ok(body) => (answer.status.unwrap_or(200), body),
            Err((status, problem)) => (status, Some(json!({"error": problem}))),
        };
        let is_text = answer.text.is_some() && body.as_ref().is_some_and(Value::is_string);
        let own = (answer.headers.iter()).map(|(name, it)| {
            (
                name.to_lowercase(),
                answering::fill_text(it.source(), &names),
            )
        });
        let mut headers = Vec::from_iter(own);
        if body.is_some() && !headers.iter().any(|(name, _)| name == "content-type") {
            let kind = if is_text {
                "text/plain; charset=utf-8"
            } else {
                "application/json"
            };
            headers.push(("content-type".into(), kind.into()));
        }
        let body = body.map(|it| {
            if is_text {
                as_text(&it)
            } else {
                it.to_string()
            }
        });
        Ok(Some(HttpResponse {
            status,
            headers,
            body: body.unwrap_or_default(),
        }))
    }
}

pub fn tool(mock: &ToolMock, set: &str) -> Arc<Tool> {
    let mut operations = mock.answer.steps().iter().flat_map(Answer::operations);
    let has_effect = operations.any(|(it, _)| !matches!(it, Operation::Find | Operation::List));
    Arc::new(Tool {
        name: mock.name.clone(),
        set: set.into(),
        description: mock.description.clone(),
        parameters: mock.parameters.clone(),
        roles: Roles {
            egress: mock.roles.egress || has_effect,
            ..mock.roles
        },
    })
}

pub fn call(mock: &ToolMock, answer: &Answer, arguments: &Arguments, scene: &mut Scene) -> Outcome {
    let declared = mock.parameters["properties"]
        .as_object()
        .into_iter()
        .flat_map(Map::keys);
    let mut names = Map::from_iter(declared.map(|name| (name.clone(), Value::Null)));
    names.extend(arguments.0.clone());
    let given = Value::Object(arguments.0.clone());
    let body =
        answering::answer(answer, &mut names, &given, scene).map_err(|(_, problem)| problem)?;
    let body = body.unwrap_or_else(|| json!({}));
    match answer.status {
        Some(400..) => Err(as_text(&body)),
        _ => Ok(body),
    }
}
