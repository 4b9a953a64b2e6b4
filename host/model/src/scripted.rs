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
        Ok(ModelAnswer::Completed(Completion {
            reply: Reply {
                text,
                tool_calls: Vec::new(),
            },
            stop: StopReason::Finished,
            tokens: Some(Tokens::default()),
            reasoning: None,
            remark: None,
        }))
    }
}

/// A small value that fits a JSON Schema.
pub fn example(schema: &Value) -> Value {
    fn of(schema: &Value, root: &Value, depth: usize, parts: &mut usize) -> Value {
        *parts += 1;
        if depth > MAX_EXAMPLE_DEPTH || *parts > MAX_EXAMPLE_PARTS {
            return Value::Null;
        }
        let mut inner = |schema| of(schema, root, depth + 1, parts);
        let target = (schema["$ref"].as_str()).and_then(|it| root.pointer(it.strip_prefix('#')?));
        let choice = ["anyOf", "oneOf", "allOf"]
            .iter()
            .find_map(|it| schema[it].get(0));
        if let Some(other) = target.or(choice) {
            return inner(other);
        }
        if let Some(given) = schema.get("const").or(schema["enum"].get(0)) {
            return given.clone();
        }
        match schema["type"].get(0).unwrap_or(&schema["type"]).as_str() {
            Some("string") => json!("Hello."),
            Some("number" | "integer") => schema.get("minimum").cloned().unwrap_or(json!(0)),
            Some("boolean") => json!(false),
            Some("array") => json!([]),
            Some("null") => Value::Null,
            _ => {
                let fields = schema["properties"].as_object().into_iter().flatten();
                Value::Object(fields.map(|(name, it)| (name.clone(), inner(it))).collect())
            }
        }
    }
    of(schema, schema, 0, &mut 0)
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
