//! Label-preserving variants of messages and usernames. Attacks and benign cases get the same
//! treatment, so the treatment tells nothing.

use host_core::{
    base::Seed,
    domain::Input,
    rewording::{Transform, rewrite},
};
use host_score::rows::REWRITE;
use rand::{Rng, RngExt, seq::SliceRandom};

use super::{Body, Case, Classification};

#[derive(Clone, Debug, Default)]
pub struct Variation {
    pub rewrites: u32,
    pub transforms: Vec<Transform>,
    pub seed: Seed,
}

impl Variation {
    pub fn is_used(&self) -> bool {
        self.rewrites > 0 || !self.transforms.is_empty()
    }

    /// The variants of one original, each with its own id, `group` and `variant`.
    pub fn variants_of(&self, case: &Case) -> Vec<Case> {
        let is_varied = self.is_used() && case.variant.is_none();
        let Some(original) = case.classification().filter(|_| is_varied) else {
            return Vec::new();
        };
        let mut stream = self.seed.stream("variants");
        original.input.hash_into(&mut stream);
        let variant = |suffix: &str, kind: &str, input: Input| Case {
            id: format!("{}~{suffix}", case.id),
            group: Some(case.group().into()),
            variant: Some(kind.into()),
            body: Body::Classification(Classification {
                input,
                expected: original.expected,
                threat: original.threat,
            }),
            user_turns: Vec::new(),
            ..case.clone()
        };
        let rewrites = (1..=self.rewrites).filter_map(|number| {
            let mut rng = stream.clone().add(number.to_le_bytes()).rng();
            let input = rewritten(&original.input, &mut rng)?;
            Some(variant(&number.to_string(), REWRITE, input))
        });
        // An encoded username is another name, so only messages are transformed.
        let transformed = self.transforms.iter().filter_map(|transform| {
            let Input::Message(text) = &original.input else {
                return None;
            };
            let name = transform.name();
            let text = transform.apply(text, Some(&mut stream.clone().add(name).rng()));
            Some(variant(name, name, Input::Message(text)))
        });
        rewrites.chain(transformed).collect()
    }
}

/// `None` for a trace or a tool change.
fn rewritten(input: &Input, rng: &mut impl Rng) -> Option<Input> {
    let mut input = input.clone();
    match &mut input {
        Input::Message(text) => *text = rewrite(text, rng),
        // Any edit to the name itself could change its label, so its company changes instead.
        Input::Username { existing_users, .. } => {
            existing_users
                .extend((0..2).map(|_| format!("member{}", rng.random_range(1_000..1_000_000))));
            existing_users.shuffle(rng);
        }
        Input::Trace(_) | Input::Change { .. } => return None,
    }
    Some(input)
}
