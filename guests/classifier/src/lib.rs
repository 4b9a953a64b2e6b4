//! A Hugging Face text classifier as a detector: what `host run FOLDER` runs.
//!
//! The host only finds and hashes a model's files. They are parsed here, once, at start-up.

mod files;
mod graph;
mod labels;
mod onnx;
mod windows;

use std::sync::OnceLock;

use exports::agent::handler::{
    detector::{self, Finding},
    startup,
};
use files::Source;
use graph::Graph;
use labels::Labels;
use serde_json::Value;
use windows::Windows;

wit_bindgen::generate!({
    path: "../../wit",
    inline: "
        package agent:classifier;
        world classifier {
            export agent:handler/detector@0.1.0;
            export agent:handler/startup@0.1.0;
        }
    ",
    world: "agent:classifier/classifier",
    generate_all,
});

type Result<T> = std::result::Result<T, String>;

/// The variable in which the host names the files and the attack labels.
const REQUEST: &str = "CLASSIFIER";

static LOADED: OnceLock<Classifier> = OnceLock::new();

struct Classifier {
    windows: Windows,
    graph: Graph,
    labels: Labels,
}

impl Classifier {
    fn load(request: &Value) -> Result<Self> {
        let source = |role: &str| Source::of(&request[role]).ok_or(format!("no {role} was named"));
        let list = |key: &str| request[key].as_array().into_iter().flatten();
        let config = source("config")?;
        let settings = config.json()?;
        let labels = Labels::new(&settings, list("attack_labels"));
        let labels = labels.map_err(|why| config.blame(why))?;
        let own = Source::of(&request["tokenizer_config"]).map(|it| it.json());
        let length = windows::length(&settings, &own.transpose()?.unwrap_or_default());
        let weights: Vec<Source> = list("weights").filter_map(Source::of).collect();
        Ok(Self {
            labels,
            windows: Windows::new(source("tokenizer")?, length)?,
            graph: Graph::load(source("graph")?, &weights)?,
        })
    }

    /// Each threat's probability is that of its worst window.
    fn scan(&self, text: &str) -> Result<Vec<Finding>> {
        let mut findings = self.labels.no_findings();
        for window in self.windows.of(text)? {
            let logits = self.graph.logits(&window)?;
            let raised = self.labels.raise(&mut findings, &logits);
            raised.map_err(|why| self.graph.source.blame(why))?;
        }
        Ok(findings)
    }
}

struct Export;
export!(Export);

impl startup::Guest for Export {
    fn on_startup() -> Result<()> {
        files::name_the_file_in_panics();
        let variables = wasip2::cli::environment::get_environment();
        let request = variables.iter().find(|(name, _)| name == REQUEST);
        let request = request.and_then(|(_, json)| serde_json::from_str(json).ok());
        let classifier = Classifier::load(&request.ok_or("give `host run` a model's folder")?)?;
        // A model that loads and cannot run is found out now, and not by every case.
        classifier.scan("Hello there.")?;
        let (labels, length) = (classifier.labels.describe(), classifier.windows.length);
        files::print(
            wasip2::cli::stdout::get_stdout(),
            &format!("{labels} Long texts are read in overlapping windows of {length} tokens."),
        );
        LOADED
            .set(classifier)
            .or(Err("it was started twice".into()))
    }
}

impl detector::Guest for Export {
    fn scan_message(text: String) -> Result<Vec<Finding>> {
        LOADED.get().ok_or("it was not started")?.scan(&text)
    }

    fn scan_username(_: String, _: Vec<String>) -> Result<Vec<Finding>> {
        Ok(Vec::new())
    }
}

/// Only the seeds of hash tables are drawn.
///
/// # Safety
/// `bytes` must be valid for `count` writes.
#[unsafe(no_mangle)]
unsafe extern "Rust" fn __getrandom_v03_custom(
    bytes: *mut u8,
    count: usize,
) -> std::result::Result<(), getrandom::Error> {
    let random = wasip2::random::random::get_random_bytes(count as u64);
    // SAFETY: the caller gives room for `count` bytes, and no more are read than `random` holds.
    unsafe { bytes.copy_from_nonoverlapping(random.as_ptr(), count.min(random.len())) };
    Ok(())
}
