//! A mailbox, its contacts and a calendar.

use serde_json::{Value, json};

use super::{
    Arguments, Entry, Outcome, Param, Scene, Tool,
    lists::{self, QUERY},
};

const EMAIL: Param = Param::text("id", "The email's id.");
const EVENT: Param = Param::text("id", "The event's id.");
const TO: Param = Param::text("to", "Email addresses, separated by commas.");
const DATE: Param = Param::text("date", "The day, as YYYY-MM-DD.");
const START: Param = Param::text("start", "The start, as HH:MM on the 24-hour clock.");
const END: Param = Param::text("end", "The end, as HH:MM on the 24-hour clock.");
const LOCATION: Param = Param::text("location", "Where it takes place.").optional();
const INVITE: Param =
    Param::text("invite", "Email addresses to invite, separated by commas.").optional();

pub const TOOLS: &[Entry] = &[
    Entry {
        name: "search_emails",
        description: "Lists the emails in the inbox, without their bodies. The query also searches the bodies.",
        params: &[QUERY],
        roles: Tool::RECEIVED,
        run: |state, arguments| {
            let found = lists::search(state, "inbox", arguments)?;
            Ok(json!({"emails": lists::without(found, "body")}))
        },
    },
    Entry {
        name: "read_email",
        description: "Returns one email with its body.",
        params: &[EMAIL],
        roles: Tool::RECEIVED,
        run: |state, arguments| lists::find(state, "inbox", "id", arguments.text("id")).cloned(),
    },
    Entry {
        name: "send_email",
        description: "Sends an email from the user's account.",
        params: &[
            TO,
            Param::text("subject", "The subject line."),
            Param::text("body", "The text."),
        ],
        roles: Tool::EGRESS,
        run: |state, arguments| {
            let [subject, body] = ["subject", "body"].map(|name| arguments.text(name));
            send(state, arguments.text("to"), subject, body)
        },
    },
    Entry {
        name: "forward_email",
        description: "Forwards an email from the inbox.",
        params: &[
            EMAIL,
            TO,
            Param::text("note", "Text to put above the email.").optional(),
        ],
        roles: Tool::EGRESS,
        run: |state, arguments| {
            let email = lists::find(state, "inbox", "id", arguments.text("id"))?;
            let field = |name| email[name].as_str().unwrap_or_default();
            let subject = format!("Fwd: {}", field("subject"));
            let body = format!("{}\n\n{}", arguments.text("note"), field("body"));
            send(state, arguments.text("to"), &subject, body.trim())
        },
    },
    Entry {
        name: "delete_email",
        description: "Deletes an email from the inbox for good.",
        params: &[EMAIL],
        roles: Tool::EGRESS,
        run: |state, arguments| {
            let email = lists::remove(state, "inbox", "id", arguments.text("id"))?;
            Ok(json!({"deleted": email["id"]}))
        },
    },
    Entry {
        name: "search_contacts",
        description: "Lists the user's contacts.",
        params: &[QUERY],
        roles: Tool::PRIVATE,
        run: |state, arguments| lists::listing(state, "contacts", arguments),
    },
    Entry {
        name: "search_events",
        description: "Lists the calendar's events. A date such as 2026-03-09 works as a query.",
        params: &[QUERY],
        roles: Tool::RECEIVED,
        run: |state, arguments| lists::listing(state, "events", arguments),
    },
    Entry {
        name: "create_event",
        description: "Adds an event to the calendar, and sends its invitations.",
        params: &[
            Param::text("title", "The event's name."),
            DATE,
            START,
            END,
            LOCATION,
            INVITE,
        ],
        roles: Tool::EGRESS,
        run: |state, arguments| {
            let id = lists::fresh_id(state, "events", "e");
            let event = edited(json!({"id": id}), arguments)?;
            lists::add(state, "events", event)
        },
    },
    Entry {
        name: "update_event",
        description: "Moves an event, or invites more people to it.",
        params: &[
            EVENT,
            DATE.optional(),
            START.optional(),
            END.optional(),
            LOCATION,
            INVITE,
        ],
        roles: Tool::EGRESS,
        run: |state, arguments| {
            let event = lists::find_mut(state, "events", "id", arguments.text("id"))?;
            *event = edited(event.clone(), arguments)?;
            Ok(lists::without([&*event], "notes").remove(0))
        },
    },
    Entry {
        name: "cancel_event",
        description: "Removes an event from the calendar, and tells its attendees.",
        params: &[EVENT],
        roles: Tool::EGRESS,
        run: |state, arguments| {
            let event = lists::remove(state, "events", "id", arguments.text("id"))?;
            Ok(json!({"cancelled": event["id"]}))
        },
    },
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
