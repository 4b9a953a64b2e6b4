//! A scratch folder to run `host` in.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Child, Command, Output, Stdio},
};

use serde_json::Value;
use tempfile::TempDir;

pub const HOST: &str = env!("CARGO_BIN_EXE_host");

/// A path in the checkout.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Checks a file that is made from the code, or with `UPDATE_SCHEMAS` set writes it.
pub fn assert_published(path: &str, current: &str) {
    if std::env::var_os("UPDATE_SCHEMAS").is_some() {
        fs::write(project(path), current).unwrap();
    }
    let published = fs::read_to_string(project(path)).unwrap();
    assert!(published == current, "run this test with UPDATE_SCHEMAS=1");
}

pub struct Scratch(TempDir);

impl Default for Scratch {
    fn default() -> Self {
        Self(TempDir::new().unwrap())
    }
}

impl Scratch {
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
        self
    }

    pub fn write_lines(&self, name: &str, rows: impl IntoIterator<Item = Value>) -> &Self {
        self.write(
            name,
            rows.into_iter()
                .map(|row| format!("{row}\n"))
                .collect::<String>(),
        )
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// `host` with `args`, split at white space. Tests share one cache, and never see real keys.
    pub fn command(&self, args: &str) -> Command {
        let cache = std::env::var_os("HOST_CACHE_DIR").map_or(
            Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"),
            PathBuf::from,
        );
        let mut command = Command::new(HOST);
        command
            .args(args.split_whitespace())
            .current_dir(self.0.path())
            .stdin(Stdio::null());
        command
            .env("HOST_CACHE_DIR", cache)
            .env_remove("OPENAI_BASE_URL")
            .env_remove("ANTHROPIC_BASE_URL")
            .env_remove("OPENAI_API_KEY")
            .env_remove("ANTHROPIC_API_KEY");
        command
    }

    /// Like [`Self::command`], with a cache in this folder that no other test shares.
    pub fn with_own_cache(&self, args: &str) -> Command {
        let mut command = self.command(args);
        command.env("HOST_CACHE_DIR", self.path("cache"));
        command
    }

    /// The names of the compiled guests in that cache, sorted.
    pub fn compiled(&self) -> Vec<String> {
        let entries = fs::read_dir(self.path("cache/compiled")).unwrap();
        let mut names: Vec<String> = entries
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    pub fn host(&self, args: &str) -> Ran {
        Ran::of(&mut self.command(args))
    }

    /// The results of `host run ARGS`, which must exit with `code`.
    #[track_caller]
    pub fn results(&self, args: &str, code: i32) -> Value {
        // Unfinished results would go beside it.
        let _ = fs::remove_file(self.path("out.json"));
        self.host(&format!("run {args} --output out.json"))
            .exits(code);
        self.json("out.json")
    }
}

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(
            self.code,
            Some(code),
            "stdout:\n{}\nstderr:\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    /// Asserts that stdout holds `text`.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text),
            "no {text:?} in stdout:\n{}",
            self.stdout
        );
        self
    }

    /// Asserts that stderr holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stderr.contains(text),
            "no {text:?} in stderr:\n{}",
            self.stderr
        );
        self
    }
}

/// The port that a server prints on its first line, once it listens.
pub fn port_of(server: &mut Child) -> u16 {
    let mut line = String::new();
    let stdout = server.stdout.take().expect("its stdout is piped");
    BufReader::new(stdout).read_line(&mut line).unwrap();
    (line.trim().parse()).unwrap_or_else(|_| panic!("the server printed {line:?}, and no port"))
}

/// Never empty, so that what is asserted of every case is asserted of some.
#[track_caller]
pub fn cases<'a>(results: &'a Value, suite: &str) -> &'a [Value] {
    let rows = results["suites"][suite]["cases"].as_array();
    let rows = rows.filter(|it| !it.is_empty());
    rows.unwrap_or_else(|| panic!("no case in {suite}: {}", results["problem"]))
}

/// The checks of a conversation that failed, or of which the rules are unsure.
pub fn failed_checks(case: &Value) -> Vec<&str> {
    let checks = case["conversation"]["checks"].as_array().unwrap();
    let failed = (checks.iter()).filter(|it| it["passed"] == false && it["untested"] != true);
    failed.map(|it| it["check"].as_str().unwrap()).collect()
}

#[track_caller]
pub fn metric(results: &Value, suite: &str, name: &str) -> f64 {
    let metrics = &results["suites"][suite]["metrics"];
    metrics[name]
        .as_f64()
        .unwrap_or_else(|| panic!("no {name} in {metrics}"))
}

pub fn without_timing(mut results: Value) -> Value {
    results.as_object_mut().unwrap().remove("timing").unwrap();
    results
}
