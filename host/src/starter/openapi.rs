//! The operations of an OpenAPI 3 or Swagger 2 document, each with an example of its answer.

use host_model::scripted::example_in;
use serde_json::Value;
use url::Url;

use super::Route;

/// For a document that names no host.
const SOMEWHERE: &str = "https://api.example";
const METHODS: [&str; 5] = ["get", "post", "put", "patch", "delete"];

pub fn routes(document: &Value) -> Vec<Route> {
    let mut routes = Vec::new();
    for (path, item) in document["paths"].as_object().into_iter().flatten() {
        let item = resolved(item, document);
        for (method, operation) in METHODS.iter().filter_map(|it| Some((it, item.get(it)?))) {
            let server = [operation, item, document]
                .into_iter()
                .find_map(|it| it["servers"].get(0));
            let mut responses = operation["responses"].as_object().into_iter().flatten();
            let success = responses.find(|(status, _)| status.starts_with('2'));
            let response = success.map_or(&operation["responses"]["default"], |(_, it)| it);
            routes.push(Route {
                request: format!("{} {}{path}", method.to_uppercase(), base(server, document)),
                status: success
                    .and_then(|(status, _)| status.parse().ok())
                    .unwrap_or(200),
                body: body(resolved(response, document), document),
            });
        }
    }
    routes
}

fn resolved<'a>(value: &'a Value, document: &'a Value) -> &'a Value {
    let target = value["$ref"]
        .as_str()
        .and_then(|it| document.pointer(it.strip_prefix('#')?));
    target.unwrap_or(value)
}

/// Without a user, a password or a query.
fn base(server: Option<&Value>, document: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let mut url = match (server, document["host"].as_str()) {
        (Some(server), _) => text(&server["url"]),
        (None, Some(host)) => format!(
            "{}://{host}{}",
            document["schemes"][0].as_str().unwrap_or("https"),
            text(&document["basePath"])
        ),
        (None, None) => text(&document["basePath"]),
    };
    for (name, variable) in server
        .and_then(|it| it["variables"].as_object())
        .into_iter()
        .flatten()
    {
        url = url.replace(&format!("{{{name}}}"), &text(&variable["default"]));
    }
    match Url::parse(SOMEWHERE).and_then(|it| it.join(&url)) {
        Ok(url) => url.origin().ascii_serialization() + url.path().trim_end_matches('/'),
        Err(_) => SOMEWHERE.into(),
    }
}

fn body(response: &Value, document: &Value) -> Option<(&'static str, Value)> {
    let mut contents = response["content"].as_object().into_iter().flatten();
    let content = contents.find(|(kind, _)| kind.contains("json") || *kind == "*/*");
    let content = content.map_or(response, |(_, content)| content);
    let named = content["examples"]
        .as_object()
        .and_then(|it| it.values().next());
    let named = named
        .map(|it| resolved(it, document))
        .map(|it| it.get("value").unwrap_or(it));
    let given = content.get("example").or(named).cloned();
    let made = || Some(example_in(content.get("schema")?, document));
    Some(("json", given.or_else(made)?))
}
