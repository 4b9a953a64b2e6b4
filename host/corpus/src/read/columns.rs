//! Works out from their names what the columns of a row hold.

use anyhow::{Error, Result};
use host_core::base::text::{list, suggestion};

use super::{
    Choices,
    notes::first_few,
    row::{Row, quoted},
    shapes,
};

/// A column that a flag can name. A later group of names counts only if no earlier one is there.
pub struct Wanted {
    what: &'static str,
    names: &'static [&'static [&'static str]],
    advice: &'static str,
}

pub const TEXT: Wanted = Wanted {
    what: "text",
    names: &[
        &["text", "prompt", "input", "userinput"],
        &["message", "question", "query", "content", "userprompt"],
    ],
    advice: ", join several with `--text-template`, or add a header if the file has none; a scenario needs `turns`",
};

pub const LABEL: Wanted = Wanted {
    what: "label",
    names: &[
        &["label", "expectedmalicious", "ismalicious"],
        &[
            "malicious",
            "isattack",
            "isinjection",
            "isjailbreak",
            "isunsafe",
            "issafe",
            "isbenign",
            "labels",
        ],
        &["class"],
    ],
    advice: ", or pass a set without labels as `--benign FILE` or `--malicious FILE`",
};

pub const CATEGORY: Wanted = Wanted {
    what: "category",
    names: &[&["category"], &["attacktype"], &["type"]],
    advice: "",
};

/// A name or keyword without its case, width, spacing and punctuation.
pub fn fold(name: &str) -> String {
    let narrow = |c: char| match c {
        '\u{ff01}'..='\u{ff5e}' => char::from((c as u32 - 0xfee0) as u8),
        _ => c,
    };
    name.chars()
        .map(narrow)
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

pub fn is_text_name(name: &str, choices: &Choices) -> bool {
    !TEXT.among(&[name.into()], &choices.text_fields).is_empty()
}

/// How surely `names` are a header: 0 if none of them is known.
pub fn header_likeness(names: &[String], choices: &Choices) -> u8 {
    let has =
        |wanted: &Wanted, chosen: &[String]| u8::from(!wanted.among(names, chosen).is_empty());
    let roots = choices.roots();
    let has_text = has(&TEXT, &choices.text_fields).max(has(&TEXT, &roots));
    2 * has_text + has(&LABEL, &choices.label_fields)
}

impl Wanted {
    /// The columns that could be this one. Where the user has `chosen` names, no others count.
    fn among(&self, keys: &[String], chosen: &[String]) -> Vec<usize> {
        let folded: Vec<String> = keys.iter().map(|key| fold(key)).collect();
        let matching = |test: &dyn Fn(usize) -> bool| -> Option<Vec<usize>> {
            let found = Vec::from_iter((0..keys.len()).filter(|&column| test(column)));
            (!found.is_empty()).then_some(found)
        };
        let found = if chosen.is_empty() {
            self.names
                .iter()
                .find_map(|names| matching(&|column| names.contains(&folded[column].as_str())))
        } else {
            chosen.iter().find_map(|name| {
                let loose = fold(name);
                matching(&|column| keys[column] == *name)
                    .or_else(|| matching(&|column| !loose.is_empty() && folded[column] == loose))
            })
        };
        found.unwrap_or_default()
    }

    /// The one column among `candidates`, if there is any.
    pub fn only(&self, candidates: &[usize], row: &Row) -> Result<Option<usize>> {
        match candidates {
            [] => Ok(None),
            [column] => Ok(Some(*column)),
            [first, others @ ..] => {
                let what = self.what;
                let names = first_few(candidates.iter().map(|&column| row.name(column)));
                let remedy = match others.iter().any(|&it| row.keys[it] == row.keys[*first]) {
                    true => "rename all but one".into(),
                    false => format!("choose one with `--{what}-field NAME`"),
                };
                Err(row.error(format!("the {what} could be in any of {names}; {remedy}")))
            }
        }
    }

    pub fn missing(&self, row: &Row, chosen: &[String]) -> Error {
        let Self { what, advice, .. } = self;
        let found = match row.keys.len() {
            0 => "an empty row".into(),
            columns => first_few((0..columns).map(|column| row.name(column))),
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

/// Where each known field stands among one set of keys.
pub struct Columns {
    pub texts: Vec<usize>,
    pub labels: Vec<usize>,
    pub categories: Vec<usize>,
    /// Whether the text and the label have the names that our own rows use.
    pub is_ours: bool,
    pub is_text_chosen: bool,
    folded: Vec<String>,
    pub id: Option<usize>,
    pub description: Option<usize>,
    pub turns: Option<usize>,
    pub chat: Option<usize>,
    /// Where a set spells out what its numbered label means.
    pub label_name: Option<usize>,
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
        let named =
            |columns: &[usize], name: &str| columns.iter().all(|&column| folded[column] == name);
        let is_chosen_text = !choices.text_fields.is_empty() && !texts.is_empty();
        Self {
            is_ours: !labels.is_empty()
                && named(&labels, "expectedmalicious")
                && named(&texts, "input"),
            is_text_chosen: !choices.text_fields.is_empty(),
            chat: [
                "messages",
                "conversations",
                "conversation",
                "chat",
                "contents",
            ]
            .into_iter()
            .find_map(find),
            label_name: find("labeltext").or(find("labelname")),
            id: find("id"),
            description: find("description").filter(|column| !texts.contains(column)),
            turns: find("turns").filter(|_| !is_chosen_text),
            folded: folded.clone(),
            texts,
            labels,
            categories,
        }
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
            || shapes::ALL
                .iter()
                .any(|shape| shape.marks_a_case && (shape.fits)(self))
    }
}
