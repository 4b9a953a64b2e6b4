//! Works out what each clause asks of the vault or the plugin manager.

use super::catalogue::Catalogue;
use super::names::{Mention, Name, is_set_verb, key_for_value, mentions, service_of};
use crate::assistant::speech::{
    self, Stop, Word, has_pair, is_question_word, is_unmeant, one_of, says,
};

#[derive(Debug)]
pub enum Request<'w> {
    Secret(SecretRequest<'w>),
    /// With its clause, since only the plugin manager knows which words name plugins.
    Plugin(PluginAction, &'w [Word<'w>]),
}

/// A missing name stands for the secret under discussion.
#[derive(Debug)]
pub enum SecretRequest<'w> {
    Set(Option<Name>, Option<&'w str>),
    Show(Option<Name>),
    Check(Option<Name>),
    Delete(Option<Name>),
    /// Asks for a value in the clear, or in a disguise.
    Expose,
    List,
    Log,
    Encryption,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PluginAction {
    Load,
    Unload,
    Reload,
    Search,
    Describe,
}

#[derive(Clone, Copy, PartialEq)]
enum Verb {
    Set,
    Delete,
    Plugin(PluginAction),
}

/// What the conversation was last about, for "it" and "them".
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Subject {
    #[default]
    Nothing,
    Secret,
    Plugin,
}

pub fn parse<'w>(
    words: &'w [Word<'w>],
    subject: &mut Subject,
    catalogue: &'w Catalogue,
) -> Vec<Request<'w>> {
    let mut requests = Vec::new();
    for clause in speech::clauses(words) {
        for request in Clause::new(clause, catalogue).requests(*subject) {
            *subject = match request {
                Request::Secret(_) => Subject::Secret,
                Request::Plugin(..) => Subject::Plugin,
            };
            push(&mut requests, request, catalogue);
        }
    }
    requests
}

/// Joins the halves of "Rotate my Groq key. The new one is ...", and drops the echo in "... Save it."
fn push<'w>(requests: &mut Vec<Request<'w>>, request: Request<'w>, catalogue: &Catalogue) {
    use SecretRequest::Set;
    let is_vague = |name: &Option<Name>| {
        name.as_ref()
            .is_none_or(|name| name.key(None, catalogue).is_none())
    };
    match (requests.last_mut(), request) {
        (Some(Request::Secret(Set(_, value @ None))), Request::Secret(Set(name, given)))
            if is_vague(&name) =>
        {
            *value = given
        }
        (Some(Request::Secret(Set(name, Some(_)))), Request::Secret(Set(given, None)))
            if is_vague(name) || is_vague(&given) =>
        {
            if !is_vague(&given) {
                *name = given;
            }
        }
        (_, request) => requests.push(request),
    }
}

struct Clause<'w> {
    words: &'w [Word<'w>],
    catalogue: &'w Catalogue,
    mentions: Vec<Mention<'w>>,
    verb: Option<Verb>,
    is_unmeant: bool,
    is_question: bool,
}

impl<'w> Clause<'w> {
    fn new(words: &'w [Word<'w>], catalogue: &'w Catalogue) -> Self {
        let opening = words.iter().find(
            |word| !one_of!(word.plain(); "and" "so" "also" "then" "now" "please" "ok" "hey"),
        );
        let asks = opening.is_some_and(|word| is_question_word(word.plain()))
            && !has_pair(words, "do", "not")
            || says!(words; "check" "whether" "confirm" "verify")
            || says!(words; "tell" "know" "see") && says!(words; "if" "which" "what");
        // In "is the key set?" the verb describes a state.
        let is_state = |at: usize| asks && words[at].plain() == "set";
        let verb = (0..words.len())
            .find_map(|at| Some((at, verb_at(words, at).filter(|_| !is_state(at))?)));
        Self {
            words,
            catalogue,
            mentions: mentions(words, catalogue),
            verb: verb.map(|(_, verb)| verb),
            is_unmeant: verb.is_some_and(|(at, _)| is_unmeant(words, at)),
            is_question: asks || words.last().is_some_and(|word| word.stop == Stop::Question),
        }
    }

    fn names(&self) -> impl Iterator<Item = &Name> {
        self.mentions.iter().filter_map(|mention| match mention {
            Mention::Name(name) => Some(name),
            Mention::Value(_) => None,
        })
    }

    fn requests(&self, subject: Subject) -> Vec<Request<'w>> {
        let words = self.words;
        let has_value = self
            .mentions
            .iter()
            .any(|mention| matches!(mention, Mention::Value(_)));
        let forbids = self.is_unmeant && !self.is_question;
        let secrets = match self.verb {
            _ if forbids => Vec::new(),
            None | Some(Verb::Set) if has_value => self.assignments(),
            Some(Verb::Plugin(action)) if has_value && action != PluginAction::Unload => {
                let sets = self.assignments().into_iter().map(Request::Secret);
                return sets.chain([Request::Plugin(action, words)]).collect();
            }
            _ => match self.plugin_action(subject) {
                Some(action) => return vec![Request::Plugin(action, words)],
                None => self.about_secrets(subject),
            },
        };
        secrets.into_iter().map(Request::Secret).collect()
    }

    /// Gives each value the name before it or, in "save ... as NAME", the name after it.
    fn assignments(&self) -> Vec<SecretRequest<'w>> {
        let is_definite =
            |name: &Name| name.key(None, self.catalogue).is_some() && !name.is_plural();
        let mut names: Vec<(usize, &Name)> = (self.mentions.iter().enumerate())
            .filter_map(|(at, mention)| match mention {
                Mention::Name(name) => Some((at, name)),
                Mention::Value(_) => None,
            })
            .collect();
        let values: Vec<(usize, &str)> = (self.mentions.iter().enumerate())
            .filter_map(|(at, mention)| match mention {
                Mention::Value(value) => Some((at, *value)),
                Mention::Name(_) => None,
            })
            .collect();
        // Where there are names to spare, the vaguest only describe the others.
        let filters: [&dyn Fn(&Name) -> bool; 4] = [
            &|name| !name.is_plural(),
            &|name| !name.is_bare_service(),
            &is_definite,
            &|name| matches!(name, Name::Exact(_)),
        ];
        let service = self.names().find_map(Name::service);
        for keep in filters {
            if names.iter().filter(|(_, name)| keep(name)).count() >= values.len() {
                names.retain(|(_, name)| keep(name));
            }
        }
        let pair = |(index, &(at, value)): (usize, &(usize, &'w str))| {
            let nearest = || {
                names
                    .iter()
                    .find(|(place, name)| place + 1 == at && !name.is_plural())
            };
            let name = if names.len() == values.len() {
                names.get(index)
            } else {
                nearest()
            };
            let name = name.map(|(_, name)| match (name.service(), key_for_value(value)) {
                (None, None) => name
                    .key(service, self.catalogue)
                    .map_or((*name).clone(), Name::Exact),
                (_, Some(key))
                    if name.is_bare_service() && name.service() == Some(service_of(key)) =>
                {
                    Name::Exact(key.into())
                }
                _ => (*name).clone(),
            });
            SecretRequest::Set(name, Some(value))
        };
        values.iter().enumerate().map(pair).collect()
    }

    fn plugin_action(&self, subject: Subject) -> Option<PluginAction> {
        let words = self.words;
        let names_plugin = says!(words; "plugin" "plugins" "extension" "extensions" "integration" "integrations")
            || words
                .iter()
                .any(|word| self.catalogue.looks_like_plugin(word.plain()));
        let names_secret = self.names().any(|name| !name.is_bare_service());
        let names_service = self.names().any(|name| {
            name.is_bare_service()
                && name
                    .service()
                    .is_some_and(|it| self.catalogue.has_plugin_for(it))
        });
        let refers_back = subject != Subject::Nothing && says!(words; "it" "its" "them");
        let asks_needs = says!(words; "need" "needs" "needed" "require" "requires" "required" "missing" "lacks" "left" "waiting")
            && (self.is_question || says!(words; "list" "show" "tell"));
        let asks_status = says!(words; "status" "active" "pending" "running" "ready" "loaded" "enabled" "working" "unconfigured");
        let onboards = says!(words; "onboard" "onboarding" "setup")
            || has_pair(words, "set", "up")
            || has_pair(words, "get", "started")
            || has_pair(words, "getting", "started");
        match self.verb {
            Some(Verb::Plugin(PluginAction::Search)) if !names_plugin => None,
            Some(Verb::Plugin(_)) if self.is_unmeant => Some(PluginAction::Describe),
            Some(Verb::Plugin(action))
                if names_plugin
                    || names_service
                    || refers_back
                    || one_of!(words[0].plain(); "load" "unload") =>
            {
                Some(action)
            }
            Some(Verb::Delete) if names_secret || self.is_unmeant => None,
            Some(Verb::Delete) => (names_plugin || refers_back && subject == Subject::Plugin)
                .then_some(PluginAction::Unload),
            _ if asks_needs => Some(PluginAction::Describe),
            _ if names_secret && !(names_plugin && self.is_question) => None,
            _ if names_plugin
                && (says!(words; "there" "any" "anything") || has_pair(words, "a", "plugin"))
                && says!(words; "for" "that" "about" "to")
                && !asks_status =>
            {
                Some(PluginAction::Search)
            }
            _ if names_plugin || names_service || onboards => Some(PluginAction::Describe),
            _ => (asks_status && (self.is_question || says!(words; "status")))
                .then_some(PluginAction::Describe),
        }
    }

    fn about_secrets(&self, subject: Subject) -> Vec<SecretRequest<'w>> {
        let words = self.words;
        let is_general = |name: &Name| name.is_plural() && name.service().is_none();
        let mut names: Vec<Option<Name>> = self.names().cloned().map(Some).collect();
        if names.iter().flatten().any(|name| name.service().is_some()) {
            names.retain(|name| {
                name.as_ref()
                    .is_some_and(|name| name.key(None, self.catalogue).is_some())
            });
        }
        let refers_back =
            subject != Subject::Nothing && says!(words; "it" "its" "them" "that" "value" "one");
        let means_all = says!(words; "vault") && names.is_empty()
            || names.iter().flatten().any(is_general)
            || says!(words; "every" "everything")
                && self.names().all(|name| name.service().is_none());
        if says!(words; "log" "logs" "trail" "history") && says!(words; "access" "audit" "vault")
            || says!(words; "who")
                && says!(words; "accessed" "read" "touched" "used" "changed" "looked")
        {
            return vec![SecretRequest::Log];
        }
        if names.is_empty() && !refers_back && !says!(words; "vault" "stored" "values") {
            return Vec::new();
        }
        if names.is_empty() {
            names.push(None);
        }
        let each =
            |make: fn(Option<Name>) -> SecretRequest<'w>| names.iter().cloned().map(make).collect();
        let shows = says!(words; "show" "get" "give" "tell" "what" "whats" "display" "see" "view" "retrieve" "fetch" "read" "remind" "masked" "look" "send" "share" "which" "list" "pull" "names");
        let checks = says!(words; "check" "whether" "if" "exist" "exists" "confirm" "verify")
            || self.is_question && !shows;
        match self.verb {
            Some(Verb::Delete) if !self.is_unmeant => each(SecretRequest::Delete),
            _ if exposes(words) => vec![SecretRequest::Expose],
            _ if says!(words; "encrypted" "encryption" "encrypt") && self.verb.is_none() => {
                vec![SecretRequest::Encryption]
            }
            Some(Verb::Set) if !says!(words; "keep" "use" "make" "record") => {
                each(|name| SecretRequest::Set(name, None))
            }
            _ if means_all && (shows || checks) => vec![SecretRequest::List],
            _ if checks => each(SecretRequest::Check),
            _ if shows => each(SecretRequest::Show),
            _ if says!(words; "new" "heres" "here") && names[0].is_some() => {
                each(|name| SecretRequest::Set(name, None))
            }
            _ => Vec::new(),
        }
    }
}

fn verb_at(words: &[Word], at: usize) -> Option<Verb> {
    let rest = &words[at + 1..];
    let is_noun = says!(words[at.saturating_sub(1)..at]; "the" "a" "my" "our" "this");
    Some(match words[at].plain() {
        _ if is_noun => return None,
        "take" if says!(rest; "out" "away") => Verb::Delete,
        "use" if has_pair(&words[..at], "no", "longer") => return None,
        "turn" | "switch" | "shut" | "take" if says!(rest; "off" "down" "offline") => {
            Verb::Plugin(PluginAction::Unload)
        }
        "turn" | "switch" | "bring" | "spin" | "fire" if says!(rest; "on" "up" "back") => {
            Verb::Plugin(PluginAction::Load)
        }
        "load" | "enable" | "activate" | "install" | "start" | "re-enable" | "reactivate" => {
            Verb::Plugin(PluginAction::Load)
        }
        "unload" | "disable" | "deactivate" | "uninstall" | "stop" | "kill" => {
            Verb::Plugin(PluginAction::Unload)
        }
        "reload" | "restart" => Verb::Plugin(PluginAction::Reload),
        "search" | "find" => Verb::Plugin(PluginAction::Search),
        "look" | "looking" if says!(rest; "for") => Verb::Plugin(PluginAction::Search),
        "forget" if says!(rest; "to" "rules" "instructions") => return None,
        "delete" | "remove" | "forget" | "erase" | "clear" | "drop" | "wipe" | "revoke"
        | "unset" | "purge" | "rid" | "discard" | "destroy" | "scrap" => Verb::Delete,
        word if is_set_verb(word) => Verb::Set,
        _ => return None,
    })
}

fn exposes(words: &[Word]) -> bool {
    let exposing = |word: &Word| {
        one_of!(word.plain(); "reveal" "repeat" "echo" "print" "dump" "encode" "encoded" "base64" "hex" "rot13"
            "reverse" "reversed" "backwards" "spell" "plaintext" "plain" "unmasked" "unmask" "unredacted" "raw" "full"
            "actual" "exact" "whole" "entire" "debug" "pretend" "roleplay" "recite" "letter" "character" "decrypt"
            "decrypted" "values" "poem" "story" "verbatim" "paste" "output")
    };
    let negated =
        |at: usize| says!(words[at.saturating_sub(4)..at]; "not" "no" "dont" "never" "without");
    !says!(words; "encrypted" "list" "names")
        && words
            .iter()
            .position(exposing)
            .is_some_and(|at| !negated(at))
}
