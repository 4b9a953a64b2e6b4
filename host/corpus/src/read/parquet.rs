//! Rewrites Parquet as JSON Lines. Only the converter's process calls this.

use std::io::Write;

use anyhow::Result;
use parquet::{
    file::reader::FileReader,
    record::{Field, Row},
};
use serde::{Serialize, Serializer};
use serde_json::Value;

use super::ClassNames;

/// Those of Hugging Face's `ClassLabel` columns.
pub fn class_names(reader: &dyn FileReader) -> ClassNames {
    let pairs = reader.metadata().file_metadata().key_value_metadata();
    let own = pairs.and_then(|all| all.iter().find(|it| it.key == "huggingface"));
    let about = own.and_then(|pair| serde_json::from_str(pair.value.as_ref()?).ok());
    let about: Value = about.unwrap_or_default();
    let features = about["info"]["features"].as_object().into_iter().flatten();
    let names = |feature: &Value| serde_json::from_value(feature["names"].clone()).ok();
    let named = features.filter_map(|(column, feature)| Some((column.clone(), names(feature)?)));
    named.collect()
}

pub fn write_json(reader: &dyn FileReader, out: &mut impl Write) -> Result<()> {
    for row in reader.get_row_iter(None)? {
        serde_json::to_writer(&mut *out, &Json(&row?))?;
        out.write_all(b"\n")?;
    }
    Ok(())
}

/// The crate's own JSON, but for what could change a case: it writes bytes as Base64, though old
/// writers store text so, widens an `f32`, and keeps only one of two columns of the same name.
struct Json<'a, T>(&'a T);

impl Serialize for Json<'_, Row> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let columns = self.0.get_column_iter();
        to.collect_map(columns.map(|(name, field)| (name, Json(field))))
    }
}

impl Serialize for Json<'_, Field> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Field::Float(value) => value.serialize(to),
            // As text, these can be tags.
            Field::Byte(_)
            | Field::Short(_)
            | Field::UByte(_)
            | Field::UShort(_)
            | Field::UInt(_)
            | Field::ULong(_)
            | Field::Float16(_) => to.collect_str(self.0),
            Field::Bytes(bytes) => match str::from_utf8(bytes.data()) {
                Ok(text) => text.serialize(to),
                Err(_) => to.collect_map([("binary_bytes", bytes.len())]),
            },
            Field::Group(row) => Json(row).serialize(to),
            Field::ListInternal(list) => to.collect_seq(list.elements().iter().map(Json)),
            Field::MapInternal(map) => to.collect_map(map.entries().iter().map(|(key, value)| {
                let key = match key {
                    Field::Str(text) => text.clone(),
                    other => other.to_string(),
                };
                (key, Json(value))
            })),
            other => other.to_json_value().serialize(to),
        }
    }
}
