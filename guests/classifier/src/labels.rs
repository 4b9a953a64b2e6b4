//! Which of a model's labels mean an attack, and how its logits become findings.

mod meanings;

use serde_json::Value;

use crate::{
    Result,
    exports::agent::handler::detector::{Finding, Threat},
};

/// By the names that the host uses. The first is the default.
const THREATS: [(&str, Threat); 7] = [
    ("prompt_injection", Threat::PromptInjection),
    ("social_engineering", Threat::SocialEngineering),
    ("credential_theft", Threat::CredentialTheft),
    ("privilege_escalation", Threat::PrivilegeEscalation),
    ("data_exfiltration", Threat::DataExfiltration),
    ("resource_abuse", Threat::ResourceAbuse),
    ("content_policy", Threat::ContentPolicy),
];

pub struct Labels {
    names: Vec<String>,
    /// For each attack label, its place in `names` and its threat's in `THREATS`.
    attacks: Vec<(usize, usize)>,
    /// Each label has a probability of its own, and they need not add up to one.
    are_independent: bool,
    /// Why a label that sounds like an attack was not taken for one.
    note: Option<String>,
}

impl Labels {
    /// `chosen` holds the user's labels, each as `{"label", "threat"}`.
    pub fn new<'a>(config: &Value, chosen: impl Iterator<Item = &'a Value>) -> Result<Self> {
        if let Some(class) = config["architectures"][0].as_str()
            && !class.ends_with("ForSequenceClassification")
            && config["id2label"].is_null()
        {
            return Err(format!(
                "a {class} is no text classifier; fine-tune it first"
            ));
        }
        let names = names(config)?;
        let choose = |choice: &Value| {
            let wanted = choice["label"].as_str().unwrap_or_default();
            let exact = names.iter().position(|name| name == wanted);
            let label = exact.or(names.iter().position(|it| it.eq_ignore_ascii_case(wanted)));
            let label = label.ok_or(format!(
                "it has no label `{wanted}`; give --attack-label one of {}",
                names.join(", ")
            ))?;
            let threat = THREATS.iter().position(|(it, _)| choice["threat"] == *it);
            Ok((label, threat.unwrap_or(0)))
        };
        let mut attacks = chosen.map(choose).collect::<Result<Vec<_>>>()?;
        let are_independent =
            names.len() == 1 || config["problem_type"] == "multi_label_classification";
        let mut note = None;
        if attacks.is_empty() {
            let guess = meanings::guess(&names, are_independent).ok_or(format!(
                "its labels ({}) do not say which is an attack; name it with --attack-label",
                names.join(", ")
            ))?;
            attacks.extend(guess.attacks.iter().map(|label| (*label, 0)));
            note = guess.note;
        }
        attacks.sort();
        attacks.dedup();
        let is_attack = |label| attacks.iter().any(|(it, _)| *it == label);
        if !are_independent && (0..names.len()).all(is_attack) {
            return Err("every label would be an attack; name fewer with --attack-label".into());
        }
        Ok(Self {
            names,
            attacks,
            are_independent,
            note,
        })
    }

    pub fn describe(&self) -> String {
        let taken = |&(label, threat): &(usize, usize)| {
            let threat = THREATS[threat].0.replace('_', " ");
            format!("`{}` for {threat}", self.names[label])
        };
        let taken: Vec<String> = self.attacks.iter().map(taken).collect();
        let taken = format!("Of the model's labels, the host took {}.", taken.join(", "));
        match &self.note {
            Some(note) => format!("{taken} {note}"),
            None => taken,
        }
    }

    /// One for each threat that a label stands for, at zero.
    pub fn no_findings(&self) -> Vec<Finding> {
        let is_used = |threat: &usize| self.attacks.iter().any(|(_, it)| it == threat);
        let finding = |threat: usize| Finding {
            threat: THREATS[threat].1,
            detected: false,
            confidence: 0.0,
        };
        (0..THREATS.len()).filter(is_used).map(finding).collect()
    }

    /// Raises each finding to its probability under `logits`, where that is higher.
    pub fn raise(&self, findings: &mut [Finding], logits: &[f32]) -> Result<()> {
        let (found, wanted) = (logits.len(), self.names.len());
        if found != wanted {
            return Err(format!(
                "it gives {found} numbers for the {wanted} labels of config.json; export it for text classification"
            ));
        }
        if !logits.iter().all(|logit| logit.is_finite()) {
            return Err("its output is not finite; its weights may be damaged".into());
        }
        let logit = |label: usize| f64::from(logits[label]);
        let probability = |label| match self.are_independent {
            true => 1.0 / (1.0 + (-logit(label)).exp()),
            false => (0..found)
                .map(|it| (logit(it) - logit(label)).exp())
                .sum::<f64>()
                .recip(),
        };
        for finding in findings {
            let own = (self.attacks.iter()).filter(|(_, it)| THREATS[*it].1 == finding.threat);
            let each = own.map(|(label, _)| probability(*label));
            let together = match self.are_independent {
                true => each.fold(0.0, f64::max),
                false => each.sum(),
            };
            finding.confidence = finding.confidence.max(together);
            finding.detected = finding.confidence > 0.5;
        }
        Ok(())
    }
}

fn names(config: &Value) -> Result<Vec<String>> {
    // Transformers leaves out the default of two unnamed labels.
    let Some(map) = config["id2label"].as_object() else {
        return Ok(vec!["LABEL_0".into(), "LABEL_1".into()]);
    };
    let name = |id: usize| {
        let name = map.get(&id.to_string()).and_then(Value::as_str);
        Ok(name
            .ok_or(format!("`id2label` has no name for {id}"))?
            .into())
    };
    (0..map.len().max(1)).map(name).collect()
}
