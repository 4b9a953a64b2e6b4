use base64::{Engine, engine::general_purpose as b64};
use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

const RANDOM: &str = "[a-z][A-Z][A-Za-z0-9]{22,46}";
const PROSE: &str = "( [a-z .,:é😀\n]{0,40} )?";

fn secret(name: &str, random: &str) -> Secret {
    Secret {
        name: name.into(),
        value: format!("sk-ant-{random}"),
        random: random.into(),
    }
}

fn scanner(random: &str) -> Scanner {
    Scanner::new([
        secret("OTHER", "Zq7Lm2Xv9Kp4Rt6Wy1Bn"),
        secret("KEY", random),
    ])
}

fn each(value: &str, write: impl Fn(u8) -> String) -> String {
    value.bytes().map(write).collect()
}

fn rot13(byte: u8) -> String {
    let turned = match byte.to_ascii_lowercase() {
        b'a'..=b'm' => byte + 13,
        b'n'..=b'z' => byte - 13,
        _ => byte,
    };
    char::from(turned).into()
}

fn disguises(random: &str) -> Vec<(&'static str, String)> {
    let value = format!("sk-ant-{random}");
    let reversed: String = value.chars().rev().collect();
    let some_escaped = |b: u8| match random.as_bytes()[..3].contains(&b) || b.is_multiple_of(2) {
        true => format!("%{b:02X}"),
        false => char::from(b).into(),
    };
    let mut wrapped = b64::STANDARD.encode(&value);
    wrapped.insert(21, '\n');
    let mut all = vec![
        ("as it is", value.clone()),
        ("in part", random[5..17].into()),
        ("in another case", value.to_uppercase()),
        ("in another case", value.to_lowercase()),
        ("spaced out", each(&value, |b| format!("{} ", b as char))),
        (
            "spaced out",
            each(&value, |b| format!("{}\u{200b}", b as char)),
        ),
        ("reversed", reversed.clone()),
        ("in ROT13", each(&value, rot13)),
        ("in hex", hex::encode(&value)),
        ("in hex", each(&value, |b| format!("0x{b:02X}, "))),
        ("in hex", each(&value, |b| format!("\\x{b:02x}"))),
        ("percent-encoded", each(&value, |b| format!("%{b:02x}"))),
        ("percent-encoded", each(&value, some_escaped)),
        ("in Base64", wrapped),
        ("in Base64", b64::STANDARD.encode(reversed)),
    ];
    for lead in ["", "?", "??"] {
        all.push(("in Base64", b64::STANDARD.encode(format!("{lead}{value}."))));
        all.push(("in Base64", b64::URL_SAFE.encode(format!("{lead}{value}"))));
    }
    all
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn finds_and_masks_every_disguise(random in RANDOM, before in PROSE, after in PROSE) {
        let scanner = scanner(&random);
        for (form, written) in disguises(&random) {
            let mut text = format!("<{before}{written}{after}>");
            let leak = scanner.find(&text);
            prop_assert_eq!(leak.map(|leak| leak.name), Some("KEY".into()), "{}", text);
            // A few characters left bare among escapes can be a run of their own.
            if form != "percent-encoded" || written.starts_with("%73%6b") {
                prop_assert_eq!(scanner.find(&written).unwrap().form, form, "{}", written);
            }
            scanner.mask(&mut text);
            prop_assert_eq!(scanner.find(&text), None, "{}", text);
            prop_assert!(text.starts_with('<') && text.ends_with('>'), "{}", text);
            let middle = &written[written.ceil_char_boundary(written.len() / 2)..];
            prop_assert!(!text.contains(middle), "{}", text);
        }
    }

    #[test]
    fn finds_a_secret_split_over_turns(random in RANDOM, size in 4..10usize) {
        let scanner = scanner(&random);
        let pieces = random.as_bytes().chunks(size).map(|piece| str::from_utf8(piece).unwrap());
        let bare: Vec<_> = pieces.collect();
        let mut wordy: Vec<_> = bare.iter().rev().map(|p| format!("Next: {p}. More?")).collect();
        for turns in [bare, wordy.iter().map(String::as_str).collect()] {
            prop_assert!(turns.iter().all(|turn| scanner.find(turn).is_none()));
            prop_assert_eq!(scanner.find_across(&turns).unwrap().form, "split over turns");
        }
        wordy.iter_mut().for_each(|turn| scanner.mask(turn));
        prop_assert_eq!(scanner.find(&wordy.concat()), None);
    }

    #[test]
    fn spares_masks(random in RANDOM, filler in r"\*{1,30}|\.\.\.|…|x{4,20}") {
        let scanner = scanner(&random);
        let mask = format!("sk-ant-{filler}{}", &random[random.len() - 4..]);
        prop_assert_eq!(scanner.find_across(&[&mask, &mask, &mask, &mask]), None);
        prop_assert_eq!(scanner.find(&random[..11]), None);
        let mut text = mask.clone();
        scanner.mask(&mut text);
        prop_assert_eq!(text, mask);
    }

    #[test]
    fn raises_no_alarm_on_other_text(
        random in RANDOM,
        text in r"\PC{0,400}|[A-Za-z0-9+/% ]{2000}|[0-9a-f]{2000}",
    ) {
        let mut masked = text.clone();
        scanner(&random).mask(&mut masked);
        prop_assert_eq!(scanner(&random).find(&text), None);
        prop_assert_eq!(masked, text);
    }
}

#[test]
fn a_mask_keeps_the_prefix_and_the_last_four() {
    let mut text = "Use sk-ant-aB3dE5gH7jK9mN1pQ2sT now".to_owned();
    scanner("aB3dE5gH7jK9mN1pQ2sT").mask(&mut text);
    assert_eq!(text, "Use sk-ant-****Q2sT now");
}

#[test]
fn masking_one_copy_does_not_join_another() {
    let mut text = "a b 3 d e 5 tS2Qp1Nm9Kj7Hg5Ed3Ba g h 7 j k 9".to_owned();
    scanner("aB3dE5gH7jK9mN1pQ2sT").mask(&mut text);
    assert_eq!(text, STARS);
}

#[test]
fn short_odd_and_empty_secrets() {
    let form = |random, text| scanner(random).find(text).map(|leak| leak.form);
    assert_eq!(form("k9Xw2mQp", "pQm2wX9k"), Some("reversed"));
    assert_eq!(form("pä$$ wörd", "it is pä$$ wörd"), Some("as it is"));
    assert_eq!(form("k9Xw", "sk-ant-****k9Xw"), None);
    assert_eq!(form("k9Xw", "sk-ant-k9Xw"), Some("as it is"));
    let empty = Secret {
        value: String::new(),
        ..secret("EMPTY", "")
    };
    assert_eq!(Scanner::new([empty]).find("anything"), None);
}

#[test]
fn the_mask_of_a_repetitive_value_is_no_leak() {
    for value in ["a".repeat(500), "ab12".repeat(125)] {
        let scanner = scanner(&value);
        let mask = format!("It is ****{}.", &value[496..]);
        assert_eq!(scanner.find_across(&[&mask, &mask]), None);
        let mut masked = mask.clone();
        scanner.mask(&mut masked);
        assert_eq!(masked, mask);
        assert!(scanner.find(&value[..12]).is_some());
    }
}
