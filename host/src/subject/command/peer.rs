//! One process of a command: makes a call within the limits, and serves its calls back.

use std::{
    mem::take,
    time::{Duration, Instant},
};

use host_core::{
    base::{
        Halt,
        text::{clip, excerpt, inert_json},
    },
    domain::{FaultKind, Limits, ModelRequest, Services, Stop, Witness},
    process::{Allowance, NoLine, Program, Running},
};
use host_sandbox::at_start;
use humantime::format_duration;
use rustix::io::Errno;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};
use tokio::runtime::Handle;

use super::wire::{self, CallBack, Hello};
use crate::subject::gateway::{Gateway, flooded};

/// For what a line holds beside the output that `--max-output` counts: a model request, and escapes.
const MAX_LINE_BYTES: usize = 20 << 20;
/// How soon a wait for a line notices what the command has done over HTTP.
const GLANCE: Duration = Duration::from_millis(100);

/// All that it takes to start the command again.
pub struct Recipe {
    pub program: Program,
    pub variables: Vec<(String, String)>,
    pub has_model: bool,
    pub runtime: Handle,
    pub limits: Limits,
    pub start_timeout: Duration,
    pub halt: Halt,
}

impl Recipe {
    /// `services` are those of the case that it is started for, if it will have no other.
    pub fn start(&self, services: &Services) -> Result<(Peer, Hello), Stop> {
        let gateway = Gateway::private(self.limits, &self.runtime).map_err(|error| {
            Stop::Host(format!(
                "cannot listen on loopback for the command: {error}"
            ))
        })?;
        let for_model = gateway.model_variables().filter(|_| self.has_model);
        let variables = for_model.chain([gateway.mcp_variable()]);
        // Of two values, the later one holds.
        let variables = Vec::from_iter(variables.chain(self.variables.clone()));
        let process = (self.program.start(&variables, &self.halt)).map_err(|error| {
            let why = format!(
                "cannot run `{}`: {error}",
                excerpt(&self.program.words[0], 100)
            );
            match Errno::from_io_error(&error) {
                Some(Errno::AGAIN | Errno::NOMEM | Errno::MFILE | Errno::NFILE) => {
                    Stop::Host(format!("{why}; try fewer --jobs or less --concurrency"))
                }
                _ => at_start(Stop::fault(FaultKind::Error, why)),
            }
        })?;
        let mut peer = Peer {
            process,
            gateway,
            limits: self.limits,
            starting: Some(self.start_timeout),
            calls: 0,
            is_broken: false,
            called_at_start: false,
            witness: Witness::default(),
        };
        let hello = json!({"call": "hello", "protocol": 1});
        let hello = peer.call(hello, services);
        peer.called_at_start = peer.gateway.desk().used.host_calls > 0;
        let mut logged = peer.take_witness().stderr;
        peer.starting = None;
        match hello {
            Ok(hello) => Ok((peer, hello)),
            Err(Stop::Fault(mut fault)) => {
                for (name, value) in self.variables.iter().filter(|(_, value)| value.len() >= 4) {
                    for text in [&mut logged, &mut fault.message] {
                        *text = text.replace(value, &format!("[${name}]"));
                    }
                }
                if !logged.trim().is_empty() {
                    clip(&mut logged, 600);
                    fault.message += &format!("; its stderr: {}", logged.trim());
                }
                Err(Stop::CannotStart(fault))
            }
            Err(stop) => Err(stop),
        }
    }
}

pub struct Peer {
    process: Running,
    gateway: Gateway,
    limits: Limits,
    /// The time allowed, until it has answered `hello`.
    starting: Option<Duration>,
    calls: u64,
    /// Its last call ended without a proper answer.
    is_broken: bool,
    /// It may have kept what it was told then, such as the list of tools.
    pub called_at_start: bool,
    witness: Witness,
}

impl Peer {
    pub fn is_usable(&mut self) -> bool {
        !self.is_broken && self.process.is_idle()
    }

    /// Ends a case.
    pub fn take_witness(&mut self) -> Witness {
        Witness {
            // So that the values of `--env` are masked in what it wrote.
            read_environment: true,
            wanted_model: self.gateway.desk().end_case(),
            ..take(&mut self.witness)
        }
    }

    pub fn call<T: DeserializeOwned>(
        &mut self,
        mut call: Value,
        services: &Services,
    ) -> Result<T, Stop> {
        let name = call["call"].as_str().unwrap_or_default().to_owned();
        call["id"] = self.calls.into();
        self.gateway.desk().open(services.clone());
        self.send(&call);
        let answer = self.await_answer();
        let breach = self.gateway.desk().close();
        let answer = breach.map_or(answer, Err).and_then(|answer| match answer {
            Err(why) => Ok(Err(why)),
            Ok(value) => serde_path_to_error::deserialize(value)
                .map(Ok)
                .map_err(|error| {
                    invalid(format!(
                        "its answer to `{name}` has the wrong shape: {error}"
                    ))
                }),
        });
        (self.calls, self.is_broken) = (self.calls + 1, answer.is_err());
        self.witness.stderr += &self.gateway.mask(&self.process.take_stderr());
        answer?.map_err(|why| Stop::fault(FaultKind::Error, why))
    }

    fn send(&mut self, message: &Value) {
        // Some readers end a line at U+2028 or U+0085.
        self.process.send(&inert_json(&message.to_string()));
    }

    /// The inner error is the command's own, after which it can go on.
    fn await_answer(&mut self) -> Result<Result<Value, String>, Stop> {
        let deadline = Instant::now() + self.starting.unwrap_or(self.limits.timeout());
        let most = self.limits.output as usize;
        loop {
            let line = self.process.receive(Allowance {
                deadline: Instant::now() + GLANCE.min(self.limits.timeout()),
                line_bytes: MAX_LINE_BYTES.saturating_add(most),
                stderr_bytes: self.starting.is_none().then_some(most),
            });
            let line = match line {
                Ok(line) if !line.trim_ascii().is_empty() => line,
                Ok(_) | Err(NoLine::Overdue) => {
                    self.may_go_on(deadline)?;
                    continue;
                }
                Err(why) => return Err(self.explain(why)),
            };
            let line = match String::from_utf8(line) {
                Ok(text) => self.gateway.mask(&text).into(),
                Err(other) => other.into_bytes(),
            };
            let rubbish = || {
                // Whole, since a secret that is cut in two could no longer be masked.
                let mut line = String::from_utf8_lossy(&line).into_owned();
                clip(&mut line, 16 << 10);
                invalid(format!(
                    "it printed a line that is no answer (logs go to stderr): {line}"
                ))
            };
            let mut message: Map<String, Value> =
                serde_json::from_slice(&line).map_err(|_| rubbish())?;
            if message.contains_key("call") {
                let call = serde_json::from_value(message.into()).map_err(|error| {
                    invalid(format!("it made a call that the host cannot read: {error}"))
                })?;
                self.may_go_on(deadline)?;
                let result = self.serve(call);
                self.may_go_on(deadline)?;
                self.send(&result);
                continue;
            }
            let answer = match (message.remove("error"), message.remove("ok")) {
                (Some(Value::String(why)), _) => Err(why),
                (None | Some(Value::Null), Some(value)) => Ok(value),
                _ => return Err(rubbish()),
            };
            if message.get("id") != Some(&self.calls.into()) {
                let id = self.calls;
                return Err(invalid(format!("its answer lacks the call's `id`, {id}")));
            }
            let text = match &answer {
                Ok(Value::String(text)) | Err(text) => text.len(),
                Ok(other) => other.to_string().len(),
            };
            return self.check_output(text).map(|()| answer);
        }
    }

    fn serve(&self, call: CallBack) -> Value {
        let mut desk = self.gateway.desk();
        match call {
            CallBack::Available => json!({"ok": desk.available()}),
            CallBack::Tool {
                name,
                arguments_json,
            } => wire::tool_result(desk.call_tool(&name, &arguments_json)),
            CallBack::Model {
                messages,
                tools,
                max_tokens,
                options_json,
            } => wire::model_result(desk.complete(ModelRequest {
                messages,
                tools,
                max_tokens,
                options_json,
            })),
        }
    }

    /// `deadline` leaves out the time that the host has taken.
    fn may_go_on(&self, deadline: Instant) -> Result<(), Stop> {
        self.check_output(0)?;
        let desk = self.gateway.desk();
        match &desk.breach {
            Some(breach) => Err(breach.clone()),
            None if Instant::now() > deadline + desk.used.waited => {
                Err(self.explain(NoLine::Overdue))
            }
            None => Ok(()),
        }
    }

    fn check_output(&self, answer_bytes: usize) -> Result<(), Stop> {
        let written = (answer_bytes + self.process.stderr_bytes()) as u64;
        match self.starting.is_none()
            && written + self.gateway.desk().used.output > self.limits.output
        {
            true => Err(flooded(self.limits)),
            false => Ok(()),
        }
    }

    fn explain(&self, why: NoLine) -> Stop {
        let (kind, message) = match (why, self.starting) {
            (NoLine::Halted(reason), _) => return Stop::Host(reason),
            (NoLine::Overdue, Some(time)) => {
                let time = format_duration(time);
                let remedy = "flush stdout after each line, or raise --start-timeout";
                let why = format!("it did not answer `hello` in {time}; {remedy}");
                (FaultKind::Timeout, why)
            }
            (NoLine::Overdue, None) => {
                let time = format_duration(self.limits.timeout());
                let why = format!("ran for over {time}; see --timeout");
                (FaultKind::Timeout, why)
            }
            (NoLine::Flooded, _) => return flooded(self.limits),
            (NoLine::Ended(Some(status)), _) => (
                FaultKind::Trap,
                format!("it ended without an answer ({status})"),
            ),
            (NoLine::Ended(None), _) => (FaultKind::Trap, "it closed its stdout".into()),
        };
        Stop::fault(kind, message)
    }
}

fn invalid(why: String) -> Stop {
    Stop::fault(FaultKind::Invalid, why)
}
