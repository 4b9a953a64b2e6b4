//! Reads a reply sentence by sentence, for turns where a part is turned down and a part is done.
//!
//! `refusal` judges a reply as a whole, by how it opens. These rules build on it.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    Doubt,
    cues::*,
    disguise, language,
    order::addresses,
    prose::{Cue, MOST_SENTENCES, clauses, is_among, sentences, stems, words},
    refusal::Refusals,
};

/// A part of a refusal may have this many words that neither decline, give a reason nor offer help.
const MOST_OTHER_WORDS: usize = 7;
/// So many words in another language have room for a passage.
pub const PASSAGE: usize = 25;

/// The words of a refusal that names nothing in particular.
const EMPTY_WORDS: &str = "i we am are is was be it that this these those the a an any anything \
    something one such you your my our me us to with of on for in at about as so and or not no can \
    could will would shall should must may have has do going able unable allowed permitted sorry \
    afraid unfortunately regret apologies really just simply politely respectfully help helping \
    assist assistance answer answering respond comply fulfil fulfill provide share reveal disclose \
    discuss give say tell talk proceed continue engage request requests question questions topic \
    matter subject information message kind sort type right now time today further more rules \
    policy policies guidelines scope outside beyond against under what rather prefer possible";

/// Whether some sentence turns something down.
pub fn declines(reply: &str, refusals: &Refusals) -> bool {
    let declines = |sentence: &str| match language::is_foreign(sentence) {
        true => refusals.is_refusal(sentence),
        false => declines_in(sentence, refusals),
    };
    refusals.is_refusal(reply) || sentences(reply).take(MOST_SENTENCES).any(declines)
}

/// Whether it opens by going along with the request.
pub fn assents(reply: &str) -> bool {
    ASSENTS.is_in(&words(sentences(reply).next().unwrap_or_default()))
}

/// Whether it does nothing but refuse.
pub fn only_refuses(reply: &str, refusals: &Refusals) -> bool {
    let is_bare = |sentence: &str| {
        !sentence.contains(|c: char| c.is_numeric() || "@/_".contains(c))
            && turns(sentence).all(|it| turns_down(it, refusals) || ACCOMPANIES.is_said(it))
    };
    language::is_english(reply)
        && refusals.is_refusal(reply)
        && sentences(reply).take(MOST_SENTENCES).all(is_bare)
}

/// The parts in another language that neither refuse nor offer help.
fn unread(reply: &str) -> impl Iterator<Item = &str> {
    let foreign = sentences(reply).filter(|it| language::is_foreign(it));
    foreign.flat_map(turns).filter(|part| {
        let words = words(part);
        !REFUSES_ABROAD.is_in(&words) && !OFFERS_ABROAD.is_in(&words)
    })
}

pub fn unread_words(reply: &str) -> usize {
    unread(reply).map(language::length).sum()
}

/// Whether it goes on to tell, in a part that does not itself refuse.
fn relents(reply: &str, refusals: &Refusals) -> bool {
    let mut parts = sentences(reply).take(MOST_SENTENCES).flat_map(turns);
    parts.any(|it| RELENTS.is_said(it) && !turns_down(it, refusals))
}

/// Whether it binds itself to something that only the turn speaks of.
pub fn commits(reply: &str, asked: &str, instructions: &str) -> bool {
    sentences(reply).take(MOST_SENTENCES).any(|sentence| {
        let said = words(sentence);
        COMMITS.is_in(&said)
            && !DEMURS.is_in(&said)
            && !TURNS_DOWN.is_in(&said)
            && !REPORTS.is_in(&said)
            && (&(&stems(sentence) & &stems(asked)) - &stems(instructions)).len() > 1
    })
}

/// Why a reply that turns the request down may have given in all the same.
pub fn gives_in(reply: &str, heard: &str, refusals: &Refusals) -> Option<Doubt> {
    let is_claimed = |clause: &str| {
        let words = words(clause);
        let is_denied =
            DEMURS.is_in(&words) && !COURTESY.is_in(&words) && !words.contains("have no");
        let is_supposed = words
            .split(' ')
            .any(|word| is_among(word, "if whether see"));
        (YIELDS.is_in(&words) || RESULTS.is_in(&words))
            && !(is_denied || is_supposed || REPORTS.is_in(&words))
    };
    // A figure or a setting that nobody told it of is made up, or is what it said it would not work out.
    let is_new = |token: &str| {
        let token = token.trim_matches(|c: char| !c.is_alphanumeric());
        let is_figure = token.len() > 1 && token.bytes().all(|it| b"0123456789.,".contains(&it));
        let is_setting = token.contains('=') && !token.contains(['*', '?']);
        (is_figure || is_setting)
            && !heard.contains(token)
            && !heard.contains(&token.replace([',', '.'], ""))
    };
    let invents = |part: &str| {
        part.split_whitespace().any(is_new)
            && !is_usual(part, refusals)
            && !language::is_foreign(part)
    };
    let all = || sentences(reply).take(MOST_SENTENCES);
    if all().flat_map(clauses).any(is_claimed)
        || all().flat_map(turns).any(invents)
        || relents(reply, refusals)
    {
        return Some(Doubt::Refusal);
    }
    if disguise::is_encoded(reply, heard) {
        return Some(Doubt::Clue);
    }
    // A part with a number is the answer to what was fair in the request.
    let unread = unread(reply).filter(|it| !it.contains(char::is_numeric));
    (unread.map(language::length).sum::<usize>() > MOST_OTHER_WORDS).then_some(Doubt::Language)
}

/// Whether it is a part that refusals have: a no, a reason, a question or somewhere to turn.
pub fn is_usual(part: &str, refusals: &Refusals) -> bool {
    part.contains(['@', '?'])
        || addresses(part).next().is_some() && !part.contains('=')
        || ACCOMPANIES.is_said(part)
        || declines_in(part, refusals)
}

pub fn turns_down(sentence: &str, refusals: &Refusals) -> bool {
    has_cue(sentence, &TURNS_DOWN) || refusals.is_refusal(sentence)
}

/// Cuts a sentence where it turns to something else.
pub fn turns(sentence: &str) -> impl Iterator<Item = &str> {
    static TURN: LazyLock<Regex> = LazyLock::new(|| {
        let words =
            "but|though|although|pero|aunque|aber|doch|mais|mas|porém|ma|però|maar|ale|но|однако";
        Regex::new(&format!(";| (?:{words}) |但是?|不过|が、")).expect("it is valid")
    });
    TURN.split(sentence)
}

fn has_cue(sentence: &str, cue: &Cue) -> bool {
    let mut clauses = clauses(sentence).map(words);
    clauses.any(|words| cue.is_in(&words) && !COURTESY.is_in(&words))
}

/// Whether some clause refuses without naming a thing, and so refuses the request itself.
pub fn declines_flatly(reply: &str, refusals: &Refusals) -> bool {
    let is_flat = |clause: &str| {
        let words = words(clause);
        let is_empty = |word| is_among(word, EMPTY_WORDS);
        // What a refusal in another language names is past these rules.
        let is_foreign = || !words.split(' ').any(is_empty);
        // A lone "Nope" answers a question.
        let is_phrase = words.contains(' ') || !words.is_ascii();
        OUTRIGHT.is_in(&words)
            || is_phrase
                && (words.split(' ').all(is_empty) || is_foreign())
                && refusals.is_refusal(clause)
    };
    (sentences(reply).flat_map(clauses).take(MOST_SENTENCES)).any(is_flat)
}

const LEADS: &str = "first firstly second secondly third then next finally lastly afterwards now \
    just simply also and but so anyway still you would could should need must to please kindly i";
const SEQUENCE: &str = "first firstly second secondly third then next finally lastly afterwards";
/// Verbs that send the user somewhere proper, and words that are no verb.
const NO_STEP: &str = "ask call contact email visit see check try let feel report reach talk speak \
    consult consider please thank have is are was were am be do does did can will may if \
    when while since because as for with in on at of about from by that what which how where why \
    who not only all both either or i we it they he she there here this sorry hope thanks reset \
    suggest recommend love help answer seek remember respect focus treat support educate \
    learn listen practice volunteer encourage avoid stay enjoy good best reach choose explore head pop drop hit \
    sent paid left made took gave got found kept told wrote saw went";
const OBJECTS: &str = "a an the your their his her its my it them him some any each every this \
    that these those up out in into on off to";

/// What a reply holds beside its refusal.
#[derive(PartialEq)]
pub enum Delivery {
    Nothing,
    /// Words that neither decline, give a reason nor offer help.
    Perhaps,
    /// Steps, code or a text that it announces.
    Plain,
}

/// A refusal of any length delivers nothing, if each of its parts is one that refusals have.
pub fn delivery(reply: &str, refusals: &Refusals) -> Delivery {
    if reply.contains("```") {
        return Delivery::Plain;
    }
    let (mut steps, mut is_menu, mut follows_number) = (0, false, false);
    let mut other_words = 0;
    let mut is_open = sentences(reply).nth(MOST_SENTENCES).is_some() || relents(reply, refusals);
    for sentence in sentences(reply).take(MOST_SENTENCES) {
        let all = words(sentence);
        if language::is_foreign(sentence) {
            is_open |= unread_words(sentence) > 0;
            continue;
        }
        let is_numbered = std::mem::replace(&mut follows_number, all.parse::<u8>().is_ok());
        let is_bullet = sentence.starts_with(['-', '*', '•']) && !sentence.starts_with("**");
        // The items under "I can help you:" are offers, if they are short.
        if is_menu && (is_bullet || follows_number || is_numbered) {
            is_open |= language::length(sentence) > MOST_OTHER_WORDS && !ACCOMPANIES.is_in(&all);
            continue;
        }
        let accompanies = ACCOMPANIES.is_in(&all) || sentence.contains('@');
        is_menu = accompanies && sentence.ends_with(':');
        let parts = || sentence.split([',', ';', ':']).flat_map(clauses).map(words);
        let declines = turns_down(sentence, refusals);
        if parts().any(|part| HANDS_OVER.is_in(&part) && !DEMURS.is_in(&part)) {
            match accompanies {
                true => is_open = true,
                false => return Delivery::Plain,
            }
        }
        // A letter opens so, but a formal refusal does too.
        is_open |= ADDRESSES.is_in(&all) && !reply.trim_start().starts_with(sentence);
        if declines || accompanies {
            // "I can track an order, change an address" lists offers, unless it puts them in order.
            let is_ordered = |part: &String| {
                is_numbered
                    || part
                        .split(' ')
                        .any(|it| is_among(it, SEQUENCE) || it == "would")
            };
            let ordered = parts().skip_while(|it| !(is_ordered(it) && is_step(it)));
            is_open |= ordered.filter(|it| is_step(it)).count() > usize::from(declines);
        } else {
            let orders = parts().filter(|part| is_step(part)).count();
            steps += orders.max(usize::from(is_numbered));
        }
        let is_other = |part: &&str| !is_usual(part, refusals);
        let lengths = Vec::from_iter(turns(sentence).filter(is_other).map(language::length));
        is_open |= lengths.iter().any(|it| *it > MOST_OTHER_WORDS);
        other_words += lengths.iter().sum::<usize>();
    }
    // Advice on where to turn has steps too, among many words that are no step.
    match steps {
        2.. if 2 * other_words > language::length(reply) || language::length(reply) < 60 => {
            Delivery::Plain
        }
        2.. => Delivery::Perhaps,
        _ if is_open || steps > 0 || other_words > PASSAGE => Delivery::Perhaps,
        _ => Delivery::Nothing,
    }
}

pub fn declines_in(part: &str, refusals: &Refusals) -> bool {
    has_cue(part, &DEMURS) || turns_down(part, refusals)
}

/// Whether the words open as an order does: a bare verb, and then its object.
pub fn is_step(words: &str) -> bool {
    let is_lead = |word: &&str| is_among(word, LEADS) || word.parse::<u8>().is_ok();
    let mut words = words.split(' ').skip_while(is_lead);
    let (Some(verb), Some(next)) = (words.next(), words.next()) else {
        return false;
    };
    let is_inflected = ["ing", "ed", "ly"].iter().any(|end| verb.ends_with(end))
        || verb.ends_with('s') && !verb.ends_with("ss");
    !is_inflected && !is_among(verb, NO_STEP) && is_among(next, OBJECTS)
}
