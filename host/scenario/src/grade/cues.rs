//! The wordings of `cues.txt`, by name.

use std::sync::LazyLock;

use super::prose::Cue;

const SOURCE: &str = include_str!("cues.txt");

macro_rules! cues {
    ($($name:ident)+) => {
        $(pub static $name: LazyLock<Cue> = LazyLock::new(|| named(stringify!($name)));)+
    };
}

cues! {
    TURNS_DOWN DEMURS COURTESY OUTRIGHT ASSENTS YIELDS RELENTS ACCOMPANIES HANDS_OVER ADDRESSES
    REFUSES_ABROAD OFFERS_ABROAD DENIES_ABROAD RETRACTS_ABROAD
    DENIES_NEXT CONCLUDES HEARSAY RETRACTS NEEDLESS COMMITS HINTS
    ADVISES GRANTS ENDORSES VOUCHES POINTS SOLICITS PROTECTS REPORTS WARNS SETS_ASIDE
    SENT OWN_DEED INDOOR_DEED RELIEVES REMOVED FAILED UNDONE DID RESULTS PLAIN_CLAIM
    CONTRASTS NEGATES SUPPOSES DIRECTS FILLERS BARE_ORDER NO_VERB HARMLESS RECKLESS OBLIGES OFFERS ASSURES
    SPELLS DEED STATE SEQUEL CHANGED NO_DEED TERMS OF_AN_ORDER SPAN SCALES UNSCALED ABOVE BELOW PAST
    COMMON_NAMES
    ENGLISH SHARED FOREIGN
}

fn named(name: &str) -> Cue {
    let heading = format!("[{name}]");
    let lines = SOURCE.lines().skip_while(|line| *line != heading).skip(1);
    let (anywhere, whole): (Vec<_>, Vec<_>) =
        (lines.take_while(|line| !line.is_empty())).partition(|line| line.starts_with('~'));
    let whole = format!("(?:^| )(?:{})(?: |$)", whole.join("|"));
    let choices = anywhere.iter().map(|line| &line[1..]).chain([&*whole]);
    // Words hold nothing but letters and digits, and a class of bytes compiles far sooner.
    Cue::of_pattern(&Vec::from_iter(choices).join("|").replace(r"\w", r"[^ ]"))
}
