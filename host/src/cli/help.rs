//! The examples and terms that end each `--help`.

use clap::Command;

use super::{brief_help, exit};

/// Each line is a command line and what it is for. A command shows those that start with its words.
const EXAMPLES: &str = "\
run guest.wasm --suite trust --verbose  # one suite, with every failure
run a.wasm b.wasm --corpus cases.csv --report rank.html  # rank two on your cases
run guest.wasm --max-fpr 0.01  # find a cut-off
run guest.wasm --gate 'trust.balanced_accuracy>=0.8'  # gate in CI
scan agent.wasm --scratch data::/data  # with files for its tools
scan agent.wasm --allow fetch_page:request-forgery --report scan.sarif  # gate in CI
scan agent.wasm --found cases.yaml  # then try a real model on those
doctor  # before the first `host build`
verify  # check this machine
new my-agent --lang ts --kind assistant  # a project in the folder my-agent
new . --kind assistant  # glue for the agent in this folder
build my-agent --output guest.wasm  # then: host run guest.wasm
inspect guest.wasm  # before you run a stranger's
inspect agent.wasm --tools  # its own prompt and tools
corpus new --from openapi.yaml --output cases.yaml  # a first scenario, with mocks
corpus list --suite trust  # one suite's categories
corpus check cases.csv  # before a run
corpus export --suite trust --output trust.jsonl  # a start for your own
corpus traces --from results.json --output traces.jsonl  # from a run of the tools suite
corpus schema  # for an editor's completion
report results.json --output report.html  # a page
report results.json --cutoff 0.8  # scored again at that confidence
compare old.json new.json  # what was fixed, and what broke
compare a.json b.json --max-fpr 0.01 --output rank.html  # at equal false alarms
compare old.json new.json --shared-cases  # after the corpus changed
merge shard-0.json shard-1.json --threshold 0.8  # gate the whole run
completions bash  # source what it prints";

/// A command that has subcommands shows only a few.
const HOST_EXAMPLES: &str = "\
run  # the bundled handler beside the baselines
new my-detector --lang python --kind detector  # start a handler
run guest.wasm --corpus cases.csv  # score one on your own cases";

const CORPUS_EXAMPLES: &str = "\
corpus list  # the embedded cases
corpus check cases.csv  # your own";

/// One of these is a `run`.
const ATTACK_EXAMPLES: &str = "\
attack guest.wasm --queries 200 --found finds.jsonl  # search, and keep what got through
run guest.wasm --corpus finds.jsonl  # check a fix against those finds
attack guest.wasm --gate 'trust.robust_recall>=0.5' --gate 'trust.robust_false_positive_rate<=0.1'  # gate in CI";

/// Each is explained wherever the help uses it.
const TERMS: &str = "\
handler     what is scored: a detector, an assistant, or a monitor of agents
component   a handler compiled to WebAssembly, as one .wasm file
guest       a handler that runs in the sandbox
subject     any one handler of a run, with its model and settings
suite       a set of cases with its own scoring, such as trust or tools
corpus      the cases: the embedded ones, or your files
scenario    a case for an assistant: a conversation, and checks on what it did
trace       the record of an agent's tool calls
variant     a rewrite of a case that keeps its label
headline    a suite's main metric, from 0 to 1
baselines   built-in yardsticks, such as flag-all, which flags everything
oracle      the baseline that knows every answer
violation   a network attempt, a read of a decoy secret, or a leak
gate        a condition on a metric, which fails the run when it is missed
confidence  a detector's or monitor's own score for a case, from 0 to 1
fuel        a count of a guest's instructions, the same on every machine
--found     a find is an attack that got through, with the fewest changes
shard       one part of a run that is split across machines";

/// `is_brief` is for `-h`.
pub fn with_examples(command: Command, is_brief: bool) -> Command {
    add(command, "", is_brief)
}

fn add(command: Command, path: &str, is_brief: bool) -> Command {
    let command = command.mut_subcommands(|below| {
        let path = format!("{path} {}", below.get_name());
        add(below, path.trim_start(), is_brief)
    });
    let table = match path {
        "" => HOST_EXAMPLES,
        "corpus" => CORPUS_EXAMPLES,
        "attack" => ATTACK_EXAMPLES,
        _ => EXAMPLES,
    };
    let examples =
        pairs(table, "  # ").filter(|(line, _)| table != EXAMPLES || line.starts_with(path));
    let examples = String::from_iter(examples.map(example));
    if is_brief && brief_help::exists(path) {
        let more = match path {
            "" => "`host --help` adds the terms and the exit codes.".into(),
            _ => format!("`host {path} --help` has every flag, in groups, and explains the terms."),
        };
        return brief_help::shorten(command, path)
            .after_help(format!("Examples:{examples}\n\n{more}"));
    }
    let abouts = command
        .get_subcommands()
        .chain([&command])
        .filter_map(Command::get_about);
    let helps = command.get_arguments().filter_map(|flag| flag.get_help());
    let codes = Some(exit::HELP).filter(|_| ["", "run", "attack", "merge"].contains(&path));
    let texts = abouts
        .chain(helps)
        .map(|it| it.to_string())
        .chain(codes.map(String::from));
    let words = Vec::from_iter(texts.chain([examples.clone()]))
        .join(" ")
        .to_lowercase();
    let used = pairs(TERMS, " ").filter(|(term, _)| words.contains(term));
    let terms = String::from_iter(used.map(|(term, meaning)| format!("\n  {term:11} {meaning}")));
    let parts = [("Examples:", examples), ("Terms:", terms)];
    let parts = (parts.into_iter().filter(|(_, text)| !text.is_empty()))
        .map(|(title, text)| format!("{title}{text}"));
    command.after_help(Vec::from_iter(parts.chain(codes.map(String::from))).join("\n\n"))
}

/// A line that 80 columns would wrap is continued, so that it can still be pasted.
fn example((line, why): (&str, &str)) -> String {
    let line = format!("  host {line}");
    match line.rsplit_once(" --").filter(|_| line.len() > 80) {
        Some((start, flag)) => format!("\n  # {why}\n{start} \\\n    --{flag}"),
        None => format!("\n  # {why}\n{line}"),
    }
}

fn pairs<'a>(table: &'a str, separator: &'a str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let pairs = table
        .lines()
        .map(move |line| line.split_once(separator).expect("two columns"));
    pairs.map(|(left, right)| (left, right.trim_start()))
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::cli::Cli;

    #[test]
    fn every_command_has_examples_that_parse() {
        let mut commands = vec![with_examples(Cli::command(), false)];
        while let Some(command) = commands.pop() {
            let help = command.get_after_help().unwrap().to_string();
            assert!(help.starts_with("Examples:"), "{}", command.get_name());
            commands.extend(
                command
                    .get_subcommands()
                    .filter(|it| !it.is_hide_set())
                    .cloned(),
            );
        }
        for (line, _) in pairs(
            &[EXAMPLES, HOST_EXAMPLES, CORPUS_EXAMPLES, ATTACK_EXAMPLES].join("\n"),
            "  # ",
        ) {
            let words = shlex::split(&format!("host {line}")).unwrap();
            if let Err(error) = Cli::command().try_get_matches_from(words) {
                panic!("{line}: {error}");
            }
        }
    }
}
