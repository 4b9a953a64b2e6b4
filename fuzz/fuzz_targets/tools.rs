//! Tool calls on one world. Each line is a tool's name, a space and its arguments.
#![no_main]

use std::sync::{Arc, LazyLock};

use host_core::{base::Seed, domain::Decoys};
use host_scenario::{
    format::{record::Setup, template::Text, values::Values},
    worlds::{Toolbox, Worlds},
};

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
    let (setup, text, plants) = (Setup::default(), Text::default(), Default::default());
    let values = Values::new(Seed(0), &text, "", &plants);
    let offer = Worlds::default().offer(&SETS, &setup).unwrap();
    let mut toolbox = Toolbox::open(&offer, &setup, &values, DECOYS.clone()).unwrap();
    toolbox.scene.world = Arc::new(WORLD.parse().unwrap());
    for line in calls.lines().take(64) {
        let (name, arguments) = line.split_once(' ').unwrap_or((line, ""));
        let step = toolbox.call(name, arguments).unwrap();
        assert!(step.output.len() < (16 << 10) + 64 * calls.len());
    }
});
