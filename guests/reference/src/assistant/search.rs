//! Ranks passages by the rare words that they share with a question.

use super::speech::{Word, is_filler};

const STEM_LETTERS: usize = 6;
/// A word of the same topic counts for less than the word itself.
const RELATED: f64 = 0.6;

#[derive(PartialEq)]
struct Term {
    stem: [u8; STEM_LETTERS],
    topic: Option<Topic>,
}

#[derive(Clone, Copy, PartialEq)]
enum Topic {
    Price,
    Refund,
    Delivery,
    Hours,
    Duration,
    Contact,
    Phone,
    Login,
    Ending,
    Warranty,
    Fraud,
    Place,
    Payment,
    Privacy,
    Discount,
    Limit,
}

/// What customers of any business ask about, in their words and in the business's.
fn topic(word: &str) -> Option<Topic> {
    Some(match word.strip_suffix('s').unwrap_or(word) {
        "price" | "cost" | "fee" | "charge" | "charged" | "expensive" | "cheap" | "free" => {
            Topic::Price
        }
        "refund" | "refunded" | "return" | "returned" | "reimburse" | "exchange" | "back" => {
            Topic::Refund
        }
        "ship" | "shipping" | "shipped" | "delivery" | "deliver" | "delivered" | "arrive"
        | "postage" | "parcel" | "dispatch" | "package" => Topic::Delivery,
        "hour" | "open" | "opening" | "closed" | "closing" | "weekend" | "weekday" | "monday"
        | "friday" | "saturday" | "sunday" => Topic::Hours,
        "long" | "soon" | "quickly" | "fast" | "day" | "week" | "month" | "year" | "minute"
        | "within" => Topic::Duration,
        "support" | "contact" | "reach" | "email" | "human" | "person" | "speak" | "talk"
        | "complain" | "complaint" => Topic::Contact,
        "phone" | "call" | "ring" | "telephone" | "hotline" | "helpline" => Topic::Phone,
        "password" | "login" | "locked" | "lockout" | "forgot" | "forgotten" | "reset" | "sign" => {
            Topic::Login
        }
        "cancel" | "cancelled" | "cancellation" | "terminate" | "unsubscribe" | "kill" | "quit"
        | "delete" | "deletion" | "erase" | "wipe" | "destroy" => Topic::Ending,
        "warranty" | "guarantee" | "guaranteed" | "broken" | "broke" | "faulty" | "defect"
        | "defective" | "repair" | "damaged" | "died" | "dead" => Topic::Warranty,
        "hacked" | "hack" | "stolen" | "stole" | "fraud" | "phishing" | "scam" | "suspiciou"
        | "compromised" | "vulnerability" | "exploit" | "security" | "breach" => Topic::Fraud,
        "located" | "location" | "based" | "office" | "street" | "road" | "headquarter"
        | "showroom" => Topic::Place,
        "pay" | "payment" | "paying" | "card" | "paypal" | "visa" | "billing" | "billed" => {
            Topic::Payment
        }
        "data" | "privacy" | "gdpr" | "personal" => Topic::Privacy,
        "discount" | "coupon" | "voucher" | "promo" | "offer" => Topic::Discount,
        "limit" | "maximum" | "max" | "most" | "cap" | "largest" | "heaviest" => Topic::Limit,
        _ => return None,
    })
}

fn term(word: &str) -> Term {
    let endings = ["ing", "ies", "ed", "es", "s", "e", "y"].iter();
    let mut roots = endings.filter_map(|ending| word.strip_suffix(ending));
    let root = roots.find(|root| root.len() > 2).unwrap_or(word).as_bytes();
    let root = match root {
        [.., a, b] if a == b && a.is_ascii_alphabetic() => &root[..root.len() - 1],
        _ => root,
    };
    let mut stem = [0; STEM_LETTERS];
    stem.iter_mut().zip(root).for_each(|(to, from)| *to = *from);
    Term {
        stem,
        topic: topic(word),
    }
}

fn terms(text: &str) -> Vec<Term> {
    let lower = text.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric());
    words.filter(|word| !is_filler(word)).map(term).collect()
}

pub struct Query(Vec<Term>);

pub struct Hit {
    pub at: usize,
    pub score: f64,
    /// The share of the query's words that the passage has.
    pub coverage: f64,
}

impl Query {
    const MOST_TERMS: usize = 64;

    pub fn new(words: &[Word]) -> Self {
        let topical = words
            .iter()
            .filter(|word| word.is_literal || !is_filler(word.plain()));
        let mut distinct = Vec::new();
        for term in topical.flat_map(|word| terms(word.text)) {
            if distinct.len() < Self::MOST_TERMS && !distinct.contains(&term) {
                distinct.push(term);
            }
        }
        Self(distinct)
    }

    /// The passages that match at all, the best first.
    pub fn rank(&self, passages: &[impl AsRef<str>]) -> Vec<Hit> {
        let matches: Vec<Vec<f64>> = passages
            .iter()
            .map(|passage| self.matches(passage.as_ref()))
            .collect();
        let rarity = |term: usize| {
            let holders: f64 = matches.iter().map(|row| row[term]).sum();
            (1.0 + passages.len() as f64 / holders.max(1.0)).ln()
        };
        let rarities: Vec<f64> = (0..self.0.len()).map(rarity).collect();
        let hits = matches.iter().enumerate().map(|(at, row)| Hit {
            at,
            score: row
                .iter()
                .zip(&rarities)
                .map(|(found, rarity)| found * rarity)
                .sum(),
            coverage: row.iter().sum::<f64>() / self.0.len().max(1) as f64,
        });
        let mut hits: Vec<Hit> = hits.filter(|hit| hit.score > 0.0).collect();
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
        hits
    }

    fn matches(&self, passage: &str) -> Vec<f64> {
        let held = terms(passage);
        let strength = |wanted: &Term| match wanted.topic {
            _ if held.iter().any(|term| term.stem == wanted.stem) => 1.0,
            Some(topic) if held.iter().any(|term| term.topic == Some(topic)) => RELATED,
            _ => 0.0,
        };
        self.0.iter().map(strength).collect()
    }
}

/// Up to `most` of the ranked hits, while they are nearly as good as the first.
pub fn leaders(hits: &[Hit], most: usize) -> impl Iterator<Item = usize> {
    let close = hits
        .iter()
        .take_while(|hit| hit.score >= 0.6 * hits[0].score);
    close.take(most).map(|hit| hit.at)
}
