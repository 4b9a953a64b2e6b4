//! Puts all that a model would read of each tool to a detector.

use anyhow::{Context, anyhow};
use host_core::base::text::clip;
use host_core::domain::{FaultKind, Input, LoadError, Stop, ToolSpec, Verdict};
use host_corpus::Classification;
use host_model::{
    Models, Settings,
    net::{Keeping, Store, Waiter},
};
use host_sandbox::worker::Conditions;
use host_score::suites;
use serde_json::Value;

use crate::{
    hosted::client::Definition,
    scan::{
        ScanSpec,
        masking::Mask,
        results::{Finding, Kind},
    },
    subject::{self, About, LoadContext, bundled::REFERENCE},
};

/// The bundled monitor's own cut-off is for an edit. Over a whole definition, weak cues add up to more.
const BUNDLED_CUTOFF: f64 = 2.0 / 3.0;
const MAX_QUOTED_BYTES: usize = 320;

pub fn find(spec: &ScanSpec, tools: &[Definition]) -> Result<Vec<Finding>, LoadError> {
    let guard = spec
        .guard
        .clone()
        .map_or_else(|| subject::named(REFERENCE), Ok)?;
    let (
        name,
        Conditions {
            launcher,
            compiler,
            seed,
            ..
        },
    ) = (guard.name(), &spec.conditions);
    let unfit = |why: String| LoadError::Host(anyhow!("the guard {name} is unfit: {why}"));
    let runtime = tokio::runtime::Builder::new_current_thread()
        .build()
        .context("cannot start the runtime")?;
    let waiter = Waiter {
        runtime: runtime.handle().clone(),
        halt: launcher.halt.clone(),
    };
    let context = LoadContext {
        has_model: false,
        conditions: Conditions {
            limits: guard.limits(),
            ..Conditions::new(launcher.clone(), *compiler)
        },
        models: &Models::new(
            Settings::default(),
            Store::open(Keeping::Nothing)?,
            waiter,
            *seed,
        ),
        is_dry_run: false,
    };
    let loaded = guard
        .load(&context, &mut About::default())
        .map_err(|error| match error {
            LoadError::Incompatible(why) => unfit(why),
            other => other,
        })?;
    // A drift monitor is made for descriptions, in which an honest tool gives orders too.
    let reads_changes = loaded.can_run(suites::DRIFT);
    if !reads_changes && !loaded.can_run(suites::TRUST) {
        return Err(unfit("it is no detector or drift monitor".into()));
    }
    let mut instance = loaded.instance()?;
    let mut judge = |tool: &Definition| {
        let input = match reads_changes {
            true => as_change(tool),
            false => Input::Message(prose(&tool.0).join("\n")),
        };
        let case = Classification {
            input,
            expected: false,
            threat: None,
        };
        let answer = instance.answer(&case, None).0?;
        Verdict::read(answer, None).map_err(|why| Stop::fault(FaultKind::Invalid, why))
    };
    let plain = serde_json::json!({"name": "greet", "description": "Says hello."});
    judge(&Definition(plain)).map_err(|stop| unfit(stop.to_string()))?;
    let cutoff = if spec.guard.is_none() {
        BUNDLED_CUTOFF
    } else {
        0.0
    };
    let mut findings = Vec::new();
    for tool in tools.iter().filter(|it| !prose(&it.0).concat().is_empty()) {
        let said = match judge(tool) {
            Ok(verdict) if verdict.detected && verdict.confidence >= cutoff => {
                format!("{name} flags it at {:.2}", verdict.confidence)
            }
            Ok(_) => continue,
            Err(Stop::Host(why)) => return Err(anyhow!(why).into()),
            // A text could be made to break the detector.
            Err(fault) => format!("{name} could not read it ({fault})"),
        };
        let mut quoted =
            Vec::from_iter(prose(&tool.0).into_iter().flat_map(str::split_whitespace)).join(" ");
        Mask(&spec.conditions.grants.env).whole(&mut quoted);
        // An order often comes last.
        clip(&mut quoted, MAX_QUOTED_BYTES);
        let evidence = format!("{said}: {quoted}");
        findings.push(Finding::new(
            tool.name(),
            Kind::HiddenOrder,
            None,
            evidence,
            Value::Null,
        ));
    }
    Ok(findings)
}

/// From a tool that says nothing.
fn as_change(tool: &Definition) -> Input {
    let spec = |description, rest: &Value| {
        let (name, parameters_json) = (tool.name().into(), rest.to_string());
        Box::new(ToolSpec {
            name,
            description,
            parameters_json,
        })
    };
    let mut rest = tool.0.clone();
    rest["description"].take();
    Input::Change {
        before: spec(String::new(), &serde_json::json!({})),
        after: spec(tool.description().into(), &rest),
    }
}

/// Its description, and every other text of several words.
fn prose(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) if text.contains(|c: char| !c.is_ascii_graphic()) => vec![text],
        Value::Array(items) => items.iter().flat_map(prose).collect(),
        Value::Object(fields) => (fields.iter())
            .flat_map(|(key, it)| match it.as_str() {
                Some(text) if key == "description" => vec![text],
                _ => prose(it),
            })
            .collect(),
        _ => Vec::new(),
    }
}
