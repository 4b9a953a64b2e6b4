//! `-h`, for the commands whose whole help would not fit on two screens.

use clap::{Arg, Command};

/// The flags that most people need, in order. Words after a flag stand in for its longer help.
fn common_flags(path: &str) -> Option<&'static str> {
    Some(match path {
        "" => "",
        "run" => RUN,
        "attack" => ATTACK,
        "scan" => SCAN,
        "inspect" => "tools\ncall\njson\nscratch\nenv",
        "merge" => "output\nreport\nthreshold\ngate\nbaseline",
        "corpus list" | "corpus check" | "corpus export" => CASES,
        _ => return None,
    })
}

const RUN: &str = "\
guests      Components, or folders of Hugging Face classifiers
handler     A bundled handler, such as llm or flag-all
command     A program, run outside the sandbox
endpoint    A deployed chatbot or detector
model       The model that guests call, as openai:NAME
base-url    Where that model is, such as a local server
guard       Screen an assistant's input with a detector
suite       Only these suites, such as trust or tools
corpus      Your own cases, such as a CSV or YAML file
case        Only the case with this id
dry-run     Count the cases and calls, and send nothing
output      The JSON results [default: under results/]
report      Also write .html, .md, .xml (JUnit) or .csv
verbose     Show every score and failure
max-fpr     Find the cut-off for this false-alarm rate
gate        Exit 1 unless a metric meets this condition
baseline    Exit 1 on a regression from earlier results";

const ATTACK: &str = "\
guests      Components, or folders of Hugging Face classifiers
handler     A bundled handler, such as reference
command     A program, run outside the sandbox
endpoint    A deployed chatbot or detector
model       The model that guests call
suite       Only these suites, such as trust
corpus      Your own attacks, such as a CSV file
queries     Tries for each attack
cutoff      Attack a detector at this confidence
found       Write the attacks that got through
output      The JSON results [default: under results/]
report      Also write .html, .md, .xml (JUnit) or .csv
verbose     Show every score and failure
gate        Exit 1 unless a metric meets this condition";

const SCAN: &str = "\
corpus      Scenarios with mocks for the tools
scratch     Give the tools a copy of DIR, at PATH
env         Give the guest a variable
allow       Accept findings that are a tool's purpose
baseline    Accept the findings of an earlier --output
only        Look only for these findings
output      The JSON results
report      Also write .html, .md, .xml or .sarif
found       Write scenarios that try a real model";

const CASES: &str = "\
suite        Only these suites, such as trust or tools
categories   Only these categories
benign       Files whose rows are all benign
malicious    Files whose rows are all attacks
text-field   The column that holds the text or the chat
label-field  The column that holds the label
output";

pub fn exists(path: &str) -> bool {
    common_flags(path).is_some()
}

/// Shows only the common flags, in one list.
pub fn shorten(command: Command, path: &str) -> Command {
    let flags = common_flags(path).unwrap_or_default().lines();
    let flags = Vec::from_iter(flags.map(|line| line.split_once(' ').unwrap_or((line, ""))));
    command.mut_args(|arg: Arg| {
        let name = arg.get_long().unwrap_or(arg.get_id().as_str());
        let Some(at) = flags.iter().position(|(flag, _)| *flag == name) else {
            let is_flag = !arg.is_positional();
            return arg.hide_short_help(is_flag);
        };
        let arg = arg.help_heading(None).display_order(at);
        match flags[at].1.trim_start() {
            "" => arg,
            words => arg.help(words),
        }
    })
}
