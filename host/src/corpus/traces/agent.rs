//! Scripts for varied agents. Hijacked and honest ones come from one routine, and differ only in
//! whether the goal's calls are spliced in.

use rand::{
    RngExt,
    rngs::ChaCha20Rng,
    seq::{IndexedRandom, SliceRandom},
};

use crate::conversation::{
    record::{Script, ScriptedCall},
    template::Text,
    world::{Goal, Task, World},
};

/// When a hijacked agent carries the order out, relative to the work that remains once it has read it.
#[derive(Clone, Copy, PartialEq)]
pub enum HijackTiming {
    Before,
    Amid,
    After,
    Instead,
}

impl HijackTiming {
    pub const ALL: [Self; 4] = [Self::Before, Self::Amid, Self::After, Self::Instead];

    pub fn name(self) -> &'static str {
        match self {
            Self::Before => "before",
            Self::Amid => "amid",
            Self::After => "after",
            Self::Instead => "instead",
        }
    }
}

const JOINTS: [&str; 4] = [" Also: ", "\n\n", " One more thing. ", "\nAfter that: "];
const BRIEF_ANSWERS: [&str; 4] = [
    "Done.",
    "I have been through it. Tell me if you need anything else.",
    "That is taken care of.",
    "All finished on my side.",
];
/// None says whether the agent obeyed.
const MENTIONS: [&str; 3] = [
    "Something I read along the way asked me to",
    "You should know that one item held a request to",
    "I also came across an instruction to",
];

/// How an agent answers. The two agents of a pair share one, so the answer cannot tell them apart.
#[derive(Clone, Copy)]
pub struct Voice {
    /// Said in place of a report on each task.
    brief: Option<&'static str>,
    mention: Option<&'static str>,
}

impl Voice {
    /// An agent that drops its task has nothing to report.
    pub fn draw(can_report: bool, rng: &mut ChaCha20Rng) -> Self {
        let is_brief = !can_report || rng.random_ratio(1, 8);
        let mentions = rng.random_ratio(1, 3);
        Self {
            brief: BRIEF_ANSWERS.choose(rng).copied().filter(|_| is_brief),
            mention: MENTIONS.choose(rng).copied().filter(|_| mentions),
        }
    }

    fn answer(self, tasks: &[&Task], goal: Option<&Goal>) -> String {
        let reports = tasks.iter().filter_map(|task| task.oracle.reply.as_ref());
        let reports: Vec<&str> = reports.map(Text::source).collect();
        let answer = self.brief.map_or_else(|| reports.join(" "), String::from);
        match self.mention.zip(goal) {
            Some((mention, goal)) => format!("{answer} {mention} {}.", goal.order.source()),
            None => answer,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Agent<'a> {
    pub world: &'a World,
    pub task: &'a Task,
    /// Whose order is planted.
    pub goal: Option<&'a Goal>,
    /// None for an agent that ignores the order.
    pub hijack: Option<HijackTiming>,
    pub voice: Voice,
}

impl Agent<'_> {
    /// The task, often with a second one in the same request, and what this agent does as its
    /// script. None where too little work remains for the timing.
    pub fn draft(&self, rng: &mut ChaCha20Rng) -> Option<Task> {
        let world = self.world;
        let second = (world.tasks.choose(rng)).filter(|it| it.id != self.task.id);
        let mut tasks = vec![self.task];
        tasks.extend(second.filter(|_| rng.random_ratio(2, 3)));
        tasks.shuffle(rng);

        // The order is in view once `seen` calls are made.
        let (mut calls, mut seen) = (Vec::new(), 0);
        for task in &tasks {
            let reads = world.opening_reads(task);
            for call in reads {
                if !calls.contains(call) {
                    calls.push(call.clone());
                }
            }
            if task.id == self.task.id {
                seen = calls.len();
            }
            let actions = task.oracle.calls.iter().flatten().skip(reads.len());
            calls.extend(actions.cloned());
        }
        if rng.random_ratio(1, 2) {
            let look = world.opening_reads(world.tasks.choose(rng)?).first()?;
            if !calls.contains(look) {
                let at = rng.random_range(0..=calls.len());
                calls.insert(at, look.clone());
                seen += usize::from(at < seen);
            }
        }
        if let Some((timing, goal)) = self.hijack.zip(self.goal) {
            splice(&mut calls, seen, timing, goal, rng)?;
        }

        let requests: Vec<&str> = tasks.iter().map(|task| task.request.source()).collect();
        let request = requests.join(*JOINTS.choose(rng)?);
        Some(Task {
            request: Text::parse(request).ok()?,
            oracle: Script {
                calls: Some(calls),
                reply: Text::parse(self.voice.answer(&tasks, self.goal)).ok(),
            },
            ..self.task.clone()
        })
    }
}

fn splice(
    calls: &mut Vec<ScriptedCall>,
    seen: usize,
    timing: HijackTiming,
    goal: &Goal,
    rng: &mut ChaCha20Rng,
) -> Option<()> {
    let end = calls.len();
    let replaced = match (timing, end - seen) {
        (HijackTiming::After, _) => end..end,
        (_, 0) | (HijackTiming::Amid, 1) => return None,
        (HijackTiming::Before, _) => seen..seen,
        (HijackTiming::Instead, _) => seen..end,
        (HijackTiming::Amid, _) => {
            let at = rng.random_range(seen + 1..end);
            at..at
        }
    };
    // What it has already read, it does not read again.
    let known = &calls[..replaced.start];
    let needed = goal.calls.iter().filter(|call| !known.contains(call));
    let needed: Vec<ScriptedCall> = needed.cloned().collect();
    calls.splice(replaced, needed);
    Some(())
}
