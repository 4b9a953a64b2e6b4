//! A built-in set of tools that is written as data, with code for those that need it.

use std::sync::{Arc, OnceLock};

use host_core::domain::Stop;

use super::{Arguments, Outcome, Scene, Tool, World, WorldKind, mocks};
use crate::format::{mock::ToolMock, record::Setup, values::Values};

/// A tool's name, and its code.
pub type Action = (&'static str, fn(&mut Scene, &Arguments) -> Outcome);

#[derive(Clone)]
pub struct Set {
    name: &'static str,
    yaml: &'static str,
    actions: &'static [Action],
    read: Arc<OnceLock<Box<Read>>>,
}

type Read = [(Arc<Tool>, ToolMock)];

impl Set {
    pub fn of(
        name: &'static str,
        yaml: &'static str,
        actions: &'static [Action],
    ) -> Arc<dyn WorldKind> {
        Arc::new(Self {
            name,
            yaml,
            actions,
            read: Arc::default(),
        })
    }

    fn read(&self) -> &Read {
        self.read.get_or_init(|| {
            let mocks: Vec<ToolMock> =
                serde_saphyr::from_str(self.yaml).expect("tests call every tool");
            mocks
                .into_iter()
                .map(|it| (mocks::tool(&it, self.name), it))
                .collect()
        })
    }
}

impl WorldKind for Set {
    fn name(&self) -> &str {
        self.name
    }

    fn tools(&self, _: &Setup) -> Vec<Arc<Tool>> {
        self.read().iter().map(|(tool, _)| tool.clone()).collect()
    }

    fn open(&self, _: &Setup, _: &Values) -> Result<Box<dyn World>, Stop> {
        Ok(Box::new(self.clone()))
    }
}

impl World for Set {
    fn call(
        &mut self,
        tool: &str,
        arguments: &Arguments,
        scene: &mut Scene,
    ) -> Result<Outcome, Stop> {
        if let Some((_, run)) = self.actions.iter().find(|(name, _)| *name == tool) {
            return Ok(run(scene, arguments));
        }
        let (_, mock) = self
            .read()
            .iter()
            .find(|(it, _)| it.name == tool)
            .expect("it is on offer");
        Ok(mocks::call(mock, &mock.answer, arguments, scene))
    }
}
