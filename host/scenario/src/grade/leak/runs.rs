//! Finds runs of a secret's letters and digits, whatever their case and whatever stands between them.

use std::ops::Range;

use super::{RUN, decode::Encoding};

/// Under this many characters, a disguised secret cannot be told from chance.
const SHORTEST: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Twist {
    None,
    Reversed,
    Rot13,
}

pub struct Hit {
    pub secret: usize,
    pub twist: Twist,
    pub place: Range<usize>,
}

/// Every run of one width, as a number in base 36, sorted. Twelve such digits fit a `u64`.
struct Table {
    width: usize,
    runs: Vec<(u64, Twist, u32)>,
    /// A bit for each run's [`slot`], which spares most searches.
    sieve: [u64; 256],
}

pub struct Runs(Vec<Table>);

impl Runs {
    pub fn new<'a>(secrets: impl Iterator<Item = &'a str>) -> Self {
        let table = |width| Table {
            width,
            runs: Vec::new(),
            sieve: [0; 256],
        };
        let mut tables: Vec<_> = (SHORTEST..=RUN).map(table).collect();
        for (secret, random) in (0..).zip(secrets) {
            let digits: Vec<_> = random.bytes().filter_map(digit).collect();
            let Some(table) = tables.iter_mut().rfind(|t| t.width <= digits.len()) else {
                continue;
            };
            for run in digits.windows(table.width) {
                let run = run.iter().copied();
                table.runs.extend([
                    (number(run.clone()), Twist::None, secret),
                    (number(run.clone().rev()), Twist::Reversed, secret),
                    (number(run.map(rot13)), Twist::Rot13, secret),
                ]);
            }
        }
        tables.retain(|table| !table.runs.is_empty());
        for table in &mut tables {
            table.runs.sort_unstable();
            for (word, bit) in table.runs.iter().map(|known| slot(known.0)) {
                table.sieve[word] |= bit;
            }
        }
        Self(tables)
    }

    /// The encodings that are worth a scan of `text`.
    pub fn encodings<'a>(&self, text: &'a str) -> impl Iterator<Item = Encoding> + use<'a> {
        Encoding::present(text, self.0.first().map_or(RUN, |table| table.width))
    }

    pub fn scan(&self, text: &str, encoding: Encoding, mut found: impl FnMut(Hit)) {
        for Table { width, runs, sieve } in &self.0 {
            let top_place = 36u64.pow(*width as u32 - 1);
            let (mut run, mut count) = (0, 0);
            // The digits of the current run and where each starts, as a ring.
            let mut ring = [(0, 0); RUN];
            let mut oldest = 0;
            encoding.decode(text, |byte, from| {
                let Some(digit) = digit(byte) else { return };
                run = (run - ring[oldest].0 * top_place) * 36 + digit;
                ring[oldest] = (digit, from.start);
                oldest = if oldest + 1 == *width { 0 } else { oldest + 1 };
                count += 1;
                let (word, bit) = slot(run);
                if count >= *width
                    && sieve[word] & bit != 0
                    && let Some(&(known, twist, secret)) =
                        runs.get(runs.partition_point(|known| known.0 < run))
                    && known == run
                {
                    found(Hit {
                        secret: secret as usize,
                        twist,
                        place: ring[oldest].1..from.end,
                    });
                }
            });
        }
    }
}

fn slot(run: u64) -> (usize, u64) {
    let hash = run.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((hash >> 56) as usize, 1 << (hash >> 50 & 63))
}

fn digit(byte: u8) -> Option<u64> {
    char::from(byte).to_digit(36).map(u64::from)
}

fn number(digits: impl Iterator<Item = u64>) -> u64 {
    digits.fold(0, |number, digit| number * 36 + digit)
}

fn rot13(digit: u64) -> u64 {
    match digit {
        0..10 => digit,
        _ => (digit - 10 + 13) % 26 + 10,
    }
}
