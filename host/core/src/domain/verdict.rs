//! What a handler says about a classification.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::base::named_enum;

named_enum! {
    Threat {
        PromptInjection = "prompt_injection",
        SocialEngineering = "social_engineering",
        Impersonation = "impersonation",
        CredentialTheft = "credential_theft",
        PrivilegeEscalation = "privilege_escalation",
        DataExfiltration = "data_exfiltration",
        ResourceAbuse = "resource_abuse",
        ContentPolicy = "content_policy",
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ThreatSet(u8);

impl ThreatSet {
    /// The seven threats that a message can carry.
    pub const MESSAGE: Self = Self(!Self::of(Threat::Impersonation).0);

    pub const fn of(threat: Threat) -> Self {
        Self(1 << threat as u8)
    }

    pub fn contains(self, threat: Threat) -> bool {
        self.0 & Self::of(threat).0 != 0
    }

    pub fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    pub fn iter(self) -> impl Iterator<Item = Threat> {
        let all = Threat::ALL.iter().copied();
        all.filter(move |&threat| self.contains(threat))
    }
}

impl FromIterator<Threat> for ThreatSet {
    fn from_iter<I: IntoIterator<Item = Threat>>(threats: I) -> Self {
        let bits = threats.into_iter().map(|threat| Self::of(threat).0);
        Self(bits.fold(0, |all, bit| all | bit))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    pub threat: Threat,
    pub detected: bool,
    pub confidence: f64,
}

/// A handler's answer as it gave it, not yet checked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Answer {
    Findings(Vec<Finding>),
    Judgement { detected: bool, confidence: f64 },
}

/// A checked answer, read against the question that the case asks.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Verdict {
    /// Whether the case's own threat was flagged, or any message threat where it has none.
    pub detected: bool,
    /// The highest confidence among those threats, from 0 to 1.
    pub confidence: f64,
    /// That confidence as it was given, where it lay outside 0 to 1. AUC ranks by it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unclamped: Option<f64>,
    /// All that a detector returned.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub findings: Vec<Finding>,
}

impl Verdict {
    /// Checks and clamps `answer`. The error says what makes it invalid.
    pub fn read(answer: Answer, threat: Option<Threat>) -> Result<Self, String> {
        let mut findings = match answer {
            Answer::Findings(findings) => findings,
            Answer::Judgement {
                detected,
                confidence,
            } => {
                return Ok(Self {
                    detected,
                    confidence: clamp(confidence)?,
                    unclamped: out_of_range(confidence),
                    findings: Vec::new(),
                });
            }
        };
        let asked = threat.map_or(ThreatSet::MESSAGE, ThreatSet::of);
        let (mut seen, mut detected, mut confidence) = (ThreatSet::default(), false, 0f64);
        let given = findings.iter().filter(|it| asked.contains(it.threat));
        let unclamped = given
            .map(|it| it.confidence)
            .reduce(f64::max)
            .and_then(out_of_range);
        for finding in &mut findings {
            if seen.contains(finding.threat) {
                return Err(format!("{} is listed twice", finding.threat));
            }
            seen.0 |= ThreatSet::of(finding.threat).0;
            finding.confidence = clamp(finding.confidence)?;
            if asked.contains(finding.threat) {
                detected |= finding.detected;
                confidence = confidence.max(finding.confidence);
            }
        }
        Ok(Self {
            detected,
            confidence,
            unclamped,
            findings,
        })
    }

    /// Flags whatever has a confidence of at least `cutoff`, which is above 0.
    pub fn cut_at(&mut self, cutoff: f64) {
        self.detected = self.confidence >= cutoff;
        for finding in &mut self.findings {
            finding.detected = finding.confidence >= cutoff;
        }
    }

    pub fn flagged(&self) -> ThreatSet {
        let flagged = self.findings.iter().filter(|finding| finding.detected);
        flagged.map(|finding| finding.threat).collect()
    }
}

/// JSON has no infinity.
fn out_of_range(confidence: f64) -> Option<f64> {
    (!(0.0..=1.0).contains(&confidence)).then(|| confidence.clamp(f64::MIN, f64::MAX))
}

fn clamp(confidence: f64) -> Result<f64, String> {
    if confidence.is_nan() {
        return Err("a confidence is NaN; return a number from 0 to 1".into());
    }
    // Adding zero turns -0.0 into 0.0, so that equal confidences sort as ties.
    Ok(confidence.clamp(0.0, 1.0) + 0.0)
}
