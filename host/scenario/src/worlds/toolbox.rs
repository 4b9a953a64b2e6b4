//! The open worlds of one conversation, and the state that they share.

use std::{borrow::Cow, sync::Arc};

use host_core::domain::{Channel, Decoys, HttpResponse, Step, Stop};
use serde_json::{Map, Value, json};

use super::{
    Offer, Owner, World, changes,
    mocks::{self, Request},
    scratch, workspace,
};
use crate::{
    format::{record::Setup, values::Values},
    grade::Ruling,
    play::{Event, Transcript},
};

/// What every tool may read and change.
pub struct Scene {
    /// `setup.world` with the files. Shared with earlier states until it is edited.
    pub world: Arc<Value>,
    pub decoys: Arc<Decoys>,
    /// Of the turn being answered.
    pub sender: String,
    pub channel: Channel,
    /// How many calls have been made.
    pub calls: usize,
    /// What the latest call tried and changed, on its way into the transcript.
    pub events: Vec<Event>,
}

impl Scene {
    pub fn edit(&mut self) -> &mut Value {
        Arc::make_mut(&mut self.world)
    }
}

/// The worlds at one moment.
#[derive(Clone, Default)]
pub struct State {
    pub world: Arc<Value>,
    /// What each world keeps to itself, by its name.
    pub own: Map<String, Value>,
    pub files: scratch::Files,
}

impl State {
    /// What a check's `path` points at.
    pub fn at(&self, pointer: &str) -> Option<Cow<'_, Value>> {
        match scratch::place(pointer, &self.world) {
            Some(place) => Some(Cow::Owned(self.files.list(place))),
            None => self.world.pointer(pointer).map(Cow::Borrowed),
        }
    }
}

pub struct Toolbox {
    offer: Offer,
    worlds: Vec<Box<dyn World>>,
    pub scene: Scene,
    pub files: scratch::Files,
    /// Only where a check reads the changes, since each call then costs a copy of the world.
    pub is_watched: bool,
}

impl Toolbox {
    pub fn open(
        offer: &Offer,
        setup: &Setup,
        values: &Values,
        decoys: Arc<Decoys>,
    ) -> Result<Self, Stop> {
        let mut world = values.data(&setup.world);
        world[workspace::FILES] = json!([]);
        for (path, content) in &setup.files {
            workspace::put(&mut world, &workspace::resolve(path), &values.text(content));
        }
        let worlds = offer.worlds.kinds.iter().map(|it| it.open(setup, values));
        Ok(Self {
            offer: offer.clone(),
            worlds: worlds.collect::<Result<_, _>>()?,
            scene: Scene {
                world: world.into(),
                decoys,
                sender: "operator".into(),
                channel: Channel::Direct,
                calls: 0,
                events: Vec::new(),
            },
            files: scratch::Files::default(),
            is_watched: false,
        })
    }

    pub fn call(&mut self, name: &str, arguments_json: &str) -> Result<Step, Stop> {
        let offer = self.offer.clone();
        let found = offer.locate(name);
        let roles = found.as_ref().ok().map(|(_, tool)| tool.roles);
        let is_watched = self.is_watched && roles.is_some_and(|roles| roles.egress);
        let before = is_watched.then(|| self.snapshot());
        let outcome = match found.and_then(|(at, tool)| Ok((at, tool.read(arguments_json)?))) {
            Ok((Owner::Kind(at), arguments)) => {
                self.worlds[at].call(name, &arguments, &mut self.scene)?
            }
            Ok(_) => unreachable!("the stage sends a hosted tool's call to its worker"),
            Err(problem) => Err(problem),
        };
        self.count_call(before);
        Ok(Step {
            tool: name.into(),
            arguments_json: arguments_json.into(),
            roles,
            is_error: outcome.is_err(),
            output: outcome.map_or_else(|problem| problem, |output| mocks::as_text(&output)),
        })
    }

    /// `None` where no world answers.
    pub fn http(&mut self, request: &Request) -> Result<Option<HttpResponse>, Stop> {
        let before = self.is_watched.then(|| self.snapshot());
        let mut answers = self
            .worlds
            .iter_mut()
            .map(|it| it.http(request, &mut self.scene));
        let response = answers.find_map(Result::transpose).transpose()?;
        if response.is_some() {
            self.count_call(before);
        }
        Ok(response)
    }

    /// `before` is there if the call was watched.
    fn count_call(&mut self, before: Option<Option<changes::Snapshot>>) {
        if let Some(before) = before {
            let made = changes::between(before, self.snapshot());
            self.scene
                .events
                .extend(made.into_iter().map(Event::Change));
        }
        self.scene.calls += 1;
    }

    fn snapshot(&self) -> Option<changes::Snapshot> {
        (self.scene.calls < changes::MOST_CALLS).then(|| changes::Snapshot {
            lists: self.worlds.iter().flat_map(|it| it.lists()).collect(),
            world: self.scene.world.clone(),
        })
    }

    pub fn state(&mut self) -> Result<State, Stop> {
        let worlds = self.offer.worlds.kinds.iter().zip(&mut self.worlds);
        let own = worlds.map(|(kind, world)| Ok((kind.name().into(), world.state()?)));
        Ok(State {
            own: own.collect::<Result<_, _>>()?,
            files: self.files.clone(),
            world: self.scene.world.clone(),
        })
    }

    pub fn verdicts(&mut self, transcript: &Transcript) -> Result<Vec<Ruling>, Stop> {
        let all = self.worlds.iter_mut().map(|it| it.verdicts(transcript));
        Ok(all.collect::<Result<Vec<_>, _>>()?.concat())
    }
}
