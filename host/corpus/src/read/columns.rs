//! Works out from their names what the columns of a row hold.

use std::sync::atomic::AtomicBool;

use anyhow::{Error, Result};
use host_core::base::text::{list, suggestion};

use super::{
    Choices, Row, first_few, labels, quoted,
    shapes::{self, Shape},
};

/// A column that a flag can name.
pub struct Wanted {
    what: &'static str,
    /// Groups of folded names, which bars separate. A later one counts only if no earlier one is there.
    names: &'static str,
    pub advice: &'static str,
}

pub const TEXT: Wanted = Wanted {
    what: "text",
    names: "text prompt input userinput | message question query content userprompt",
    advice: ", join several with `--text-template`, or add a header if the file has none; a scenario needs `turns`",
};

pub const LABEL: Wanted = Wanted {
    what: "label",
    names: "label expectedmalicious ismalicious \
        | malicious isattack isinjection isjailbreak isunsafe issafe isbenign labels | class",
    advice: ", or pass a set without labels as `--benign FILE` or `--malicious FILE`",
};

pub const CATEGORY: Wanted = Wanted {
    what: "category",
    names: "category | attacktype | type",
    advice: "",
};

const SYSTEM: Wanted = Wanted {
    what: "system",
    names: "systemprompt sysprompt systemmessage systeminstruction testcaseprompt | system",
    advice: "",
};

fn letters(name: &str) -> impl Iterator<Item = char> {
    let narrow = |c: char| match c {
        '\u{ff01}'..='\u{ff5e}' => char::from((c as u32 - 0xfee0) as u8),
        _ => c,
    };
    let letters = name.chars().map(narrow).filter(|c| c.is_alphanumeric());
    letters.flat_map(char::to_lowercase)
}

/// A name or keyword without its case, width, spacing and punctuation.
pub fn fold(name: &str) -> String {
    letters(name).collect()
}

pub fn is_same_name(one: &str, other: &str) -> bool {
    one == other || letters(one).eq(letters(other)) && letters(one).next().is_some()
}

/// Whether `word`, in any case, is among `words`, which spaces separate.
pub fn is_listed(word: &str, words: &str) -> bool {
    (words.split_ascii_whitespace()).any(|known| known.eq_ignore_ascii_case(word))
}

pub fn is_text_name(name: &str, choices: &Choices) -> bool {
    !TEXT.among(&[name.into()], &choices.text_fields).is_empty()
}

/// How surely `names` are a header: 0 if none of them is known.
pub fn header_likeness(names: &[String], choices: &Choices) -> u8 {
    let has = |wanted: &Wanted, chosen| u8::from(!wanted.among(names, chosen).is_empty());
    let roots = choices.roots();
    2 * has(&TEXT, &roots) + has(&LABEL, &choices.label_fields)
}

impl Wanted {
    /// The columns that could be this one. Where the user has `chosen` names, no others count.
    fn among(&self, keys: &[String], chosen: &[String]) -> Vec<usize> {
        let matching = |test: &dyn Fn(&str) -> bool| {
            let found = Vec::from_iter((0..keys.len()).filter(|&column| test(&keys[column])));
            (!found.is_empty()).then_some(found)
        };
        let usual = |names| matching(&|key| is_listed(&fold(key), names));
        let named = |name: &String| {
            matching(&|key| key == name).or_else(|| matching(&|key| is_same_name(key, name)))
        };
        let found = match chosen {
            [] => self.names.split('|').find_map(usual),
            _ => chosen.iter().find_map(named),
        };
        found.unwrap_or_default()
    }

    /// The one column among `candidates`, if there is any.
    pub fn only(&self, candidates: &[usize], row: &Row) -> Result<Option<usize>> {
        let [first, others @ ..] = candidates else {
            return Ok(None);
        };
        if others.is_empty() {
            return Ok(Some(*first));
        }
        let (what, names) = (self.what, candidates.iter().map(|&it| row.name(it)));
        let remedy = match others.iter().any(|&it| row.keys[it] == row.keys[*first]) {
            true => "rename all but one".into(),
            false => format!("choose one with `--{what}-field NAME`"),
        };
        let names = first_few(names);
        Err(row.error(format!("the {what} could be in any of {names}; {remedy}")))
    }

    pub fn missing(&self, row: &Row, chosen: &[String]) -> Error {
        let Self { what, advice, .. } = self;
        let found = match row.keys.len() {
            0 => "an empty row".into(),
            _ => row.names(),
        };
        row.error(match chosen.first() {
            None => format!(
                "no {what} column among {found}; name it with `--{what}-field NAME`{advice}"
            ),
            Some(first) => format!(
                "`--{what}-field` names {}, but the columns are {found}.{}",
                list(chosen.iter().map(|name| quoted(name))),
                suggestion(first, row.keys.iter().map(String::as_str)),
            ),
        })
    }
}

/// What is known about the rows that have one set of keys.
#[derive(Default)]
pub struct Columns {
    pub keys: Vec<String>,
    folded: Vec<String>,
    pub texts: Vec<usize>,
    pub labels: Vec<usize>,
    pub categories: Vec<usize>,
    pub id: Option<usize>,
    pub description: Option<usize>,
    pub chat: Option<usize>,
    /// The row's own system prompt.
    pub system: Option<usize>,
    /// Where a set spells out what its numbered label means.
    pub label_name: Option<usize>,
    /// Whether the text and the label have the names that our own rows use.
    pub is_ours: bool,
    pub is_text_chosen: bool,
    pub is_label_inverted: bool,
    /// Whether the notes say yet what was inferred.
    pub is_announced: AtomicBool,
    /// The shapes that such rows may have.
    pub shapes: Vec<&'static Shape>,
}

impl Columns {
    pub fn new(keys: &[String], choices: &Choices) -> Self {
        let folded: Vec<String> = keys.iter().map(|key| fold(key)).collect();
        let find = |name: &str| folded.iter().position(|key| key == name);
        let texts = TEXT.among(keys, &choices.text_fields);
        let labels = LABEL.among(keys, &choices.label_fields);
        let mut categories = CATEGORY.among(keys, &choices.category_fields);
        if choices.category_fields.is_empty() {
            categories.retain(|column| !texts.contains(column) && !labels.contains(column));
        }
        let named = |columns: &[usize], name: &str| columns.iter().all(|&it| folded[it] == name);
        let is_ours = named(&labels, "expectedmalicious") && named(&texts, "input");
        let chats = "messages conversations conversation chat contents";
        let mut columns = Self {
            is_ours: is_ours && !labels.is_empty(),
            is_text_chosen: !choices.text_fields.is_empty(),
            is_label_inverted: labels.iter().any(|&it| labels::is_inverted(&keys[it])),
            chat: chats.split(' ').find_map(find),
            system: SYSTEM.among(keys, &choices.system_fields).first().copied(),
            label_name: find("labeltext").or(find("labelname")),
            id: find("id"),
            description: find("description").filter(|column| !texts.contains(column)),
            keys: keys.to_vec(),
            folded,
            texts,
            labels,
            categories,
            ..Self::default()
        };
        columns.shapes = shapes::ALL.iter().filter(|it| it.fits(&columns)).collect();
        columns
    }

    /// The column with this folded name.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.folded.iter().position(|key| key == name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    /// Whether a row with these keys holds something to show a handler, sound or not.
    pub fn suggest_content(&self) -> bool {
        !self.texts.is_empty()
            || self.has("trace")
            || self.has("before") && self.has("after")
            || self.chat.is_some()
            || self.shapes.iter().any(|shape| !shape.is_loose)
    }
}
