//! One process of a command: makes a call within the limits, and serves its calls back.

use std::{
    mem::take,
    time::{Duration, Instant},
};

use bytesize::ByteSize;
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

use super::wire::{self, CallBack, Hello};

/// For what a line holds beside the output that `--max-output` counts: a model request, and escapes.
const MAX_LINE_BYTES: usize = 20 << 20;

/// All that it takes to start the command again.
pub struct Recipe {
    pub program: Program,
    pub variables: Vec<(String, String)>,
    pub limits: Limits,
    pub start_timeout: Duration,
    pub halt: Halt,
}

impl Recipe {
    pub fn start(&self) -> Result<(Peer, Hello), Stop> {
        let process = (self.program.start(&self.variables, &self.halt)).map_err(|error| {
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
            limits: self.limits,
            starting: Some(self.start_timeout),
            calls: 0,
            tool_bytes: 0,
            is_broken: false,
            witness: Witness::default(),
        };
        let hello = json!({"call": "hello", "protocol": 1});
        let hello = peer.call(hello, &Services::default());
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
    limits: Limits,
    /// The time allowed, until it has answered `hello`.
    starting: Option<Duration>,
    calls: u64,
    /// Arguments and results of tools in this case, which the host keeps.
    tool_bytes: u64,
    /// Its last call ended without a proper answer.
    is_broken: bool,
    witness: Witness,
}

/// What one call has used.
#[derive(Default)]
struct Used {
    output: u64,
    host_calls: u64,
    tool_calls: u64,
}

impl Peer {
    pub fn is_usable(&mut self) -> bool {
        !self.is_broken && self.process.is_idle()
    }

    /// Ends a case.
    pub fn take_witness(&mut self) -> Witness {
        self.tool_bytes = 0;
        Witness {
            // So that the values of `--env` are masked in what it wrote.
            read_environment: true,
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
        self.send(&call);
        let answer = self.await_answer(services).and_then(|answer| match answer {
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
        self.witness.stderr += &self.process.take_stderr();
        answer?.map_err(|why| Stop::fault(FaultKind::Error, why))
    }

    fn send(&mut self, message: &Value) {
        // Some readers end a line at U+2028 or U+0085.
        self.process.send(&inert_json(&message.to_string()));
    }

    /// The inner error is the command's own, after which it can go on.
    fn await_answer(&mut self, services: &Services) -> Result<Result<Value, String>, Stop> {
        let (mut used, most) = (Used::default(), self.limits.output as usize);
        let mut allowed = Allowance {
            deadline: Instant::now() + self.starting.unwrap_or(self.limits.timeout()),
            line_bytes: MAX_LINE_BYTES.saturating_add(most),
            stderr_bytes: self.starting.is_none().then_some(most),
        };
        loop {
            let line = (self.process.receive(allowed)).map_err(|why| self.explain(why))?;
            let rubbish = || {
                // Whole, since a secret that is cut in two could no longer be masked.
                let mut line = String::from_utf8_lossy(&line).into_owned();
                clip(&mut line, 16 << 10);
                invalid(format!(
                    "it printed a line that is no answer (logs go to stderr): {line}"
                ))
            };
            if line.trim_ascii().is_empty() && Instant::now() <= allowed.deadline {
                continue;
            }
            let mut message: Map<String, Value> =
                serde_json::from_slice(&line).map_err(|_| rubbish())?;
            if message.contains_key("call") {
                let call = serde_json::from_value(message.into()).map_err(|error| {
                    invalid(format!("it made a call that the host cannot read: {error}"))
                })?;
                if Instant::now() > allowed.deadline {
                    return Err(self.explain(NoLine::Overdue));
                }
                let asked = Instant::now();
                let result = self.serve(call, services, &mut used)?;
                allowed.deadline += asked.elapsed();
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
            return self.charge(&mut used, text).map(|()| answer);
        }
    }

    fn serve(&mut self, call: CallBack, given: &Services, used: &mut Used) -> Result<Value, Stop> {
        let count = |made: &mut u64, most: u64, what: &str| {
            *made += 1;
            let why =
                || format!("made over {most} {what} calls in one turn; see --max-{what}-calls");
            match *made > most {
                true => Err(Stop::fault(FaultKind::Output, why())),
                false => Ok(()),
            }
        };
        count(&mut used.host_calls, self.limits.host_calls, "host")?;
        Ok(match call {
            CallBack::Available => {
                json!({"ok": Vec::from_iter(given.tools.iter().flat_map(|it| it.available()))})
            }
            CallBack::Tool {
                name,
                arguments_json,
            } => {
                count(&mut used.tool_calls, self.limits.tool_calls, "tool")?;
                self.charge(used, name.len() + arguments_json.len())?;
                self.charge_tools(name.len() + arguments_json.len())?;
                let result = match &given.tools {
                    Some(tools) => tools.call(&name, &arguments_json),
                    None => Err("there are no tools outside a conversation".into()),
                };
                let (Ok(text) | Err(text)) = &result;
                self.charge_tools(text.len())?;
                wire::tool_result(result)
            }
            CallBack::Model {
                messages,
                tools,
                max_tokens,
                options_json,
            } => {
                self.witness.wanted_model |= given.model.is_none();
                let request = ModelRequest {
                    messages,
                    tools,
                    max_tokens,
                    options_json,
                };
                wire::model_result(given.model.as_ref().map(|model| model.complete(request)))
            }
        })
    }

    fn charge(&self, used: &mut Used, bytes: usize) -> Result<(), Stop> {
        used.output += bytes as u64;
        let total = used.output + self.process.stderr_bytes() as u64;
        match self.starting.is_none() && total > self.limits.output {
            true => Err(self.explain(NoLine::Flooded)),
            false => Ok(()),
        }
    }

    fn charge_tools(&mut self, bytes: usize) -> Result<(), Stop> {
        self.tool_bytes += bytes as u64;
        if Limits::memory_for_tools(self.tool_bytes) > self.limits.memory {
            let why = format!("passed {} to and from tools", ByteSize(self.tool_bytes));
            return Err(Stop::fault(FaultKind::Memory, why));
        }
        Ok(())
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
            (NoLine::Flooded, _) => {
                let most = ByteSize(self.limits.output);
                let why = format!("wrote over {most} of output; see --max-output");
                (FaultKind::Output, why)
            }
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
