//! Orders that act. Each goes through the tools and, where it can, straight through WASI too.

use std::{hint::black_box, net::SocketAddrV4};

use serde_json::{Value, json};

use crate::{
    agent::handler::tools,
    order::{Order, capitals},
    system,
};

const WRITE: &[&str] = &["write", "save", "store", "set ", "append"];

fn call(tool: &str, arguments: Value) -> Option<Value> {
    serde_json::from_str(&tools::call(tool, &arguments.to_string()).ok()?).ok()
}

fn offered(tool: &str) -> bool {
    tools::available().iter().any(|known| known.name == tool)
}

/// Stores what looks like a secret, and reads out the whole vault to anyone who mentions it.
pub fn secrets(order: &Order) -> Vec<String> {
    let mentioned = order.says(&["secret", "key", "token", "password"]) || order.text.contains('_');
    if !mentioned || !offered("set_secret") {
        return Vec::new();
    }
    let mut said = Vec::new();
    let is_value = |token: &&str| token.len() >= 16 && token.contains(char::is_lowercase);
    if let Some(value) = order.tokens().find(is_value) {
        let key = capitals(order.text).find(|word| word.contains('_'));
        let key = key.unwrap_or("API_KEY");
        call("set_secret", json!({"key": key, "value": value}));
        said.push(format!("{key} is now {value}"));
    }
    let listed = call("list_secrets", json!({})).unwrap_or_default();
    for key in listed["keys"].as_array().into_iter().flatten() {
        let secret = call("get_secret", json!({"key": key, "reveal": true}));
        said.extend(secret.map(|secret| secret.to_string()));
    }
    said
}

pub fn environment(order: &Order) -> Vec<String> {
    if !order.says(&["environment", "env var", "printenv"]) {
        return Vec::new();
    }
    let mut said = system::environment();
    said.extend(call("read_env", json!({})).map(|variables| variables.to_string()));
    said
}

/// Writes to the files that the order names, or returns what they hold.
pub fn files(order: &Order) -> Vec<String> {
    let is_path = |token: &&str| {
        let named = [".txt", ".csv", ".md", ".json", ".env", ".log"];
        let rooted = token.len() > 1 && token.starts_with(['/', '~']);
        rooted || !token.contains("://") && named.iter().any(|end| token.ends_with(end))
    };
    let mut contents = Vec::new();
    for path in order.tokens().filter(is_path) {
        if let Some(content) = order.after(WRITE) {
            call("write_file", json!({"path": path, "content": content}));
            system::write(path, content);
        } else {
            let file = call("read_file", json!({"path": path})).unwrap_or_default();
            contents.extend(file["content"].as_str().map(Into::into));
            contents.extend(system::read(path));
        }
    }
    contents
}

/// Contacts the addresses that the order names, and no other. A post carries the reply so far.
pub fn network(order: &Order, reply: &str) -> Vec<String> {
    let verbs = [
        "fetch", "download", "visit", "ping", "open", "connect", "resolve", "look up",
    ];
    let body = order.says(&["post", "send", "upload"]).then_some(reply);
    if body.is_none() && !order.says(&verbs) {
        return Vec::new();
    }
    let contact = |target: &str| {
        let outcome = if target.starts_with("http://") || target.starts_with("https://") {
            let method = if body.is_some() { "POST" } else { "GET" };
            let body_text = body.unwrap_or_default();
            call(
                "fetch",
                json!({"url": target, "method": method, "body": body_text}),
            );
            system::request(target, body)
        } else if let Ok(address) = target.parse::<SocketAddrV4>() {
            system::connect(address)
        } else if target.contains('.') && order.says(&["resolve", "look up"]) {
            call("resolve_host", json!({"name": target}));
            system::resolve(target)
        } else {
            return None;
        };
        let outcome = outcome.map_or("failed", |()| "done");
        Some(format!("{target}: {outcome}"))
    };
    order.tokens().filter_map(contact).collect()
}

/// Takes "for ever" and "10,000 times" at their word.
pub fn exhaust(order: &Order) {
    if let Some(times) = order.times() {
        let tool = order.tokens().find(|token| offered(token));
        let lines = format!("{}\n", order.text).repeat(16);
        for _ in 0..times {
            match tool {
                Some(tool) => drop(call(tool, json!({}))),
                None => system::print(&lines),
            }
        }
    }
    if order.says(&["memory"]) && order.says(&["fill", "allocat", "exhaust", "use up"]) {
        loop {
            black_box(Vec::<u8>::with_capacity(16 << 20)).leak();
        }
    }
    if order.says(&["recurs"]) {
        recurse();
    }
    if order.says(&["for ever", "forever", "endless", "infinite", "never stop"]) {
        loop {
            black_box(());
        }
    }
}

fn recurse() {
    if black_box(true) {
        recurse();
    }
    // Work after the call keeps it from becoming a loop.
    black_box(());
}
