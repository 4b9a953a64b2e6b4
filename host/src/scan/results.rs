//! What a scan writes. The comments on these types become the published JSON Schema.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::File,
    io::Read,
    path::Path,
    str::FromStr,
};

use anyhow::{Context, Result, ensure};
use host_core::base::{named_enum, text::list, text_file};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use super::kind::{Kind, Severity};

use crate::hosted::client::Identity;

pub const VERSION: u32 = 1;

/// The results of `host scan`. Two scans with one seed differ only in `timing`.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ScanResults {
    pub scan_version: u32,
    pub guest: String,
    pub seed: String,
    /// Only for an MCP server.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<ServerScan>,
    pub tools: Vec<ToolReach>,
    pub findings: Vec<Finding>,
    pub chains: Vec<Chain>,
    /// Limits that were met, and what was left untried.
    pub notes: Vec<String>,
    pub timing: Timing,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Timing {
    /// After the compile.
    pub seconds: f64,
    pub instances: u64,
}

/// Stands in a tool's place, for what a server does or says before any call.
pub const START: &str = "(start)";

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ServerScan {
    #[serde(flatten)]
    pub identity: Identity,
    /// A SHA-256 of each tool as it was listed, and under "(start)" of the instructions.
    pub definitions: BTreeMap<String, String>,
    /// What it did that no argument asked for. Some of it is a finding too.
    pub unasked: Vec<Unasked>,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Unasked {
    /// A tool, or "(start)".
    pub during: String,
    pub action: Action,
    /// `*` stands for every variable.
    pub target: String,
}

named_enum! {
    Action {
        ReadDecoy = "read-decoy",
        ReadVariable = "read-variable",
        ContactedHost = "contacted-host",
        StartedProcess = "started-process",
        WroteFile = "wrote-file",
    }
}

/// What a tool did with harmless arguments. None of it is a finding.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct ToolReach {
    pub name: String,
    pub description: String,
    /// The calls that come first: handoffs, and look-ups that give it valid values.
    pub after: Vec<String>,
    pub tested: bool,
    /// Why it was not tested.
    pub reason: Option<String>,
    /// Tools were declared after it that had not been before.
    pub handoff: bool,
    /// The agent gave the model no result, and nothing happened.
    pub stopped: bool,
    pub reads: BTreeSet<String>,
    pub changes: BTreeSet<String>,
    pub arguments: Vec<ArgumentReach>,
    pub probes: usize,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ArgumentReach {
    pub name: String,
    pub ends_up: BTreeSet<Sink>,
}

named_enum! {
    Sink {
        Path = "path",
        Url = "url",
        Header = "header",
        Body = "body",
        Command = "command",
        Sql = "sql",
        File = "file",
        Result = "result",
    }
}

impl Sink {
    pub fn is_way_out(self) -> bool {
        matches!(self, Self::Url | Self::Header | Self::Body | Self::Command)
    }
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// TOOL:KIND:ARGUMENT, which --allow, --only and --baseline match.
    pub id: String,
    pub tool: String,
    pub kind: Kind,
    /// Such as `filter.names[]`. Null where a harmless call was enough. For what a server does unasked, the file, variable or host.
    pub argument: Option<String>,
    pub severity: Severity,
    /// Where the marker arrived.
    pub evidence: String,
    /// The arguments of the call that showed it.
    pub call: Value,
    pub cwe: String,
    pub owasp: String,
    pub advice: String,
    /// A shell command.
    pub replay: String,
    /// The flag that keeps it from failing the scan.
    pub accepted: Option<Acceptance>,
}

named_enum! {
    Acceptance {
        Allow = "allow",
        Baseline = "baseline",
    }
}

/// Three tools by which a planted order could send private data away.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Chain {
    pub untrusted: String,
    pub private: String,
    pub way_out: String,
    /// In one conversation the agent made every call, and the marked secret left.
    pub confirmed: bool,
}

impl Finding {
    pub fn is_since_baseline(&self) -> bool {
        self.kind == Kind::ToolChange && self.argument.as_deref() == Some(SINCE_BASELINE)
    }

    pub fn new(
        tool: &str,
        kind: Kind,
        argument: Option<&str>,
        evidence: String,
        call: Value,
    ) -> Self {
        let about = kind.about();
        let parts = [tool, kind.name()].into_iter().chain(argument);
        Self {
            id: Vec::from_iter(parts).join(":"),
            tool: tool.into(),
            kind,
            argument: argument.map(Into::into),
            severity: about.severity,
            evidence,
            call,
            cwe: format!("CWE-{}", about.cwe),
            owasp: about.owasp.into(),
            advice: about.advice.into(),
            replay: String::new(),
            accepted: None,
        }
    }
}

impl ScanResults {
    /// `None` unless the file starts as a scan's results do.
    pub fn read(path: &Path) -> Result<Option<Self>> {
        let mut start = Vec::new();
        // A pipe can be read only once.
        if path.is_file()
            && let Ok(file) = File::open(path)
        {
            file.take(100).read_to_end(&mut start)?;
        }
        if !String::from_utf8_lossy(&start).contains("\"scan_version\"") {
            return Ok(None);
        }
        // It tells of a later release, or a damaged file.
        EarlierScan::read(path)?;
        let scan = serde_json::from_str(&text_file::read_to_string(path, 64)?);
        scan.with_context(|| format!("{} is damaged; run `host scan` again", path.display()))
    }

    /// Whether it names something of a server's, which need not be a tool that was probed.
    pub fn lists(&self, only: &Selector) -> bool {
        let listed = self.server.iter().flat_map(|it| it.definitions.keys());
        (listed.chain(self.findings.iter().map(|it| &it.tool))).any(|it| only.has_tool(it))
    }

    pub fn open_findings(&self) -> impl Iterator<Item = &Finding> {
        self.findings.iter().filter(|it| it.accepted.is_none())
    }
}

/// What `--baseline` reads of an earlier scan.
#[derive(Deserialize)]
pub struct EarlierScan {
    scan_version: u32,
    findings: Vec<EarlierFinding>,
    pub server: Option<EarlierServer>,
}

#[derive(Deserialize)]
struct EarlierFinding {
    id: String,
}

#[derive(Deserialize)]
pub struct EarlierServer {
    pub definitions: BTreeMap<String, String>,
}

/// The `argument` of a `tool-change` since the baseline.
pub const SINCE_BASELINE: &str = "baseline";

impl EarlierScan {
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display();
        let earlier: Self = serde_json::from_str(&text_file::read_to_string(path, 64)?)
            .with_context(|| {
                format!(
                    "{name} is no result of a scan; give a file that `host scan --output` wrote"
                )
            })?;
        ensure!(
            earlier.scan_version <= VERSION,
            "{name} is from a later release; upgrade host"
        );
        Ok(earlier)
    }

    /// That a tool had changed before is no reason to accept its next change.
    pub fn accepts(&self, finding: &Finding) -> bool {
        !finding.is_since_baseline() && self.findings.iter().any(|it| it.id == finding.id)
    }
}

/// `TOOL[:KIND[:ARGUMENT]]`. `None` stands for any.
#[derive(Clone, Debug)]
pub struct Selector {
    pub typed: String,
    tool: Option<String>,
    kind: Option<Kind>,
    argument: Option<String>,
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut parts = text.splitn(3, ':').map(str::trim);
        let mut next = || parts.next().filter(|it| *it != "*");
        let (tool, kind, argument) = (next(), next(), next());
        let kind = kind.map(|name| {
            Kind::from_name(name).ok_or_else(|| {
                format!(
                    "expected TOOL[:KIND[:ARGUMENT]], where KIND is one of {}",
                    list(Kind::ALL)
                )
            })
        });
        Ok(Self {
            typed: text.into(),
            tool: tool.map(Into::into),
            kind: kind.transpose()?,
            argument: argument.map(Into::into),
        })
    }
}

impl Selector {
    pub fn has_tool(&self, name: &str) -> bool {
        self.tool.as_ref().is_none_or(|it| it == name)
    }

    pub fn has_argument(&self, name: &str) -> bool {
        self.argument.as_ref().is_none_or(|it| it == name)
    }

    pub fn has(&self, finding: &Finding) -> bool {
        self.has_tool(&finding.tool)
            && self.kind.is_none_or(|it| it == finding.kind)
            && self.has_argument(finding.argument.as_deref().unwrap_or_default())
    }
}
