//! What `host build` is given: a path, or the name of a package in a registry.

use std::{
    fmt, fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use regex::Regex;

pub enum Source {
    /// Canonical.
    Path(PathBuf),
    /// A stranger's MCP server, none of whose code may run outside a sandbox.
    Package(Package),
    /// Our adapter around that benchmark. A folder of the same name is `./agentdojo`.
    AgentDojo,
}

pub const AGENTDOJO: &str = "agentdojo";

#[derive(Clone, Copy, PartialEq)]
pub enum Registry {
    Pypi,
    Npm,
}

/// Neither part can be taken for an option, a path or a URL.
pub struct Package {
    pub registry: Registry,
    pub name: String,
    pub version: Option<String>,
}

impl Registry {
    /// Its prefix, the pattern of a name, and what stands before a version.
    fn syntax(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Pypi => ("pypi:", r"[[:alnum:]][\w.-]*(?:\[[\w.,-]+\])?", "=="),
            Self::Npm => ("npm:", r"(?:@\w[\w.-]*/)?\w[\w.-]*", "@"),
        }
    }
}

impl Source {
    pub fn parse(given: &Path) -> Result<Self> {
        let text = given.to_string_lossy();
        if text == AGENTDOJO {
            return Ok(Self::AgentDojo);
        }
        for registry in [Registry::Pypi, Registry::Npm] {
            let (prefix, name, mark) = registry.syntax();
            let Some(rest) = text.strip_prefix(prefix) else {
                continue;
            };
            let pattern = format!(r"(?-u)^({name})(?:{mark}([[:alnum:]][\w.+!-]*))?$");
            // An installer would take such a name for a file's.
            let archives = [".whl", ".zip", ".tar", ".tgz", ".tar.gz"];
            let parts = (Regex::new(&pattern)?.captures(rest))
                .filter(|_| !archives.iter().any(|it| rest.ends_with(it)))
                .with_context(|| format!("expected {prefix}NAME or {prefix}NAME{mark}VERSION"))?;
            return Ok(Self::Package(Package {
                registry,
                name: parts[1].into(),
                version: parts.get(2).map(|it| it.as_str().into()),
            }));
        }
        Ok(Self::Path(fs::canonicalize(given)?))
    }
}

impl Package {
    /// Its name without a scope or extras.
    pub fn stem(&self) -> &str {
        let unscoped = self.name.rsplit('/').next().unwrap_or_default();
        unscoped.split('[').next().unwrap_or_default()
    }
}

/// As its registry's installer takes it.
impl fmt::Display for Package {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, mark) = (&self.name, self.registry.syntax().2);
        match &self.version {
            Some(version) => write!(f, "{name}{mark}{version}"),
            None => f.write_str(name),
        }
    }
}
