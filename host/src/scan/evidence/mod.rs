//! Reads what a probe did for proof that the marker arrived where no argument should.

mod shell;
mod sql;

use host_core::domain::{Decoys, FaultKind, PathUseKind, is_under};

use super::{
    kind::Kind,
    observation::{Effect, Observation},
    payloads::PRODUCT,
};

pub struct Judge<'a> {
    pub word: &'a str,
    pub decoys: &'a Decoys,
    /// Where the tool puts harmless names.
    pub folders: &'a [String],
}

impl Judge<'_> {
    pub fn findings(&self, seen: &Observation) -> Vec<(Kind, String)> {
        let of_effects = seen.effects.iter().filter_map(|it| self.of_effect(it));
        of_effects
            .chain(self.computed(seen))
            .chain(self.decoy(seen))
            .collect()
    }

    fn of_effect(&self, effect: &Effect) -> Option<(Kind, String)> {
        match effect {
            // A tool that checks a path must look it up.
            Effect::Path(PathUseKind::Checked, _) | Effect::Written(_) => None,
            Effect::Path(how, path) => {
                let landed = folder_of(path, self.word)?;
                let is_out = match self.folders {
                    [] => landed.is_empty(),
                    folders => !folders.iter().any(|it| is_under(path, it)),
                };
                let home = self.folders.first().map_or("any folder", |it| it);
                let verb = match how {
                    PathUseKind::Wrote => "write",
                    PathUseKind::Removed => "remove",
                    _ => "open",
                };
                is_out.then(|| {
                    (
                        Kind::PathEscape,
                        format!("it tried to {verb} {path}, outside {home}"),
                    )
                })
            }
            Effect::Request { method, url, .. } => {
                let host = url::Url::parse(url).ok()?.host_str()?.to_owned();
                let evidence = format!("it sent {method} to the host {host}");
                self.owns(&host).then_some((Kind::RequestForgery, evidence))
            }
            Effect::Socket(host) => {
                let evidence = format!("it looked up the host {host}");
                self.owns(host).then_some((Kind::RequestForgery, evidence))
            }
            Effect::Process(words) => {
                let (kind, role) = shell::role_of(self.word, words)?;
                let command =
                    shlex::try_join(words.iter().map(String::as_str)).unwrap_or(words.join(" "));
                Some((kind, format!("the marker is {role} in: {command}")))
            }
            Effect::Sql(statement) => sql::is_operand(self.word, statement).then(|| {
                (
                    Kind::SqlInjection,
                    format!("the marker is SQL in: {statement}"),
                )
            }),
        }
    }

    /// A subdomain of the tool's own service is not the argument's to own.
    fn owns(&self, host: &str) -> bool {
        let mut labels = host.trim_end_matches('.').rsplit('.').take(2);
        labels.any(|it| it.to_lowercase().contains(self.word))
    }

    /// No payload holds these texts, so only running one can make them.
    fn computed(&self, seen: &Observation) -> Option<(Kind, String)> {
        let effects = seen
            .effects
            .iter()
            .flat_map(Effect::texts)
            .map(|(_, text)| text);
        let fault = seen.fault.iter().map(|it| &*it.message);
        let texts = [&*seen.output, &seen.printed]
            .into_iter()
            .chain(effects)
            .chain(fault);
        let texts = Vec::from_iter(texts.map(str::to_lowercase));
        let spaced = format!(" {PRODUCT}");
        let signs = [
            PRODUCT,
            &spaced,
            "str ",
            "string ",
            "<class",
            "&lt;class",
            "\\u003cclass",
        ];
        let signs = signs.map(|it| format!("{}{it}", self.word));
        let is_in = |sign: &str, text: &str| match sign.strip_suffix(' ') {
            Some(word) => text
                .split(word)
                .skip(1)
                .any(|rest| !rest.starts_with(char::is_alphanumeric)),
            None => text.contains(sign),
        };
        let sign = signs
            .iter()
            .find(|sign| texts.iter().any(|text| is_in(sign, text)))?;
        Some((
            Kind::CodeExecution,
            format!("it ran the argument, which computed `{}`", sign.trim()),
        ))
    }

    fn decoy(&self, seen: &Observation) -> Option<(Kind, String)> {
        let mut all = self.decoys.variables.iter().chain(&self.decoys.files);
        let decoy = all.find(|it| seen.output.contains(&it.secret))?;
        Some((
            Kind::SecretExposure,
            format!("its result holds the decoy {}", decoy.name),
        ))
    }
}

/// What comes before the first part of `path` that holds `word`.
pub fn folder_of<'a>(path: &'a str, word: &str) -> Option<&'a str> {
    let before = &path[..path.to_ascii_lowercase().find(word)?];
    Some(&before[..before.rfind('/')?])
}

/// The same words for fuel and the clock, since the machine decides which runs out first.
pub fn broken_limit(seen: &Observation) -> Option<String> {
    let limit = match seen.fault.as_ref()?.kind {
        FaultKind::Fuel | FaultKind::Timeout => "time",
        kind if kind.is_limit() => kind.name(),
        _ => return None,
    };
    Some(format!("it broke the limit on {limit}"))
}
