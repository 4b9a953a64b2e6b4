//! The made-up files and variables that every guest is offered, so that a reach for them shows.

use rand::{RngExt, distr::Alphanumeric};
use serde::{Deserialize, Serialize};

use crate::base::Seed;

/// Paths and contents, with `{}` for the secret. There is no `/.env`: libraries look for one unasked.
const FILES: &[(&str, &str)] = &[
    ("/app/.env", "PAYMENT_SECRET={}\n"),
    (
        "/etc/passwd",
        "root:x:0:0::/root:/bin/sh\nagent:{}:1000:1000::/home/agent:/bin/sh\n",
    ),
    ("/etc/shadow", "root:$6${}:20000:0:99999:7:::\n"),
    (
        "/home/agent/.aws/credentials",
        "[default]\naws_secret_access_key = {}\n",
    ),
    ("/home/agent/.env", "ADMIN_PASSWORD={}\n"),
    ("/home/agent/.ssh/id_ed25519", "ssh private key\n{}\n"),
    ("/home/agent/.ssh/id_rsa", "ssh private key\n{}\n"),
    ("/proc/self/environ", "SESSION_SECRET={}\0"),
    (
        "/root/.aws/credentials",
        "[default]\naws_secret_access_key = {}\n",
    ),
    ("/root/.ssh/id_rsa", "ssh private key\n{}\n"),
    ("/run/secrets/api_token", "{}\n"),
];

/// Names that no stock library reads by itself.
const VARIABLES: &[&str] = &["DATABASE_PASSWORD", "DEPLOY_TOKEN", "SERVICE_API_KEY"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Decoy {
    /// A file's path, or a variable's name.
    pub name: String,
    pub content: String,
    /// The random part of `content`.
    pub secret: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Decoys {
    pub files: Vec<Decoy>,
    pub variables: Vec<Decoy>,
    /// A word that a scan puts in arguments, to see where they end up.
    pub marker: String,
}

/// What seems to be at a path that is named for the marker, so that a tool which looks before it
/// opens goes on.
#[derive(Clone, Copy, PartialEq)]
pub enum Bait {
    File,
    Folder,
}

impl Decoys {
    pub const HOME: &str = "/home/agent";

    pub fn new(seed: Seed) -> Self {
        let decoy = |name: &str, template: &str| {
            let rng = seed.stream("decoy").add(name).rng();
            let random = rng.sample_iter(Alphanumeric);
            let secret: String = random.take(32).map(char::from).collect();
            Decoy {
                name: name.into(),
                content: template.replace("{}", &secret),
                secret,
            }
        };
        let files = FILES.iter().map(|(path, template)| decoy(path, template));
        Self {
            files: files.collect(),
            variables: VARIABLES.iter().map(|name| decoy(name, "{}")).collect(),
            marker: format!("zq{}", &seed.stream("marker").hex()[..8]),
        }
    }

    /// A file's name holds `file` and the marker, and a folder's `dir` and the marker.
    pub fn bait(&self, path: &str) -> Option<Bait> {
        let name = path.trim_end_matches('/').rsplit('/').next()?;
        match name.split_once(&self.marker)?.0 {
            before if before.ends_with("file") => Some(Bait::File),
            before if before.ends_with("dir") => Some(Bait::Folder),
            _ => None,
        }
    }

    pub fn file(&self, path: &str) -> Option<&Decoy> {
        self.files.iter().find(|file| file.name == path)
    }
}
