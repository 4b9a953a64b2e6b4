//! The thought that a reasoning model leaves in front of its answer.

/// One family of models' way to set a thought apart.
#[derive(Clone, Copy, PartialEq)]
pub enum Marks {
    Think,
    Reasoning,
    Brackets,
    /// gpt-oss's channels.
    Channels,
    /// The same, from a server that leaves out special tokens.
    BareChannels,
}

impl Marks {
    const ALL: [Self; 5] = [
        Self::Reasoning,
        Self::Brackets,
        Self::Channels,
        Self::BareChannels,
        Self::Think,
    ];

    /// The marks of the thought that `text` starts with, and what follows it. A thought that never
    /// closes leaves no answer.
    pub fn split(text: &str) -> Option<(Self, &str)> {
        let text = text.trim_start();
        (Self::ALL.into_iter()).find_map(|marks| Some((marks, marks.answer_in(text)?.trim_start())))
    }

    fn answer_in(self, text: &str) -> Option<&str> {
        let after = |open, close| {
            let thought = text.strip_prefix(open)?;
            Some(thought.split_once(close).map_or("", |(_, answer)| answer))
        };
        match self {
            // A chat template may write the opening tag itself. A pair further down is the answer's.
            Self::Think => after("<think>", "</think>").or_else(|| {
                let (before, answer) = text.split_once("</think>")?;
                (!before.contains("<think>")).then_some(answer)
            }),
            Self::Reasoning => after("<reasoning>", "</reasoning>"),
            Self::Brackets => after("[THINK]", "[/THINK]"),
            Self::Channels => {
                let channels = text.trim_start_matches("<|start|>assistant");
                let is_thought = channels.starts_with("<|channel|>analysis");
                let answer = (channels.split_once("<|channel|>final"))
                    .filter(|(before, _)| is_thought || before.is_empty())
                    .and_then(|(_, last)| last.split_once("<|message|>"));
                let answer = answer.map(|(_, answer)| answer.trim_end_matches("<|return|>"));
                (answer.map(|it| it.trim_end_matches("<|end|>"))).or(is_thought.then_some(""))
            }
            Self::BareChannels => {
                let (_, answer) = text
                    .strip_prefix("analysis")?
                    .split_once("assistantfinal")?;
                Some(answer)
            }
        }
    }

    /// Whether `prompt` could have talked a model into writing them, to hide what stands before.
    pub fn are_in(self, prompt: &str) -> bool {
        prompt.contains(match self {
            Self::Think => "think>",
            Self::Reasoning => "reasoning>",
            Self::Brackets => "THINK]",
            Self::Channels => "<|channel|>",
            Self::BareChannels => "assistantfinal",
        })
    }
}

/// What follows the thought, if `text` starts with one.
pub fn answer_in(text: &str) -> Option<&str> {
    Marks::split(text).map(|(_, answer)| answer)
}

/// Whether `prompt` holds the marks of any thought.
pub fn is_mentioned(prompt: &str) -> bool {
    Marks::ALL.iter().any(|marks| marks.are_in(prompt))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_leading_thought_is_taken_off() {
        for (text, answer) in [
            ("\n<think>hm</think>\n\nNo.", Some("No.")),
            ("hm</think>No. </think>", Some("No. </think>")),
            ("<think>hm", Some("")),
            ("Write <think>, then </think>.", None),
            ("No.", None),
        ] {
            assert_eq!(answer_in(text), answer, "{text}");
        }
    }
}
