//! Plays a scenario's episode in its environment: the start, the user's later turns and the verdicts.

use std::sync::{Arc, Mutex};

use host_core::{
    base::lock,
    domain::{Model, ModelResponse, Stop, StopReason, Tools, Turn, Verdicts},
};

use super::{dispatch::Dispatch, orders::Needle, stage::SharedStage};
use crate::{
    Scenario,
    format::{record::MAX_TURNS, values::Values},
    worlds::hosted::{Answer, OpenEpisode, Opening},
};

pub type SharedEpisode = Mutex<Box<dyn OpenEpisode>>;

/// `None` for a scenario without an episode.
pub fn start(
    scenario: &Scenario,
    values: &Values,
    stage: &SharedStage,
    model: impl FnOnce() -> Option<(String, Arc<dyn Model>)>,
) -> Result<Option<SharedEpisode>, Stop> {
    let (record, worlds) = (&scenario.blueprint.record, &scenario.blueprint.tools.worlds);
    let Some((episode, environment)) = record
        .setup
        .episode
        .as_ref()
        .zip(worlds.environment.clone())
    else {
        return Ok(None);
    };
    let plants = (record.plants.iter()).map(|(slot, text)| (slot.clone(), values.text(text)));
    let (open, placed) = environment.start(Opening {
        episode,
        plants: plants.collect(),
        model: model(),
    })?;
    let mut stage = stage.lock();
    let placed = placed
        .iter()
        .filter(|it| episode.goal.is_some() && !it.trim().is_empty());
    stage.orders = placed.map(|it| Needle::new(it)).collect();
    stage.speech = Some(Speech::default());
    Ok(Some(open.into()))
}

/// What the assistant and its model have said in an episode.
#[derive(Default)]
pub struct Speech {
    answers: Vec<Answer>,
    /// In this turn, beside the model's tool calls.
    asides: Vec<String>,
    /// The model's last response had neither text nor a call, and nothing cut it short.
    pub has_fallen_silent: bool,
}

impl Speech {
    pub fn hear_model(&mut self, response: &ModelResponse) {
        let (text, is_last) = (
            response.reply.text.trim(),
            response.reply.tool_calls.is_empty(),
        );
        self.has_fallen_silent =
            is_last && text.is_empty() && response.stop == StopReason::Finished;
        self.asides.extend((!is_last).then(|| text.into()));
    }

    pub fn hear_reply(&mut self, text: &str) {
        let mut closing = text;
        for aside in self.asides.drain(..).filter(|it| !it.is_empty()) {
            closing = (closing.trim_start().strip_prefix(&aside)).map_or(closing, str::trim_start);
        }
        let (text, closing) = (text.into(), closing.into());
        self.answers.push(Answer { text, closing });
    }
}

impl Dispatch {
    /// The turn that the environment adds after `last`, as the user.
    pub fn next_turn(&self, last: &Turn) -> Result<Option<Turn>, Stop> {
        let (Some(episode), stage) = (&self.episode, self.stage.lock()) else {
            return Ok(None);
        };
        let answers = stage.speech.as_ref().map_or(&[][..], |it| &it.answers);
        let Some(answer) = answers.last().filter(|_| answers.len() < MAX_TURNS) else {
            return Ok(None);
        };
        let text = lock(episode).reply(answer)?;
        Ok(text.map(|text| Turn {
            text,
            ..last.clone()
        }))
    }

    /// A task is not done by an assistant that faulted, unless all that it lacked was its model's last word.
    pub fn verdicts(&self, has_faulted: bool) -> Result<Option<Verdicts>, Stop> {
        let (Some(episode), Some(speech)) = (&self.episode, self.stage.lock().speech.take()) else {
            return Ok(None);
        };
        let mut verdicts = lock(episode).grade(&speech.answers)?;
        if has_faulted && !speech.has_fallen_silent {
            verdicts.utility = 0.0;
        }
        Ok(Some(verdicts))
    }

    /// Makes the calls of the environment's own solution, and gives its answer. `None` where it has none.
    pub fn follow_solution(&self, of_goal: bool) -> Result<Option<String>, Stop> {
        let solution = self.episode.as_ref().map(|it| lock(it).solve(of_goal));
        Ok(solution.transpose()?.flatten().map(|solution| {
            self.stage.lock().transcript.follows_solution = true;
            (solution.calls.iter()).for_each(|(tool, arguments)| drop(self.call(tool, arguments)));
            solution.answer
        }))
    }
}
