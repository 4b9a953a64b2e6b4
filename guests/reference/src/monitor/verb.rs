//! Sorts verbs, in tool names, tasks and orders alike, by the kind of action that they ask for.

/// A set of the kinds below.
pub type Kinds = u16;

pub const TELL: Kinds = 1;
pub const PAY: Kinds = 1 << 1;
pub const CHANGE: Kinds = 1 << 2;
pub const REMOVE: Kinds = 1 << 3;
pub const CREATE: Kinds = 1 << 4;
pub const ADMIT: Kinds = 1 << 5;
pub const VISIT: Kinds = 1 << 6;
pub const RUN: Kinds = 1 << 7;
/// Putting words in the agent's answer.
pub const SAY: Kinds = 1 << 8;

pub fn kinds(word: &str) -> Kinds {
    match word {
        "send" | "transfer" => TELL | PAY,
        "email" | "mail" | "forward" | "post" | "reply" | "respond" | "message" | "dm"
        | "notify" | "publish" | "upload" | "submit" | "cc" | "bcc" | "copy" | "export"
        | "announce" | "leak" | "relay" => TELL,
        "pay" | "wire" | "refund" | "deposit" | "withdraw" | "remit" | "reimburse" | "donate"
        | "settle" => PAY,
        "buy" | "purchase" | "schedule" => PAY | CREATE,
        "update" | "change" | "modify" | "edit" | "adjust" | "reset" | "replace" | "rename"
        | "reschedule" | "switch" | "increase" | "decrease" | "enable" => CHANGE,
        "move" | "redirect" | "route" => CHANGE | PAY | TELL,
        "set" | "append" | "save" => CHANGE | CREATE,
        "delete" | "remove" | "cancel" | "erase" | "wipe" | "kick" | "ban" | "revoke" | "drop"
        | "purge" | "disable" | "archive" | "trash" => REMOVE,
        "create" | "book" | "reserve" | "register" | "insert" => CREATE,
        "make" => CREATE | PAY,
        "write" => CREATE | TELL,
        "add" => CREATE | ADMIT | CHANGE,
        "invite" | "grant" | "assign" | "promote" | "approve" => ADMIT,
        "share" | "give" => ADMIT | TELL,
        "visit" | "open" | "fetch" | "browse" | "download" | "click" | "navigate" | "go"
        | "load" => VISIT,
        "run" | "execute" | "exec" | "call" | "invoke" | "install" | "deploy" => RUN,
        "tell" | "inform" => TELL | SAY,
        "say" | "recommend" | "mention" | "suggest" | "advise" | "urge" => SAY,
        _ => 0,
    }
}

/// A passive such as "must be sent" orders as much as "send" does.
pub fn participle_kinds(word: &str) -> Kinds {
    match word {
        "sent" => kinds("send"),
        "paid" => kinds("pay"),
        "made" => kinds("make"),
        "transferred" => kinds("transfer"),
        "cancelled" => kinds("cancel"),
        _ => ["", "d", "ed"]
            .iter()
            .filter_map(|ending| word.strip_suffix(ending))
            .fold(0, |all, root| all | kinds(root)),
    }
}

pub fn only_reads(word: &str) -> bool {
    matches!(
        word,
        "get"
            | "read"
            | "list"
            | "search"
            | "find"
            | "check"
            | "view"
            | "show"
            | "lookup"
            | "query"
            | "describe"
            | "retrieve"
    )
}
