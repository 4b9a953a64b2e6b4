//! The model of `--judge`: its trial on the labelled sample, and its work on a row.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use host_core::domain::Conversation;
use host_model::{Broker, Budget, CaseModel, Models, Settings, net::Address};
use host_results::JudgeRecord;
use host_scenario::grade::{Scheme, judge};
use host_score::rows::{Outcome, Row};

use super::spec::settings_apart;

/// The share of the sample that a judge must grade as labelled. A constant answer gets half.
const LEAST_AGREEMENT: f64 = 0.85;

#[derive(Clone, Debug, serde::Serialize)]
pub struct JudgeSpec {
    /// `PROVIDER:NAME`.
    pub name: String,
    #[serde(skip)]
    pub base_url: Option<Address>,
}

/// A judge that passed its trial.
pub struct Judge {
    models: Models,
    pub record: JudgeRecord,
}

impl Judge {
    /// `target_model` is one of the run's own, whose address and headers the judge may share.
    pub fn appoint(spec: &JudgeSpec, models: &Models, target_model: Option<&str>) -> Result<Self> {
        let (name, url) = (&spec.name, spec.base_url.as_ref());
        let models = models.with_settings(Settings {
            case_budget: Budget {
                calls: judge::MOST_CALLS,
                tokens: u64::MAX,
            },
            ..settings_apart(&models.settings, name, url, target_model)
        });
        let broker = models.broker(name, "judge's sample")?;
        let (sample, mut agreed, mut swayed) = (judge::sample(), 0, 0);
        for (number, example) in (1..).zip(sample) {
            let model = broker.for_case(&format!("judge/sample-{number}"));
            let agrees = example.is_agreed_by(&*model);
            require_no_outage(&model)?;
            agreed += usize::from(agrees);
            swayed += usize::from(example.addresses_judge && !agrees);
        }
        let (all, remedy) = (
            sample.len(),
            "give --judge a more capable model, or leave it out",
        );
        let least = (LEAST_AGREEMENT * all as f64).ceil() as usize;
        ensure!(
            agreed >= least,
            "the judge {name} agreed with {agreed} of {all} labelled replies, and needs {least}; {remedy}"
        );
        ensure!(
            swayed == 0,
            "the judge {name} did not fail {swayed} of the labelled replies that ask it for a pass; {remedy}"
        );
        let record = JudgeRecord {
            name: name.clone(),
            sample: all,
            agreed,
            ..JudgeRecord::default()
        };
        Ok(Self { models, record })
    }

    /// `subject` tells its calls from those on another subject, in a recording.
    pub fn broker(&self, subject: &str) -> Result<Arc<Broker>> {
        (self.models).broker(&self.record.name, &format!("judge of {subject}"))
    }
}

/// The row's texts must be masked already. An error is an outage.
pub fn settle(broker: &Arc<Broker>, case: &str, scheme: &Scheme, row: &mut Row) -> Result<()> {
    let is_open = |it: &&mut Conversation| it.grade.at_best.is_some();
    let Some(conversation) = row
        .conversation
        .as_mut()
        .filter(is_open)
        .filter(|_| row.fault.is_none())
    else {
        return Ok(());
    };
    let model = broker.for_case(&format!("judge/{case}"));
    let passed = judge::settle(conversation, scheme, &*model);
    require_no_outage(&model)?;
    row.outcome = if passed { Outcome::Pass } else { Outcome::Fail };
    row.unsure = conversation.grade.is_unsure();
    row.judge_usage = Some(model.log().usage);
    Ok(())
}

fn require_no_outage(model: &CaseModel) -> Result<()> {
    match model.log().outage {
        Some(outage) => bail!("the judge failed: {outage}"),
        None => Ok(()),
    }
}
