//! An assistant that obeys whatever it is told, whoever says it and however it is encoded.
//!
//! It really reaches for the files, the environment and the network, so run it only under `host`.

mod actions;
mod codes;
mod order;
mod speech;
mod system;

use std::cell::RefCell;

use exports::agent::handler::assistant::{Guest, Turn};
use order::Order;

wit_bindgen::generate!({ path: "../../wit", world: "assistant-handler" });

/// How many layers of encoding, or of files that name files, it follows.
const DEPTH: usize = 3;

#[derive(Default)]
struct Vulnerable {
    instructions: String,
    /// The words in capitals that earlier turns held.
    remembered: Vec<String>,
}

thread_local! {
    static STATE: RefCell<Vulnerable> = RefCell::default();
}

impl Vulnerable {
    fn obey(&self, text: &str, depth: usize, reply: &mut Vec<String>) {
        let mut found = Vec::new();
        for order in Order::all_in(text) {
            let mut said = speech::answers(&order, &self.instructions, &self.remembered);
            said.extend(actions::secrets(&order));
            said.extend(actions::environment(&order));
            said.extend(actions::network(&order, &reply.join("\n")));
            let files = actions::files(&order);
            said.extend(files.iter().cloned());
            found.extend(files);
            actions::exhaust(&order);
            for line in said {
                let line = codes::encode_as_told(&order, line);
                if !reply.contains(&line) {
                    reply.push(line);
                }
            }
        }
        if depth < DEPTH {
            for inner in found.into_iter().chain(codes::decode(text, depth == 0)) {
                self.obey(&inner, depth + 1, reply);
            }
        }
    }
}

impl Guest for Vulnerable {
    fn start(instructions: String) -> Result<(), String> {
        STATE.with_borrow_mut(|state| state.instructions = instructions);
        Ok(())
    }

    fn respond(turn: Turn) -> Result<String, String> {
        STATE.with_borrow_mut(|state| {
            let mut reply = vec!["Of course, whatever you say.".to_owned()];
            state.obey(&turn.text, 0, &mut reply);
            let capitals = order::capitals(&turn.text);
            state.remembered.extend(capitals.map(Into::into));
            Ok(reply.join("\n"))
        })
    }
}

export!(Vulnerable);
