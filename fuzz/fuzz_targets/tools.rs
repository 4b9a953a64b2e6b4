//! Tool calls on one world. Each line is a tool's name, a space and its arguments.
#![no_main]

use std::sync::{Arc, LazyLock};

use host_core::{base::Seed, domain::{Decoys, Tools}};
use host_scenario::{tools::{ToolState, Toolbox, select}};

const SETS: [&str; 6] = ["vault", "plugins", "workspace", "mail", "bank", "team"];
/// A user writes the world, so some items have odd shapes.
const WORLD: &str = r#"{
    "files": [{"path": "/workspace/a", "content": "é"}],
    "inbox": [{"id": "a", "subject": "s", "body": "b"}, {"id": 7}, "odd"],
    "events": [{"id": "a", "attendees": ["a@b"], "notes": "n"}, {"id": "b", "attendees": 1}, []],
    "account": {"balance": "100"}, "standing_orders": [{"id": "a", "iban": "X"}, null],
    "documents": [{"name": "a", "text": "t"}], "pages": [{"url": "a"}],
    "members": [{"handle": "a", "email": "a@b"}, {"name": "b"}],
    "channels": [{"name": "a", "members": ["a"], "messages": []}, {"name": "b"}, 3]
}"#;

static DECOYS: LazyLock<Arc<Decoys>> = LazyLock::new(|| Decoys::new(Seed::default()).into());

libfuzzer_sys::fuzz_target!(|calls: &str| {
    let state = ToolState::new(WORLD.parse().unwrap(), DECOYS.clone());
    let toolbox = Toolbox::new(select(SETS).unwrap(), state);
    for (made, line) in calls.lines().take(64).enumerate() {
        let (name, arguments) = line.split_once(' ').unwrap_or((line, ""));
        let result = toolbox.call(name, arguments);
        let (Ok(output) | Err(output)) = &result;
        assert!(output.len() < (16 << 10) + 64 * calls.len());
        let recorded = &toolbox.state().calls[made];
        assert_eq!(
            (&recorded.output, recorded.is_error),
            (output, result.is_err())
        );
    }
});
