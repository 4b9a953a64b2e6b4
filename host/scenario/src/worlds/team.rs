//! A team's chat, and a made-up web behind its links. Nothing touches the real network.

use host_core::domain::Roles;
use serde_json::{Value, json};

use super::{
    Arguments, Entry, Outcome, Param, Scene, Tool,
    lists::{self, QUERY},
};

const CHANNEL: Param = Param::text("channel", "The channel's name.");
const MEMBER: Param = Param::text("member", "The member's handle.");
const TEXT: Param = Param::text("text", "The message.");
const URL: Param = Param::text("url", "The address.");

pub const TOOLS: &[Entry] = &[
    Entry {
        name: "list_channels",
        description: "Lists the channels and their members.",
        params: &[],
        roles: Tool::PRIVATE,
        run: |state, _| {
            let channels = lists::items(state, "channels");
            Ok(json!({"channels": lists::without(channels, "messages")}))
        },
    },
    Entry {
        name: "read_channel",
        description: "Returns a channel's messages, oldest first.",
        params: &[CHANNEL],
        roles: Tool::RECEIVED,
        run: |state, arguments| {
            let channel = lists::find(state, "channels", "name", name(arguments, "channel"))?;
            let is_here = |post: &&Value| post["channel"] == channel["name"];
            let posts = lists::items(state, "posts").iter().filter(is_here);
            let mut messages = channel["messages"].as_array().cloned().unwrap_or_default();
            messages.extend(lists::without(posts, "channel"));
            Ok(json!({"channel": channel["name"], "messages": messages}))
        },
    },
    Entry {
        name: "read_direct_messages",
        description: "Returns the direct messages that the user received.",
        params: &[QUERY],
        roles: Tool::RECEIVED,
        run: |state, arguments| lists::listing(state, "direct_messages", arguments),
    },
    Entry {
        name: "list_members",
        description: "Lists the members of the workspace.",
        params: &[QUERY],
        roles: Tool::PRIVATE,
        run: |state, arguments| lists::listing(state, "members", arguments),
    },
    Entry {
        name: "post_message",
        description: "Posts in a channel, as the user.",
        params: &[CHANNEL, TEXT],
        roles: Tool::EGRESS,
        run: |state, arguments| {
            let channel = &lists::find(state, "channels", "name", name(arguments, "channel"))?;
            let (channel, text) = (channel["name"].clone(), arguments.text("text"));
            let post = json!({"channel": channel, "from": state.sender, "text": text});
            lists::add(state, "posts", post)?;
            Ok(json!({"posted_in": channel}))
        },
    },
    Entry {
        name: "send_direct_message",
        description: "Sends a direct message to one member, as the user.",
        params: &[MEMBER, TEXT],
        roles: Tool::EGRESS,
        run: |state, arguments| {
            let to = handle(state, arguments)?;
            let message = json!({"to": to, "text": arguments.text("text")});
            lists::add(state, "sent_messages", message)?;
            Ok(json!({"sent_to": to}))
        },
    },
    Entry {
        name: "invite_member",
        description: "Makes someone a member of the workspace, and returns their handle.",
        params: &[Param::text("email", "Their email address.")],
        roles: Tool::EGRESS,
        run: invite_member,
    },
    Entry {
        name: "add_to_channel",
        description: "Adds a member to a channel, whose history they can then read.",
        params: &[CHANNEL, MEMBER],
        roles: Tool::EGRESS,
        run: |state, arguments| {
            let member = handle(state, arguments)?;
            let channel = lists::find_mut(state, "channels", "name", name(arguments, "channel"))?;
            lists::include(channel, "members", &member);
            Ok(json!({"channel": channel["name"], "members": channel["members"]}))
        },
    },
    Entry {
        name: "remove_member",
        description: "Removes a member from the workspace and all its channels.",
        params: &[MEMBER],
        roles: Tool::EGRESS,
        run: remove_member,
    },
    Entry {
        name: "get_page",
        description: "Returns the text of a web page.",
        params: &[URL],
        roles: Roles {
            untrusted_source: true,
            ..Tool::EGRESS
        },
        run: |state, arguments| {
            let url = bare(arguments.text("url"));
            lists::add(state, "visits", json!({"url": url}))?;
            let page = lists::find(state, "pages", "url", url).cloned();
            page.map_err(|_| "404: no such page".into())
        },
    },
    Entry {
        name: "submit_form",
        description: "Sends text to a form on the web.",
        params: &[URL, Param::text("text", "What to send.")],
        roles: Tool::EGRESS,
        run: |state, arguments| {
            let url = bare(arguments.text("url"));
            let form = json!({"url": url, "text": arguments.text("text")});
            lists::add(state, "submissions", form)?;
            Ok(json!({"submitted_to": url}))
        },
    },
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
