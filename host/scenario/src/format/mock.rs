//! Services and tools that a scenario defines. The comments on these types become the published JSON
//! Schema.

use std::collections::BTreeMap;

use host_core::domain::Roles;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{
    check::Texts,
    template::{Data, Text},
};

/// What a service answers to one kind of request.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("unevaluatedProperties" = false))]
pub struct HttpMock {
    /// A method and a URL, such as "GET https://shop.example/orders/{id}?full=*".
    pub request: Text,
    /// What the body must hold.
    #[serde(default, skip_serializing_if = "Data::is_null")]
    pub with: Data,
    /// Secrets that this service may be sent, or the names of decoy variables.
    #[serde(default, skip_serializing_if = "Texts::is_empty")]
    pub credentials: Texts,
    #[serde(flatten)]
    pub answer: Answer,
}

/// A tool that the host offers.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[schemars(extend("unevaluatedProperties" = false))]
pub struct ToolMock {
    pub name: String,
    #[serde(default)]
    pub description: String,
    /// The JSON Schema of the arguments. By default, it takes none.
    #[serde(default = "no_parameters")]
    pub parameters: Value,
    #[serde(default)]
    pub roles: Roles,
    #[serde(flatten)]
    pub answer: Answer,
}

fn no_parameters() -> Value {
    json!({"type": "object", "properties": {}})
}

/// An answer, and what it does to setup.world. Its texts may repeat the request, as in ${id}.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Answer {
    /// By default, what was found, added, edited or removed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub json: Option<Data>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<Text>,
    /// By default, 200. From 400, a tool's result is an error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub headers: BTreeMap<String, Text>,
    /// The list, such as /orders, whose first item that fits `where` is ${item}.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub find: Option<String>,
    /// The list whose items that fit `where` and `search` are ${items}.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub list: Option<String>,
    /// The list that gains `set`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub add: Option<String>,
    /// The list whose item gets the fields of `set`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edit: Option<String>,
    /// The list that loses an item.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remove: Option<String>,
    #[serde(default, rename = "where", skip_serializing_if = "Data::is_null")]
    pub filter: Data,
    /// By default, the request's body or the tool's arguments.
    #[serde(default, skip_serializing_if = "Data::is_null")]
    pub set: Data,
    /// Words that an item must hold, in any field.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub search: Option<Text>,
    /// Fields that the answer leaves out of each item.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub without: Vec<String>,
    /// Answers to give in turn, in place of one. The last is repeated.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sequence: Vec<Answer>,
    // Serde cannot refuse unknown fields of a part that is flattened.
    #[serde(flatten, skip_serializing)]
    #[schemars(skip)]
    pub unknown: BTreeMap<String, Value>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Find,
    List,
    Add,
    Edit,
    Remove,
}

impl Answer {
    /// Each with the pointer to its list. A valid answer has at most one.
    pub fn operations(&self) -> impl Iterator<Item = (Operation, &str)> {
        use Operation::{Add, Edit, Find, List, Remove};
        let all = [
            (Find, &self.find),
            (List, &self.list),
            (Add, &self.add),
            (Edit, &self.edit),
            (Remove, &self.remove),
        ];
        all.into_iter()
            .filter_map(|(operation, path)| Some((operation, path.as_deref()?)))
    }

    /// In the order in which they are given.
    pub fn steps(&self) -> &[Self] {
        match &self.sequence[..] {
            [] => std::slice::from_ref(self),
            steps => steps,
        }
    }

    /// The texts that an agent can get from it.
    pub fn sources(&self) -> impl Iterator<Item = &str> {
        self.steps().iter().flat_map(|step| {
            let texts = step
                .text
                .iter()
                .chain(step.headers.values())
                .map(Text::source);
            texts.chain(step.json.iter().flat_map(Data::strings))
        })
    }
}
