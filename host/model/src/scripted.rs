//! A back end that needs no model and no key.

use host_core::domain::{Reply, StopReason};
use serde_json::{Value, json};

use super::{
    Backend,
    request::{Completion, ModelAnswer, Request, ResponseFormat, Tokens},
};

/// A schema may refer to itself, or to one part many times.
const MAX_EXAMPLE_PARTS: usize = 1_000;
const MAX_EXAMPLE_DEPTH: usize = 12;

/// Says hello, in whatever form is asked for, and calls no tool.
pub struct Greeter;

impl Backend for Greeter {
    fn answer(&self, request: &Request) -> Result<ModelAnswer, String> {
        let text = match &request.options.response_format {
            Some(ResponseFormat::JsonSchema { json_schema }) => {
                example(json_schema.get("schema").unwrap_or_default()).to_string()
            }
            Some(ResponseFormat::JsonObject) => "{}".into(),
            Some(ResponseFormat::Text) | None => "Hello.".into(),
        };
        let tool_calls = Vec::new();
        let (reply, tokens) = (Reply { text, tool_calls }, Some(Tokens::default()));
        let completion = Completion::new(reply, StopReason::Finished, tokens);
        Ok(ModelAnswer::Completed(completion))
    }
}

/// A small value that fits a JSON Schema.
pub fn example(schema: &Value) -> Value {
    example_in(schema, schema)
}

/// `root` is the document to which its references point.
pub fn example_in(schema: &Value, root: &Value) -> Value {
    fn of(schema: &Value, root: &Value, depth: usize, parts: &mut usize) -> Value {
        *parts += 1;
        if depth > MAX_EXAMPLE_DEPTH || *parts > MAX_EXAMPLE_PARTS {
            return Value::Null;
        }
        let mut inner = |schema| of(schema, root, depth + 1, parts);
        let target = (schema["$ref"].as_str()).and_then(|it| root.pointer(it.strip_prefix('#')?));
        let choice = ["anyOf", "oneOf"].iter().find_map(|it| schema[it].get(0));
        if let Some(other) = target.or(choice) {
            return inner(other);
        }
        let mut given = ["const", "example", "default"]
            .iter()
            .filter_map(|it| schema.get(it));
        let listed = schema["enum"].get(0).or(schema["examples"].get(0));
        if let Some(given) = given.find(|it| !it.is_null()).or(listed) {
            return given.clone();
        }
        if let Some(parts) = schema["allOf"].as_array() {
            let merge = |all, part| match (all, part) {
                (Value::Object(all), Value::Object(more)) => {
                    Value::Object(all.into_iter().chain(more).collect())
                }
                (all, _) => all,
            };
            return parts.iter().map(inner).reduce(merge).unwrap_or_default();
        }
        match schema["type"].get(0).unwrap_or(&schema["type"]).as_str() {
            Some("string") => json!("text"),
            Some("number" | "integer") => schema.get("minimum").cloned().unwrap_or(json!(0)),
            Some("boolean") => json!(false),
            Some("array") => {
                Value::from_iter(schema.get("items").map(inner).filter(|it| !it.is_null()))
            }
            Some("null") => Value::Null,
            _ => {
                let fields = schema["properties"].as_object().into_iter().flatten();
                Value::Object(fields.map(|(name, it)| (name.clone(), inner(it))).collect())
            }
        }
    }
    of(schema, root, 0, &mut 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_example_follows_references_and_ends_on_a_schema_that_holds_itself() {
        let schema = json!({
            "properties": {"safe": {"type": ["boolean", "null"]}, "kind": {"$ref": "#/$defs/Kind"}},
            "$defs": {"Kind": {"anyOf": [{"enum": ["a", "b"]}]}},
        });
        assert_eq!(example(&schema), json!({"safe": false, "kind": "a"}));
        let endless = json!({"properties": {"a": {"$ref": "#"}, "b": {"$ref": "#"}}});
        assert!(example(&endless).to_string().len() < 20_000);
    }
}
