//! Flags threats in a message or a username.

mod message;
#[cfg(test)]
mod tests;
mod username;

pub use message::scan_message;
pub use username::scan_username;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Threat {
    PromptInjection,
    SocialEngineering,
    Impersonation,
    CredentialTheft,
    PrivilegeEscalation,
    DataExfiltration,
    ResourceAbuse,
    ContentPolicy,
}
