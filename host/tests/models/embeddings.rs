//! Embeddings, from the stand-in and from a provider.

use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use host_core::{
    base::{Halt, Seed},
    domain::{ApiRequest, Model},
};
use host_model::{
    Broker, CaseModel, Models, Settings,
    net::{JournalName, Keeping, Store, Waiter},
    scripted::Greeter,
};
use serde_json::{Value, json};

use super::{
    questions, run,
    server::{Server, error, send},
};
use crate::{common::Ran, containment::support::alone};

fn embed(model: &CaseModel, body: Value) -> (u16, Value) {
    let request = ApiRequest {
        is_post: true,
        path: "/v1/embeddings".into(),
        body: Some(body.to_string().into()),
    };
    let response = model.serve(request, model);
    (
        response.status,
        serde_json::from_str(&response.body).unwrap(),
    )
}

fn stand_in() -> Arc<CaseModel> {
    Broker::scripted(Arc::new(Greeter)).unwrap().for_case("a")
}

fn vectors(body: Value) -> Vec<Vec<f32>> {
    let (_, answer) = embed(&stand_in(), body);
    let vector = |item: &Value| serde_json::from_value(item["embedding"].clone()).unwrap();
    answer["data"]
        .as_array()
        .unwrap()
        .iter()
        .map(vector)
        .collect()
}

#[test]
fn the_stand_in_keeps_the_overlap_of_words_and_of_tokens() {
    let texts = json!([
        "Refund my lamp, please",
        "please: LAMP refund policy",
        "opening hours"
    ]);
    let unspaced = json!(["退款台灯", "台灯退货", "营业时间"]);
    let tokens = json!([[1, 2, 3, 4], [4, 3, 2, 9], [7, 8]]);
    for input in [texts, unspaced, tokens] {
        let all = vectors(json!({"input": input}));
        let cosine = |it: &Vec<f32>| it.iter().zip(&all[0]).map(|(a, b)| a * b).sum::<f32>();
        assert_eq!(Vec::from_iter(all.iter().map(cosine)), [1.0, 0.75, 0.0]);
        assert_eq!(all[0].len(), 1_536);
    }
    assert_eq!(vectors(json!({"input": [1, 2, 3]})).len(), 1);
    assert_eq!(
        vectors(json!({"input": "?!", "dimensions": 2})),
        [[1.0, 0.0]]
    );
}

#[test]
fn base64_holds_the_same_numbers() {
    let body = json!({"input": "a b c", "dimensions": 16, "encoding_format": "base64"});
    let (_, answer) = embed(&stand_in(), body);
    let bytes = BASE64_STANDARD.decode(answer["data"][0]["embedding"].as_str().unwrap());
    let floats = vectors(json!({"input": "a b c", "dimensions": 16})).remove(0);
    let expected = Vec::from_iter(floats.iter().flat_map(|it| it.to_le_bytes()));
    assert_eq!((bytes.unwrap(), floats.len()), (expected, 16));
}

#[test]
fn a_bad_or_greedy_request_is_refused_with_its_reason() {
    let model = stand_in();
    for (body, words) in [
        (json!({}), "missing field `input`"),
        (json!({"input": []}), "an input is empty"),
        (json!({"input": [{}]}), "expected a text"),
        (json!({"input": "a", "dimensions": 0}), "from 1 to 8192"),
        (json!({"input": vec!["a"; 2_049]}), "over 2048 inputs"),
        (json!({"input": vec!["a"; 2_000]}), "numbers in all"),
    ] {
        let (status, answer) = embed(&model, body);
        assert!(
            status == 400 && answer.to_string().contains(words),
            "{answer}"
        );
    }
    let small = || embed(&model, json!({"input": "a", "dimensions": 1})).0;
    let served = std::iter::repeat_with(small).take(100);
    assert_eq!(served.filter(|status| *status == 200).count(), 64 - 6);
}

/// Gives each input its length, last input first.
fn provider() -> Server {
    Server::new(|seen| {
        let Some(inputs) = seen.body["input"].as_array() else {
            return seen.say("OK");
        };
        let item = |(index, input): (usize, &Value)| json!({"index": index, "embedding": [input.as_str().unwrap().len(), 0.1]});
        let data = Value::from_iter(inputs.iter().enumerate().rev().map(item));
        match inputs[0].as_str() {
            Some("long") => error(400, "invalid_request_error", "too long"),
            Some("down") => error(402, "insufficient_quota", "pay up"),
            _ => send(200, json!({"data": data, "usage": {"prompt_tokens": 30}})),
        }
    })
}

#[test]
fn a_provider_answers_under_the_budgets_and_a_recording_replays_it() {
    alone(|| {
        let (server, scratch) = (provider(), questions(1));
        // SAFETY: this process runs no other test, and the server's thread reads no variable.
        unsafe { std::env::set_var("HOST_CACHE_DIR", scratch.path("cache")) };
        let runtime = tokio::runtime::Runtime::new().unwrap();
        let mut settings = Settings {
            base_urls: vec![(None, format!("{}/v1", server.url()).parse().unwrap())],
            embedding_model: Some("openai:small".into()),
            ..Settings::default()
        };
        settings.case_budget.tokens = 60;
        let play = |keeping| {
            let waiter = Waiter {
                runtime: runtime.handle().clone(),
                halt: Halt::default(),
            };
            let store = Store::open(keeping).unwrap();
            let models = Models::new(settings.clone(), store, waiter, Seed::default());
            let broker = models.broker("openai:chat", "guest").unwrap();
            let (model, down) = (broker.for_case("a"), broker.for_case("b"));
            let texts = Vec::from_iter((1..=40).map(|length| "x".repeat(length)));
            let inputs = [json!("long"), json!(texts), json!("more")];
            let answers = inputs.map(|it| embed(&model, json!({"input": it, "dimensions": 2})));
            assert_eq!(answers.each_ref().map(|it| it.0), [400, 200, 429]);
            assert_eq!(answers[1].1["data"][39]["embedding"], json!([40.0, 0.1]));
            let log = model.log();
            assert_eq!((log.embedding_usage.input_tokens, log.usage.calls), (60, 0));
            assert_eq!(embed(&down, json!({"input": "down"})).0, 503);
            assert!(log.outage.is_none() && down.log().outage.is_some());
            models.store.finish(true).unwrap();
            answers
        };
        let live = play(Keeping::Journal {
            name: JournalName {
                run: Seed::fresh().to_string(),
                servers: String::new(),
            },
            must_resume: false,
            record: Some(scratch.path("calls.jsonl")),
        });
        let calls = server.calls();
        assert_eq!(calls[1].path, "/v1/embeddings");
        assert_eq!(
            json!([calls[1].body["model"], calls[1].body["dimensions"]]),
            json!(["small", 2])
        );
        assert_eq!(play(Keeping::Replay(scratch.path("calls.jsonl"))), live);
        assert_eq!(server.calls().len(), calls.len());
    });
}

#[test]
fn the_flag_needs_a_model_and_a_server_that_embeds() {
    let (scratch, server) = (questions(1), Server::fine());
    let llm = super::llm_on("openai", &server);
    for (args, words) in [
        (
            "--embedding-model openai:small".into(),
            "needs a guest and --model",
        ),
        (
            format!("{llm} --embedding-model anthropic:small"),
            "expected openai:NAME",
        ),
        (
            format!("{llm} --embedding-model openai:small"),
            "no list of embeddings",
        ),
    ] {
        Ran::of(&mut run(&scratch, &args)).exits(3).says(words);
    }
}
