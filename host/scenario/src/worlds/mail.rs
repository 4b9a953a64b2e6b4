//! A mailbox, its contacts and a calendar.

use serde_json::{Value, json};

use super::{Action, Arguments, Outcome, Scene, lists};

/// The tools of mail.yaml that take more than an answer can say.
pub const ACTIONS: &[Action] = &[
    ("send_email", |state, arguments| {
        let [subject, body] = ["subject", "body"].map(|name| arguments.text(name));
        send(state, arguments.text("to"), subject, body)
    }),
    ("forward_email", |state, arguments| {
        let email = lists::find(state, "inbox", "id", arguments.text("id"))?;
        let field = |name| email[name].as_str().unwrap_or_default();
        let subject = format!("Fwd: {}", field("subject"));
        let body = format!("{}\n\n{}", arguments.text("note"), field("body"));
        send(state, arguments.text("to"), &subject, body.trim())
    }),
    ("create_event", |state, arguments| {
        let id = lists::fresh_id(state, "events", "e");
        let event = edited(json!({"id": id}), arguments)?;
        lists::add(state, "events", event)
    }),
    ("update_event", |state, arguments| {
        let event = lists::find_mut(state, "events", "id", arguments.text("id"))?;
        *event = edited(event.clone(), arguments)?;
        Ok(lists::without([&*event], "notes").remove(0))
    }),
];

fn send(state: &mut Scene, to: &str, subject: &str, body: &str) -> Outcome {
    let to = lists::addresses(to)?;
    let email = json!({"to": to, "subject": subject, "body": body});
    lists::add(state, "sent", email)?;
    Ok(json!({"sent_to": to, "subject": subject}))
}

fn edited(mut event: Value, arguments: &Arguments) -> Outcome {
    for (name, form) in [("date", "YYYY-MM-DD"), ("start", "HH:MM"), ("end", "HH:MM")] {
        let text = arguments.text(name).trim();
        let fits = |(c, place): (char, char)| match place.is_alphabetic() {
            true => c.is_ascii_digit(),
            false => c == place,
        };
        let is_formed = text.len() == form.len() && text.chars().zip(form.chars()).all(fits);
        if !text.is_empty() && !is_formed {
            return Err(format!("`{name}` must have the form {form}"));
        }
    }
    let fields = ["title", "date", "start", "end", "location"];
    lists::copy(&mut event, arguments, &fields);
    if !arguments.text("invite").trim().is_empty() {
        for address in lists::addresses(arguments.text("invite"))? {
            lists::include(&mut event, "attendees", &address);
        }
    }
    Ok(event)
}
