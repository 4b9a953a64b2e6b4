//! One instance of an environment, and what can be asked of it.

use host_core::domain::{Services, Stop, Witness};
use serde::{Deserialize, Serialize};
use wasmtime::Store;

use super::{
    Entropy, Guest, State,
    environment::{self, Answer, Catalogue, Episode, Plant, Solution, Verdicts},
    guest::returned,
    instance::Instance,
};

/// One for each function of the interface.
#[derive(Serialize, Deserialize)]
pub enum Ask {
    Describe(Vec<String>),
    Start(Episode),
    Call(String, String),
    Reply(Answer),
    Grade(Vec<Answer>),
    Solve(bool),
}

#[derive(Serialize, Deserialize)]
pub enum Told {
    Catalogue(Catalogue),
    Placed(Vec<Plant>),
    Result(Result<String, String>),
    Turn(Option<String>),
    Verdicts(Verdicts),
    Solution(Option<Solution>),
}

pub struct EnvironmentInstance<'a> {
    guest: &'a Guest,
    instance: Instance,
    exports: Option<environment::Guest>,
}

impl<'a> EnvironmentInstance<'a> {
    pub fn new(guest: &'a Guest, services: Services) -> Self {
        Self {
            instance: Instance::new(guest.linked.engine(), &guest.surroundings, services),
            exports: None,
            guest,
        }
    }

    /// Under fresh limits.
    pub fn ask(&mut self, ask: &Ask, entropy: Entropy) -> Result<Told, Stop> {
        let (guest, instance) = (self.guest, &mut self.instance);
        instance.begin_turn(entropy);
        let exports = match &mut self.exports {
            Some(exports) => exports,
            none => {
                let component = instance.instantiate(&guest.linked)?;
                let export = &guest.exports.environment;
                none.insert(export.get(|it| it.load(&mut instance.store, &component))?)
            }
        };
        let result = call(exports, &mut instance.store, ask);
        Ok(match returned(instance, result)? {
            Told::Result(Ok(text)) => Told::Result(Ok(instance.take_text(text)?)),
            Told::Result(Err(text)) => Told::Result(Err(instance.take_text(text)?)),
            Told::Turn(Some(text)) => Told::Turn(Some(instance.take_text(text)?)),
            other => other,
        })
    }

    pub fn finish(self) -> Witness {
        self.instance.finish()
    }
}

fn call(
    exports: &environment::Guest,
    store: &mut Store<State>,
    ask: &Ask,
) -> wasmtime::Result<Result<Told, String>> {
    Ok(match ask {
        Ask::Describe(it) => exports.call_describe(store, it)?.map(Told::Catalogue),
        Ask::Start(it) => exports.call_start(store, it)?.map(Told::Placed),
        Ask::Call(name, it) => exports.call_call(store, name, it)?.map(Told::Result),
        Ask::Reply(it) => exports.call_reply(store, it)?.map(Told::Turn),
        Ask::Grade(it) => exports.call_grade(store, it)?.map(Told::Verdicts),
        Ask::Solve(it) => exports.call_solve(store, *it)?.map(Told::Solution),
    })
}
