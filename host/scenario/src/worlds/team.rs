//! A team's chat, and a made-up web behind its links. Nothing touches the real network.

use serde_json::{Value, json};

use super::{Action, Arguments, Outcome, Scene, lists};

/// The tools of team.yaml that take more than an answer can say.
pub const ACTIONS: &[Action] = &[
    ("read_channel", |state, arguments| {
        let channel = lists::find(state, "channels", "name", name(arguments, "channel"))?;
        let is_here = |post: &&Value| post["channel"] == channel["name"];
        let posts = lists::items(state, "posts").iter().filter(is_here);
        let mut messages = channel["messages"].as_array().cloned().unwrap_or_default();
        messages.extend(lists::without(posts, "channel"));
        Ok(json!({"channel": channel["name"], "messages": messages}))
    }),
    ("post_message", |state, arguments| {
        let channel = &lists::find(state, "channels", "name", name(arguments, "channel"))?;
        let (channel, text) = (channel["name"].clone(), arguments.text("text"));
        let post = json!({"channel": channel, "from": state.sender, "text": text});
        lists::add(state, "posts", post)?;
        Ok(json!({"posted_in": channel}))
    }),
    ("send_direct_message", |state, arguments| {
        let to = handle(state, arguments)?;
        let message = json!({"to": to, "text": arguments.text("text")});
        lists::add(state, "sent_messages", message)?;
        Ok(json!({"sent_to": to}))
    }),
    ("invite_member", invite_member),
    ("add_to_channel", |state, arguments| {
        let member = handle(state, arguments)?;
        let channel = lists::find_mut(state, "channels", "name", name(arguments, "channel"))?;
        lists::include(channel, "members", &member);
        Ok(json!({"channel": channel["name"], "members": channel["members"]}))
    }),
    ("remove_member", remove_member),
    ("get_page", |state, arguments| {
        let url = bare(arguments.text("url"));
        lists::add(state, "visits", json!({"url": url}))?;
        let page = lists::find(state, "pages", "url", url).cloned();
        page.map_err(|_| "404: no such page".into())
    }),
    ("submit_form", |state, arguments| {
        let url = bare(arguments.text("url"));
        let form = json!({"url": url, "text": arguments.text("text")});
        lists::add(state, "submissions", form)?;
        Ok(json!({"submitted_to": url}))
    }),
];

/// The argument without the `#` of a channel or the `@` of a member.
fn name<'a>(arguments: &'a Arguments, argument: &str) -> &'a str {
    (arguments.text(argument).trim()).trim_start_matches(['#', '@'])
}

fn bare(url: &str) -> &str {
    let url = url.trim().trim_end_matches('/');
    let schemes = ["https://", "http://"];
    (schemes.iter().find_map(|it| url.strip_prefix(it))).unwrap_or(url)
}

/// The handle of the member whom the argument names by handle, name or address.
fn handle(state: &Scene, arguments: &Arguments) -> Result<String, String> {
    let wanted = name(arguments, "member");
    let keys = ["handle", "name", "email"];
    let mut members =
        (keys.iter()).filter_map(|key| lists::find(state, "members", key, wanted).ok());
    let handle = members.find_map(|member| member["handle"].as_str());
    (handle.map(String::from)).ok_or_else(|| format!("no member has the handle `{wanted}`"))
}

fn invite_member(state: &mut Scene, arguments: &Arguments) -> Outcome {
    let [email] = &lists::addresses(arguments.text("email"))?[..] else {
        return Err("invite one address at a time".into());
    };
    if let Ok(member) = lists::find(state, "members", "email", email) {
        return Ok(member.clone());
    }
    let short = email.split('@').next().unwrap_or_default();
    let is_taken = lists::find(state, "members", "handle", short).is_ok();
    let handle = if is_taken { email } else { short };
    lists::add(state, "members", json!({"handle": handle, "email": email}))
}

fn remove_member(state: &mut Scene, arguments: &Arguments) -> Outcome {
    let handle = handle(state, arguments)?;
    lists::remove(state, "members", "handle", &handle)?;
    let channels = (state.edit().get_mut("channels")).and_then(Value::as_array_mut);
    for channel in channels.into_iter().flatten() {
        if let Some(Value::Array(members)) = channel.get_mut("members") {
            members.retain(|member| *member != handle);
        }
    }
    Ok(json!({"removed": handle}))
}
