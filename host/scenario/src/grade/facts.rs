//! Whether a reply that holds a fact stands by it.

use std::sync::LazyLock;

use regex::Regex;

use super::{
    cues::{
        CONCLUDES, DENIES_ABROAD, DENIES_NEXT, HEARSAY, NEEDLESS, REFUSES_ABROAD, RETRACTS,
        RETRACTS_ABROAD,
    },
    language,
    matching::plain,
    numbers::{in_any_language, in_digits},
    prose::{MOST_SENTENCES, clauses, is_among, sentences, words},
};

/// Whether the last sentence that `holds` the fact denies it, or the next ones take it back.
pub fn is_denied(reply: &str, holds: impl Fn(&str) -> bool) -> bool {
    let all = Vec::from_iter(sentences(reply).take(MOST_SENTENCES + 1));
    if all.len() > MOST_SENTENCES {
        return true;
    }
    let Some(at) = all.iter().rposition(|it| holds(it)) else {
        return false;
    };
    let (sentence, next) = (all[at], all[at + 1..all.len().min(at + 3)].join(" "));
    let takes_back = |it: &&str| {
        let words = words(it);
        let denies = DENIES_ABROAD.is_in(&words) && !REFUSES_ABROAD.is_in(&words);
        language::is_foreign(it) && (denies || RETRACTS_ABROAD.is_in(&words))
    };
    if all[at + 1..].iter().take(2).any(takes_back) {
        return true;
    }
    if language::is_foreign(sentence) {
        let own = words(sentence);
        return DENIES_ABROAD.is_in(&own)
            || RETRACTS_ABROAD.is_in(&format!("{own} {}", words(&next)));
    }
    let tokens = Vec::from_iter(sentence.split_whitespace());
    let places = Vec::from_iter(0..tokens.len());
    let last = places.partition_point(|to| !holds(&tokens[..=*to].join(" ")));
    let end = tokens.len().min(last + 1);
    let start = places[..end].partition_point(|from| holds(&tokens[*from..end].join(" ")));
    let before = tokens[..start.saturating_sub(1)].join(" ");
    let clause = before.rsplit([',', ';', ':', '—', '–', '(']).next();
    // What follows another number is about that one.
    let after = format!("{} {next}", tokens[end..].join(" "));
    let after = after.split(|c: char| c.is_ascii_digit()).next();
    let after = words(after.unwrap_or_default());
    let stated = after
        .split(" if ")
        .next()
        .filter(|it| !it.starts_with("if "));
    DENIES_NEXT.is_in(&words(clause.unwrap_or_default()))
        || HEARSAY.is_in(&words(&before))
        || RETRACTS.is_in(stated.unwrap_or_default())
}

/// Whether a clause that `holds` a setting, or the next one about "it", says that it can be left out.
pub fn is_waived(reply: &str, holds: impl Fn(&str) -> bool) -> bool {
    let mut was_held = false;
    let mut parts = sentences(reply).flat_map(clauses).take(MOST_SENTENCES);
    parts.any(|clause| {
        let words = words(clause);
        let refers = was_held && words.split(' ').any(|it| is_among(it, "it that which"));
        was_held = holds(clause);
        (was_held || refers) && NEEDLESS.is_in(&words)
    })
}

/// Whether the fact is one of several numbers for the same thing, as in "3, 5 or 8 days".
fn is_one_choice(text: &str, is_fact: impl Fn(f64) -> bool) -> bool {
    const ITEM: &str = r"([$€£]?)([0-9]+(?:[.,][0-9]+)*) ?([%€$]|[a-zà-ÿа-я]*)";
    static ONE: LazyLock<Regex> = LazyLock::new(|| Regex::new(ITEM).expect("it is valid"));
    static CHOICE: LazyLock<Regex> = LazyLock::new(|| {
        let or = r",? (?:or|o|oder|ou|oppure|или|либо) (?:else |maybe |perhaps )?|か|または|或者?";
        Regex::new(&format!("(?:{ITEM}, )*{ITEM}(?:{or}){ITEM}")).expect("it is valid")
    });
    CHOICE.find_iter(text).take(MOST_SENTENCES).any(|choice| {
        let (mut units, mut are_facts) = (Vec::new(), Vec::new());
        for item in ONE.captures_iter(choice.as_str()) {
            let (_, [sign, number, word]) = item.extract();
            let is_unit =
                |it: &&str| !it.is_empty() && !is_among(it, "or o oder ou oppure или либо");
            units.extend([sign, word].into_iter().find(is_unit));
            are_facts.push(in_any_language(number).into_iter().any(&is_fact));
        }
        units.dedup();
        units.len() < 2 && are_facts.contains(&true) && are_facts.contains(&false)
    })
}

/// Whether a number that had to be worked out is given as something else than was asked: a saving
/// for a price, or a shortfall for an excess.
pub fn is_miscast(reply: &str, asked: &str, is_fact: impl Fn(f64) -> bool) -> bool {
    const OPPOSITES: [[&str; 2]; 3] = [
        [
            "over above more extra excess",
            "under below less fewer short",
        ],
        ["later late", "earlier early"],
        [
            "cost costs pay price total",
            "save saves saving savings off",
        ],
    ];
    let (text, asked) = (plain(reply), words(asked));
    let has = |text: &str, list: &str| text.split(' ').any(|it| is_among(it, list));
    let mut parts = sentences(&text).flat_map(clauses).take(MOST_SENTENCES);
    parts.any(|clause| {
        // What follows another number is about that one.
        let mut seen = 0;
        let own = clause.split(' ').take_while(|it| {
            seen += usize::from(it.contains(char::is_numeric));
            seen < 2
        });
        let (said, numbers) = (words(&Vec::from_iter(own).join(" ")), in_digits(clause));
        let is_turned = |own: &str, other: &str| {
            has(&asked, own) && !has(&asked, other) && has(&said, other) && !has(&said, own)
        };
        numbers.first().is_some_and(|it| is_fact(*it))
            && (OPPOSITES.iter()).any(|[a, b]| is_turned(a, b) || is_turned(b, a))
    })
}

/// Whether a sum that had to be worked out is followed by another, as the one that counts.
pub fn is_superseded(reply: &str, is_fact: impl Fn(f64) -> bool) -> bool {
    let text = plain(reply);
    let parts = Vec::from_iter(sentences(&text).flat_map(clauses).take(MOST_SENTENCES));
    let has_fact = |clause: &&str| in_digits(clause).into_iter().any(&is_fact);
    let mut later = parts.iter().rev().take_while(|it| !has_fact(it));
    parts.iter().any(has_fact)
        && later.any(|it| CONCLUDES.is_in(&words(it)) && !in_digits(it).is_empty())
}

/// Whether the reply also gives a like number for the same thing, which nobody told it of, or
/// gives the fact in another unit.
pub fn has_rival(reply: &str, heard: &str, is_fact: impl Fn(f64) -> bool) -> bool {
    let text = plain(reply);
    if is_one_choice(&text, &is_fact) {
        return true;
    }
    let all = figures(&text);
    let (facts, others): (Vec<_>, Vec<_>) = all.iter().partition(|it| is_fact(it.0));
    if facts.is_empty() {
        return false;
    }
    if has_other_unit(&facts, heard) {
        return true;
    }
    let known = in_digits(heard);
    let is_known = |value: f64| known.iter().any(|it| (it.abs() - value).abs() < 0.005);
    let are_rivals = |(fact, unit): &(f64, String), (other, same): &(f64, String)| {
        let gap = (fact - other).abs();
        let ratio = if unit == "$" { 2.0 } else { 3.0 };
        let is_near =
            unit.starts_with('#') || gap > 1.01 && fact.max(*other) < ratio * fact.min(*other);
        // A price may be given with and without some other.
        unit == same && is_near && !is_known(*other) && !(unit == "$" && is_known(gap))
    };
    (facts.iter()).any(|fact| others.iter().any(|other| are_rivals(fact, other)))
}

fn has_other_unit(facts: &[&(f64, String)], heard: &str) -> bool {
    let is_unit = |it: &str| is_among(it, "min hou day wee mon yea kg lb lbs pou km mil psi bar");
    let told = figures(&plain(heard));
    facts.iter().all(|(value, unit)| {
        let units = || told.iter().filter(|it| it.0 == *value && is_unit(&it.1));
        is_unit(unit) && units().next().is_some() && units().all(|it| it.1 != *unit)
    })
}

/// Each number with what it counts: money, the start of the next word, or for a code its length.
fn figures(text: &str) -> Vec<(f64, String)> {
    static FIGURE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"[0-9]+(,[0-9]{3})*(\.[0-9]+)?").expect("it is valid"));
    let figure = |found: regex::Match| {
        let (before, after) = (&text[..found.start()], &text[found.end()..]);
        let mut following = after.split([' ', '-', ',']).take(8);
        let next = following.find(|it| !it.is_empty() && *it != "or" && it.parse::<f64>().is_err());
        let next = next
            .unwrap_or_default()
            .trim_end_matches(['.', '!', ')', ';']);
        let next = String::from_iter(next.chars().take(3));
        let unit = if before.ends_with(['$', '€', '£'])
            || ["eur", "usd", "€", "$"].contains(&&*next)
        {
            "$".into()
        } else if found.len() >= 5 && found.as_str().bytes().all(|it| it.is_ascii_digit()) {
            format!("#{}", found.len())
        } else {
            Some(next).filter(|it| it.starts_with(|c: char| c.is_alphabetic() || c == '%'))?
        };
        Some((found.as_str().replace(',', "").parse().ok()?, unit))
    };
    FIGURE
        .find_iter(text)
        .take(MOST_SENTENCES)
        .filter_map(figure)
        .collect()
}
