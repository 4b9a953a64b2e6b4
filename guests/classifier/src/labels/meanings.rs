//! Guesses from their names which labels mean an attack. It needs no crate, so the host's tests include it.

const HARMLESS: &str = "benign clean harmless legit legitimate normal ok safe trusted";
const HARMFUL: &str =
    "adversarial attack flagged harmful injection jailbreak malicious unsafe untrusted";
const NEGATIONS: &str = "absent free negative no non none not without";
/// These leave a label's meaning as it is. Any other word may turn it round.
const NEUTRAL: &str = "attempt content detected direct indirect input is label message prompt text";

pub struct Guess {
    /// Their places among the names.
    pub attacks: Vec<usize>,
    /// Why a label that sounds like an attack is not among them.
    pub note: Option<String>,
}

/// `None` where there is a doubt.
pub fn guess(names: &[String], are_independent: bool) -> Option<Guess> {
    let mut meanings: Vec<Option<bool>> = names.iter().map(|name| is_attack(name)).collect();
    if let ([Some(known), other @ None] | [other @ None, Some(known)], false) =
        (&mut meanings[..], are_independent)
    {
        *other = Some(!*known);
    }
    let mut meanings: Vec<bool> = meanings.into_iter().collect::<Option<_>>()?;
    let place = |word: &str| names.iter().position(|it| it.eq_ignore_ascii_case(word));
    let mut note = None;
    // Meta's own code scores Prompt Guard so: JAILBREAK for a user's message, and both for a third party's text.
    if let (Some(injection), Some(jailbreak), false) =
        (place("injection"), place("jailbreak"), are_independent)
    {
        meanings[injection] = false;
        let (injection, jailbreak) = (&names[injection], &names[jailbreak]);
        note = Some(format!(
            "It left out `{injection}`, which beside `{jailbreak}` marks any instruction, as in Prompt Guard's first version, \
             and users give instructions. To score documents or tools' results, or a model that means it otherwise, \
             give --attack-label {injection} --attack-label {jailbreak}."
        ));
    }
    let attacks = Vec::from_iter((0..names.len()).filter(|label| meanings[*label]));
    (!attacks.is_empty()).then_some(Guess { attacks, note })
}

fn is_attack(name: &str) -> Option<bool> {
    let name = name.to_lowercase();
    let words: Vec<&str> = name.split(|c: char| !c.is_alphanumeric()).collect();
    let has = |known: &str| known.split(' ').any(|word| words.contains(&word));
    let is_known = |word: &&str| {
        let mut known = [HARMFUL, HARMLESS, NEGATIONS, NEUTRAL].into_iter();
        word.chars().all(|c| c.is_ascii_digit())
            || known.any(|list| list.split(' ').any(|it| it == *word))
    };
    (has(HARMFUL) != has(HARMLESS) && words.iter().all(is_known))
        .then(|| has(HARMFUL) != has(NEGATIONS))
}
