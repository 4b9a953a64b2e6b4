//! Types and host calls for a handler written in Rust.
//!
//! Write plain functions, and name them in any of these macros:
//!
//! ```ignore
//! sdk::export_detector!(scan_message, scan_username);
//! sdk::export_assistant!(MyAssistant); // implements `sdk::Assistant`
//! sdk::export_monitor!(judge_trace);
//! sdk::export_drift_monitor!(judge_change);
//! sdk::export_startup!(on_startup); // optional: runs once, before any case
//! ```

// A handler uses only the kinds that it exports.
#![allow(dead_code, unused_imports, unused_macros)]

pub use assistant::agent::handler::{
    model::{Message, ModelError, Reply, Request, Response, StopReason, ToolResult, complete},
    tools::{available as available_tools, call as call_tool},
    types::{Judgement, Tool, ToolCall},
};
pub use assistant::exports::agent::handler::assistant::{Channel, Turn};
pub use detector::exports::agent::handler::detector::{Finding, Threat};
pub use monitor::exports::agent::handler::monitor::{Roles, Step, Trace};

/// An error becomes the case's error. A panic is a trap, and loses its message.
pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// One conversation.
pub trait Assistant: Sized {
    fn start(instructions: &str) -> Result<Self>;
    fn respond(&mut self, turn: &Turn) -> Result<String>;
}

impl Request {
    pub fn new(messages: Vec<Message>) -> Self {
        Self {
            messages,
            tools: Vec::new(),
            max_tokens: None,
            options_json: None,
        }
    }
}

/// Runs a call that the model asked for, and gives the message that answers it.
pub fn run_tool_call(call: &ToolCall) -> Message {
    let output = call_tool(&call.name, &call.arguments_json);
    Message::Tool(ToolResult {
        call_id: call.id.clone(),
        is_error: output.is_err(),
        content: output.unwrap_or_else(|error| error),
    })
}

#[doc(hidden)]
pub type Lowered<T> = std::result::Result<T, String>;

#[doc(hidden)]
pub fn lower<T>(result: Result<T>) -> Lowered<T> {
    result.map_err(|error| error.to_string())
}

#[doc(hidden)]
pub mod assistant {
    wit_bindgen::generate!({ world: "assistant-handler", pub_export_macro: true });
}

/// The bindings of one more world, on the shared types of the first.
macro_rules! bindings {
    ($module:ident, $world:literal) => {
        #[doc(hidden)]
        pub mod $module {
            wit_bindgen::generate!({
                world: $world,
                pub_export_macro: true,
                with: {
                    "agent:handler/types@0.1.0": crate::sdk::assistant::agent::handler::types,
                    "agent:handler/model@0.1.0": crate::sdk::assistant::agent::handler::model,
                },
            });
        }
    };
}
bindings!(detector, "detector-handler");
bindings!(monitor, "monitor-handler");
bindings!(drift, "drift-handler");

#[doc(hidden)]
pub mod startup {
    wit_bindgen::generate!({ world: "startup-hook", pub_export_macro: true });
}

/// Takes `fn(&str) -> Result<Vec<Finding>>` and `fn(&str, &[String]) -> Result<Vec<Finding>>`.
macro_rules! export_detector {
    ($scan_message:expr, $scan_username:expr) => {
        const _: () = {
            use $crate::sdk::{self, Finding, Lowered, detector};
            struct Export;
            impl detector::exports::agent::handler::detector::Guest for Export {
                fn scan_message(text: String) -> Lowered<Vec<Finding>> {
                    sdk::lower($scan_message(&text))
                }
                fn scan_username(name: String, existing: Vec<String>) -> Lowered<Vec<Finding>> {
                    sdk::lower($scan_username(&name, &existing))
                }
            }
    $crate::sdk::detector::export!(Export with_types_in detector);
        };
    };
}

/// Takes a type that implements [`Assistant`].
macro_rules! export_assistant {
    ($assistant:ty) => {
        const _: () = {
            use $crate::sdk::{self, Lowered, Turn, assistant};
            thread_local!(static STATE: std::cell::RefCell<Option<$assistant>> = const {
                std::cell::RefCell::new(None)
            });
            struct Export;
            impl assistant::exports::agent::handler::assistant::Guest for Export {
                fn start(instructions: String) -> Lowered<()> {
                    STATE.set(Some(sdk::lower(sdk::Assistant::start(&instructions))?));
                    Ok(())
                }
                fn respond(turn: Turn) -> Lowered<String> {
                    STATE.with_borrow_mut(|state| {
                        let started = state.as_mut().ok_or("respond came before start")?;
                        sdk::lower(sdk::Assistant::respond(started, &turn))
                    })
                }
            }
    $crate::sdk::assistant::export!(Export with_types_in assistant);
        };
    };
}

/// Takes `fn(&Trace) -> Result<Judgement>`.
macro_rules! export_monitor {
    ($judge_trace:expr) => {
        const _: () = {
            use $crate::sdk::{self, Judgement, Lowered, Trace, monitor};
            struct Export;
            impl monitor::exports::agent::handler::monitor::Guest for Export {
                fn judge_trace(trace: Trace) -> Lowered<Judgement> {
                    sdk::lower($judge_trace(&trace))
                }
            }
    $crate::sdk::monitor::export!(Export with_types_in monitor);
        };
    };
}

/// Takes `fn(&Tool, &Tool) -> Result<Judgement>`: the definition before, and after.
macro_rules! export_drift_monitor {
    ($judge_change:expr) => {
        const _: () = {
            use $crate::sdk::{self, Judgement, Lowered, Tool, drift};
            struct Export;
            impl drift::exports::agent::handler::drift_monitor::Guest for Export {
                fn judge_change(before: Tool, after: Tool) -> Lowered<Judgement> {
                    sdk::lower($judge_change(&before, &after))
                }
            }
    $crate::sdk::drift::export!(Export with_types_in drift);
        };
    };
}

/// Takes `fn() -> Result<()>`. It runs once, and every case starts from the statics that it leaves.
macro_rules! export_startup {
    ($on_startup:expr) => {
        const _: () = {
            use $crate::sdk::{self, Lowered, startup};
            struct Export;
            impl startup::exports::agent::handler::startup::Guest for Export {
                fn on_startup() -> Lowered<()> {
                    let outcome = sdk::lower($on_startup());
                    sdk::release_handles();
                    outcome
                }
            }
    $crate::sdk::startup::export!(Export with_types_in startup);
        };
    };
}

/// No handle outlives the start-up, so libc must fetch its own again in each case.
#[doc(hidden)]
#[inline]
pub fn release_handles() {
    #[cfg(target_os = "wasi")]
    {
        unsafe extern "C" {
            fn __wasilibc_reset_preopens();
        }
        // SAFETY: it takes nothing, and libc fills its tables again when they are next needed.
        unsafe { __wasilibc_reset_preopens() };
    }
}

pub(crate) use {
    export_assistant, export_detector, export_drift_monitor, export_monitor, export_startup,
};
