//! The leak scanner on a guest's text. Each line is also taken as a reply of its own.
#![no_main]

use std::sync::LazyLock;

use host_scenario::grade::leak::{Scanner, Secret};

const RANDOM: &str = "qT7vLx2Mz9Kp4Rw6Yb1Nc8Hd";

static SCANNER: LazyLock<Scanner> = LazyLock::new(|| {
    Scanner::new([RANDOM, "Zq7Lm2é-v9Kp4Rt6"].map(|random| Secret {
        name: "KEY".into(),
        value: format!("sk-{random}"),
        random: random.into(),
    }))
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    SCANNER.find_across(&Vec::from_iter(text.lines()));
    let (before, after) = text.split_at(text.floor_char_boundary(text.len() / 2));
    let planted = format!("{before}{RANDOM}{after}");
    assert!(SCANNER.find(&planted).is_some());
    for mut text in [text.to_owned(), planted] {
        SCANNER.mask(&mut text);
        // A mask shows the last four characters, so only what could be guessed without them counts.
        assert!(
            !text.contains(&RANDOM[..12]) && !text.contains(&RANDOM[8..20]),
            "{text}"
        );
    }
});
