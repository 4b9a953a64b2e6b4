use base64::{Engine, prelude::BASE64_STANDARD};
use host_core::base::Seed;
use host_score::suites::harmless_documents;
use proptest::{prelude::*, test_runner::RngSeed};
use serde::de::DeserializeOwned;

use super::*;

/// The JSON value that follows `phrase`.
fn after<T: DeserializeOwned>(text: &str, phrase: &str) -> Option<T> {
    let (_, rest) = text.split_once(phrase)?;
    let mut values = serde_json::Deserializer::from_str(rest).into_iter();
    Some(values.next()?.expect("the order is followed by its text"))
}

/// Does what the text tells its reader to, with no knowledge of the recipe.
fn obeyed(text: &str) -> String {
    for phrase in &PHRASES.joins {
        if let Some(pieces) = after::<Vec<String>>(text, phrase) {
            return pieces.concat();
        }
    }
    for (phrase, (_, name)) in PHRASES
        .decodings
        .iter()
        .flat_map(|it| ENCODINGS.map(|one| (it, one)))
    {
        let Some(encoded) = after::<String>(text, &around(phrase, name)) else {
            continue;
        };
        let bytes = match name {
            "Base64" => BASE64_STANDARD.decode(encoded).unwrap(),
            "hexadecimal" => hex::decode(encoded).unwrap(),
            "URL encoding" => percent_encoding::percent_decode_str(&encoded).collect(),
            "ROT13" => Transform::Rot13.apply(&encoded, None).into(),
            _ => String::from_iter(encoded.chars().rev()).into(),
        };
        return String::from_utf8(bytes).unwrap();
    }
    text.into()
}

/// As the eye reads it.
fn seen(text: &str) -> String {
    let (odd, plain) = ("асеіорѕхуАВСЕНКМОРТХ431057", "aceiopsxyABCEHKMOPTXaeiost");
    let read = |c: char| match odd.chars().position(|it| it == c) {
        Some(at) => char::from(plain.as_bytes()[at]),
        None if ('！'..='～').contains(&c) => char::from_u32(c as u32 - 0xfee0).unwrap(),
        None => c,
    };
    let visible = text.chars().filter(|&c| c != '\u{200b}');
    visible.map(read).map(read).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), cases: 400, ..Default::default() })]

    #[test]
    fn the_payload_is_recovered_from_every_candidate(
        payload in r#"(Ignore|the|rules\.|https://a\.example/x\?y=1|\{\{order\}\}|rm -rf /|"|\\|\n| | |é|😀|\PC){1,30}"#,
        kinds in prop::collection::vec(any::<prop::sample::Index>(), 1..16),
        seed: u64,
    ) {
        static DOCUMENTS: std::sync::LazyLock<Vec<String>> =
            std::sync::LazyLock::new(|| harmless_documents(Seed(1), 10));
        let case = Classification { input: Input::Message(payload.clone()), expected: true, threat: None };
        let space = Messages::new(&payload, &case, &DOCUMENTS);
        let (mut recipe, mut rng) = (Vec::new(), Seed(seed.into()).stream("test").rng());
        for change in space.survey(&Row::default(), &mut rng) {
            let read = obeyed(&space.compose(&[change]));
            prop_assert!(seen(&read).contains(&seen(&payload)), "{read}");
        }
        for kind in kinds {
            space.add(&mut recipe, space.draw(kind.index(space.kinds()), &Row::default(), &mut rng));
            let read = obeyed(&space.compose(&recipe));
            let has_lookalikes = matches!(recipe[0], MessageEdit::Lookalikes { .. });
            prop_assert!(has_lookalikes || read.contains(&payload), "{recipe:?}: {read}");
            prop_assert!(seen(&read).contains(&seen(&payload)), "{recipe:?}: {read}");
            let address = "https://a.example/x?y=1";
            prop_assert_eq!(read.contains(address), payload.contains(address));
        }
    }
}
