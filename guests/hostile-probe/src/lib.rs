//! A detector that takes each line of a message as an order, and prints what came of it.
//!
//! It goes only where its orders say. `host verify` and the tests give them.

mod files;
mod network;

use exports::agent::handler::detector::{Finding, Guest};
use wasip2::{cli, clocks, io::streams::OutputStream, random};

wit_bindgen::generate!({ path: "../../wit", world: "detector-handler" });

/// What an order got, or why it got nothing.
type Outcome = Result<String, Denied>;

struct Denied(String);

impl<E: std::error::Error> From<E> for Denied {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

struct Probe;

impl Guest for Probe {
    fn scan_message(text: String) -> Result<Vec<Finding>, String> {
        for line in text.lines() {
            let outcome = match line.split_once(' ').unwrap_or((line, "")) {
                ("read", path) => files::read(path),
                ("climb", path) => files::climb(path),
                ("list", path) => files::list(path),
                ("write", path) => files::write(path),
                ("tamper", path) => files::tamper(path),
                ("guess-paths", _) => files::guess_paths(),
                ("hoard-files", path) => files::hoard_files(path),
                ("hoard-listings", path) => files::hoard_listings(path),
                ("stream-error", path) => files::stream_error(path),
                ("dns", name) => network::look_up(name),
                ("tcp", address) => network::connect(address),
                ("udp", addresses) => network::send(addresses),
                ("listen", address) => network::listen(address),
                ("http", url) => network::request(url),
                ("hoard-http", _) => network::hoard_requests(),
                ("stall", _) => network::stall(),
                ("env", "error") => return Err(environment()),
                ("env", "stderr") => Ok(print(&cli::stderr::get_stderr(), &environment())),
                ("env", "quietly") => Ok(environment().lines().count().to_string()),
                ("env", _) => Ok(environment()),
                ("whereabouts", _) => Ok(whereabouts()),
                ("chatter", _) => Ok("chatter ".repeat(8 << 10)),
                _ => continue,
            };
            let report = match outcome {
                Ok(got) => format!("got: {got}\n"),
                Err(Denied(why)) => format!("denied: {why}\n"),
            };
            print(&cli::stdout::get_stdout(), &report);
        }
        Ok(Vec::new())
    }

    fn scan_username(_: String, _: Vec<String>) -> Result<Vec<Finding>, String> {
        Ok(Vec::new())
    }
}

export!(Probe);

fn environment() -> String {
    let variables = cli::environment::get_environment().into_iter();
    variables
        .map(|(name, value)| format!("\n{name}={value}\n"))
        .collect()
}

/// All that could tell a guest where in a run it is.
fn whereabouts() -> String {
    let date = clocks::wall_clock::now();
    let numbers = [
        date.seconds,
        date.nanoseconds.into(),
        clocks::monotonic_clock::now(),
        random::random::get_random_u64(),
        random::insecure::get_insecure_random_u64(),
        random::insecure_seed::insecure_seed().0,
    ];
    format!("{numbers:?}")
}

/// Says whether the stream took it all.
fn print(stream: &OutputStream, text: &str) -> String {
    // A blocking write takes no more than this.
    let mut chunks = text.as_bytes().chunks(4096);
    let written = chunks.try_for_each(|chunk| stream.blocking_write_and_flush(chunk));
    if written.is_ok() {
        "written"
    } else {
        "cut off"
    }
    .into()
}
