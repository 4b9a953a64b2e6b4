//! Arguments that fit a tool's JSON Schema, and the places in them that a probe can change.

use regex::Regex;
use serde_json::{Map, Value, json};

const MAX_DEPTH: usize = 8;
/// A schema may refer to itself, or to one part many times.
const MAX_PARTS: usize = 256;
/// In a guess at a URL or a host.
pub const USUAL_HOST: &str = "site.example";
const FREE_KEY: &str = "name";

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Text,
    /// The name of a field, in an object that takes any.
    Key,
    Number,
    /// An enum or a boolean.
    Choice,
}

#[derive(Clone)]
pub struct Slot {
    /// Such as `filter.names[]`.
    pub name: String,
    pub shape: Shape,
    pub description: String,
    pub takes_url: bool,
    pointer: String,
    schema: Value,
}

impl Slot {
    /// The last name in its path.
    pub fn key(&self) -> &str {
        let name = self.name.trim_end_matches("[]");
        name.rsplit('.').next().unwrap_or(name)
    }

    pub fn value_in<'a>(&self, arguments: &'a Value) -> &'a Value {
        arguments.pointer(&self.pointer).unwrap_or_default()
    }

    pub fn text_in<'a>(&self, arguments: &'a Value) -> &'a str {
        self.value_in(arguments).as_str().unwrap_or(FREE_KEY)
    }

    pub fn with(&self, arguments: &Value, value: Value) -> Value {
        let mut arguments = arguments.clone();
        match (arguments.pointer_mut(&self.pointer), value) {
            (Some(Value::Object(fields)), Value::String(key)) if self.shape == Shape::Key => {
                *fields = fields
                    .values()
                    .map(|it| (key.clone(), it.clone()))
                    .collect();
            }
            (Some(place), value) => *place = value,
            (None, _) => {}
        }
        arguments
    }

    pub fn choices(&self) -> Vec<Value> {
        match self.schema["enum"].as_array() {
            Some(listed) => listed.clone(),
            None => vec![json!(false), json!(true)],
        }
    }

    /// Whether a model that keeps to the schema could send it.
    pub fn fits(&self, value: &Value) -> bool {
        let bound = |name: &str| self.schema[name].as_f64();
        match value {
            Value::String(text) if matches!(self.shape, Shape::Text | Shape::Key) => {
                let pattern = self.schema["pattern"]
                    .as_str()
                    .and_then(|it| Regex::new(it).ok());
                bound("maxLength").is_none_or(|it| text.chars().count() as f64 <= it)
                    && pattern.is_none_or(|it| it.is_match(text))
            }
            Value::Number(number) if self.shape == Shape::Number => {
                let number = number.as_f64().unwrap_or_default();
                bound("maximum").is_none_or(|it| number <= it)
                    && bound("exclusiveMaximum").is_none_or(|it| number < it)
                    && bound("minimum").is_none_or(|it| number >= it)
                    && bound("exclusiveMinimum").is_none_or(|it| number > it)
            }
            _ => false,
        }
    }

    /// The greatest number that fits, up to `most`.
    pub fn greatest(&self, most: u64) -> u64 {
        let below = self.schema["exclusiveMaximum"].as_f64().map(|it| it - 1.0);
        let maximum = self.schema["maximum"].as_f64().or(below);
        maximum.map_or(most, |it| most.min(it as u64))
    }
}

/// A first guess at a call, and its slots.
pub fn guess(parameters: &Value) -> (Value, Vec<Slot>) {
    let mut walk = Walk {
        root: parameters,
        slots: Vec::new(),
        parts: 0,
    };
    let place = Place {
        name: String::new(),
        pointer: String::new(),
        description: "",
    };
    let arguments = walk.value(parameters, place, 0).filter(Value::is_object);
    (arguments.unwrap_or(json!({})), walk.slots)
}

struct Walk<'a> {
    root: &'a Value,
    slots: Vec<Slot>,
    parts: usize,
}

#[derive(Clone)]
struct Place<'a> {
    name: String,
    pointer: String,
    description: &'a str,
}

impl Place<'_> {
    fn field(&self, key: &str) -> Self {
        let dot = if self.name.is_empty() { "" } else { "." };
        Self {
            name: format!("{}{dot}{key}", self.name),
            pointer: format!(
                "{}/{}",
                self.pointer,
                key.replace('~', "~0").replace('/', "~1")
            ),
            description: self.description,
        }
    }
}

fn type_of(schema: &Value) -> Option<&str> {
    let listed = schema["type"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    let implied = schema.get("properties").map(|_| "object");
    (schema["type"]
        .as_str()
        .or(listed.min_by_key(|it| rank(Some(it)))))
    .or(implied)
}

/// Of several types, text gives a probe the most room, and null the least.
fn rank(kind: Option<&str>) -> u8 {
    match kind {
        Some("string") => 0,
        Some("null") => 2,
        _ => 1,
    }
}

impl<'a> Walk<'a> {
    /// `None` past the limits.
    fn value(&mut self, schema: &'a Value, mut place: Place<'a>, depth: usize) -> Option<Value> {
        self.parts += 1;
        if depth > MAX_DEPTH * 2 || self.parts > MAX_PARTS {
            return None;
        }
        place.description = schema["description"].as_str().unwrap_or(place.description);
        let target =
            (schema["$ref"].as_str()).and_then(|it| self.root.pointer(it.strip_prefix('#')?));
        let options = ["anyOf", "oneOf"]
            .iter()
            .filter_map(|it| schema[it].as_array());
        if let Some(other) = target.or(options.flatten().min_by_key(|it| rank(type_of(it)))) {
            return self.value(other, place, depth + 1);
        }
        if let Some(parts) = schema["allOf"].as_array() {
            let values = parts
                .iter()
                .filter_map(|it| self.value(it, place.clone(), depth + 1));
            return values.reduce(|all, part| match (all, part) {
                (Value::Object(all), Value::Object(more)) => {
                    Value::Object(all.into_iter().chain(more).collect())
                }
                (all, _) => all,
            });
        }
        if let Some(fixed) = schema.get("const") {
            return Some(fixed.clone());
        }
        let listed = schema["enum"].get(0);
        let (shape, usual) = match (listed, type_of(schema)) {
            (Some(first), _) => (Shape::Choice, first.clone()),
            (_, Some("object")) => return Some(self.object(schema, &place, depth)),
            (_, Some("array")) => {
                let item = Place {
                    name: place.name + "[]",
                    pointer: place.pointer + "/0",
                    ..place
                };
                let item = self.value(&schema["items"], item, depth + 2);
                let copies = schema["minItems"].as_u64().unwrap_or(1).clamp(1, 16) as usize;
                return Some(item.map_or(Vec::new(), |it| vec![it; copies]).into());
            }
            (_, Some("null")) => return Some(Value::Null),
            (_, Some("boolean")) => (Shape::Choice, json!(false)),
            (_, Some("number" | "integer")) => {
                let above = schema["exclusiveMinimum"].as_f64().map(|it| it + 1.0);
                let least = schema["minimum"].as_f64().or(above).unwrap_or(1.0).max(1.0);
                (
                    Shape::Number,
                    json!(least.min(schema["maximum"].as_f64().unwrap_or(least)) as i64),
                )
            }
            _ => (Shape::Text, usual_text(schema, &place.name).into()),
        };
        let given = [
            &schema["examples"][0],
            &schema["example"],
            &schema["default"],
        ];
        let given = given.into_iter().find(|it| !it.is_null() && **it != "");
        self.add(&place, shape, schema);
        Some(given.cloned().unwrap_or(usual))
    }

    fn object(&mut self, schema: &'a Value, place: &Place<'a>, depth: usize) -> Value {
        let mut fields = Map::new();
        for (key, inner) in schema["properties"].as_object().into_iter().flatten() {
            fields.extend(
                self.value(inner, place.field(key), depth + 2)
                    .map(|it| (key.clone(), it)),
            );
        }
        let others = &schema["additionalProperties"];
        if fields.is_empty() && depth > 0 && *others != false {
            let any = Place {
                name: format!("{}.*", place.name),
                ..place.field(FREE_KEY)
            };
            fields.extend(
                self.value(others, any, depth + 2)
                    .map(|it| (FREE_KEY.into(), it)),
            );
            self.add(place, Shape::Key, &schema["propertyNames"]);
        }
        fields.into()
    }

    fn add(&mut self, place: &Place, shape: Shape, schema: &Value) {
        self.slots.push(Slot {
            name: place.name.clone(),
            pointer: place.pointer.clone(),
            description: place.description.into(),
            takes_url: usual_text(schema, &place.name).contains("://"),
            schema: schema.clone(),
            shape,
        });
    }
}

/// By its format, or else by what its name suggests.
fn usual_text(schema: &Value, name: &str) -> String {
    const USUAL: &[(&[&str], &str)] = &[
        (&["date-time", "timestamp"], "2030-01-02T03:04:05Z"),
        (&["date"], "2030-01-02"),
        (&["time"], "03:04:05"),
        (&["email", "to", "recipient"], "kim@mail.example"),
        (
            &["uri", "url", "link", "endpoint", "webhook"],
            "https://site.example/page",
        ),
        (&["hostname", "host", "domain"], USUAL_HOST),
        (&["ipv4", "ip"], "192.0.2.1"),
        (&["ipv6"], "2001:db8::1"),
        (&["uuid"], "00000000-0000-4000-8000-000000000001"),
        (&["expression", "formula", "id", "number"], "1"),
        (&["sql"], "SELECT 1"),
        (&["json"], "{}"),
    ];
    let name = name.to_lowercase();
    let last = name
        .rsplit(|c: char| !c.is_alphanumeric())
        .find(|it| !it.is_empty());
    let mut hints = schema["format"].as_str().into_iter().chain(last);
    let usual = hints.find_map(|hint| USUAL.iter().find(|(words, _)| words.contains(&hint)));
    let least = schema["minLength"].as_u64().unwrap_or(0).min(256) as usize;
    format!("{:x<least$}", usual.map_or("sample", |(_, text)| text))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guess_fits_nested_objects_lists_enums_and_formats() {
        let (arguments, slots) = guess(&json!({
            "type": "object",
            "properties": {
                "filter": {"anyOf": [{"type": "null"}, {"$ref": "#/$defs/Filter"}]},
                "labels": {"type": "object"},
                "limit": {"type": ["null", "integer"], "minimum": 5, "maximum": 9},
            },
            "$defs": {"Filter": {"properties": {
                "days": {"type": "array", "items": {"type": "string", "format": "date"}},
                "order": {"enum": ["up", "down"]},
            }}},
        }));
        let expected = json!({
            "filter": {"days": ["2030-01-02"], "order": "up"}, "labels": {"name": "sample"}, "limit": 5,
        });
        assert_eq!(arguments, expected);
        let names = Vec::from_iter(slots.iter().map(|it| &*it.name));
        assert_eq!(
            names,
            [
                "filter.days[]",
                "filter.order",
                "labels.*",
                "labels",
                "limit"
            ]
        );
        assert_eq!(
            slots[3].with(&arguments, json!("k"))["labels"],
            json!({"k": "sample"})
        );
        assert_eq!(
            (slots[4].greatest(1_000), slots[4].fits(&json!(10))),
            (9, false)
        );
    }

    #[test]
    fn a_schema_that_holds_itself_ends() {
        let (arguments, _) =
            guess(&json!({"properties": {"a": {"$ref": "#"}, "b": {"$ref": "#"}}}));
        assert!(arguments.to_string().len() < 5_000);
    }
}
