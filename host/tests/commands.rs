//! The help of each command, and the page of the manual that is made from it.

mod page;

use clap::{Arg, Command};

use crate::common::{Ran, Scratch, assert_published};

const TWO_SCREENS: usize = 48;

/// Each command under the words that call it, such as `corpus list`.
fn commands() -> Vec<(String, Command)> {
    fn walk(path: &str, command: &Command, all: &mut Vec<(String, Command)>) {
        all.push((path.into(), command.clone()));
        for below in command.get_subcommands() {
            walk(format!("{path} {}", below.get_name()).trim(), below, all);
        }
    }
    let mut program = handler_host::cli::definition().disable_help_subcommand(true);
    program.build();
    let mut all = Vec::new();
    walk("", &program, &mut all);
    all
}

fn arguments(command: &Command) -> impl Iterator<Item = &Arg> {
    (command.get_arguments()).filter(|it| !it.is_hide_set() && it.get_id() != "help")
}

fn help(args: &str) -> String {
    let scratch = Scratch::default();
    let ran = Ran::of(scratch.command(args).env("COLUMNS", "80"));
    ran.exits(0).stdout
}

/// Whether the flag has an entry of its own, and not just a mention.
fn lists(help: &str, flag: &str) -> bool {
    help.lines().any(|line| {
        let entry = line.get(6..).unwrap_or_default();
        entry.split(' ').next() == Some(&format!("--{flag}"))
    })
}

#[test]
fn short_help_fits_on_two_screens_and_points_to_the_rest() {
    for (path, command) in commands() {
        let (short, long) = (help(&format!("{path} -h")), help(&format!("{path} --help")));
        assert!(short.lines().count() <= TWO_SCREENS, "{short}");
        assert!(short.lines().all(|it| it.chars().count() <= 80), "{short}");
        assert!(short.contains("\nExamples:\n"), "{short}");
        let pointer = format!("`host {path} --help` has every flag");
        for flag in arguments(&command).filter_map(Arg::get_long) {
            assert!(lists(&long, flag), "no --{flag} in\n{long}");
            assert!(lists(&short, flag) || short.contains(&pointer), "{short}");
        }
    }
}

#[test]
fn short_help_has_the_flags_of_the_usual_jobs() {
    for (path, common, rare) in [
        (
            "run",
            "handler command endpoint model suite corpus output report gate baseline",
            "fuel",
        ),
        ("attack", "queries found corpus cutoff gate", "unguided"),
        ("scan", "allow baseline scratch report found", "stack"),
        ("corpus export", "suite text-field output", "canary"),
    ] {
        let short = help(&format!("{path} -h"));
        for flag in common.split(' ') {
            assert!(lists(&short, flag), "no --{flag} in\n{short}");
        }
        assert!(!lists(&short, rare), "{short}");
    }
}

#[test]
fn the_published_commands_are_current() {
    assert_published("docs/reference/commands.md", &page::of(&commands()));
}

/// Their help spells them out, since a manifest or a handler may have others.
#[test]
fn the_limits_in_the_help_are_those_of_a_run() {
    let (_, run) = commands().into_iter().find(|it| it.0 == "run").unwrap();
    let is_limit = |it: &&Arg| {
        it.get_help_heading()
            .is_some_and(|it| it.starts_with("Limits"))
    };
    let flags = Vec::from_iter(
        arguments(&run)
            .filter(is_limit)
            .map(|arg| format!("--{} {}", arg.get_long().unwrap(), page::describe(arg).1)),
    );
    let limits = |flags: &str| {
        let args = format!("--handler oracle --suite drift {flags}");
        Scratch::default().results(&args, 0)["limits"].take()
    };
    let usual = limits("");
    assert_eq!(usual.as_object().unwrap().len(), flags.len());
    assert_eq!(limits(&flags.join(" ")), usual);
}
