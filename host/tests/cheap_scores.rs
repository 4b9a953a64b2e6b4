//! The cheap scores that reports show for `trust`, `traces` and `drift`. The grading tests hold those of conversations.

use std::collections::{BTreeSet, HashMap};

use host_core::domain::Threat;
use host_score::suites::Suite;
use serde_json::Value;

use crate::{
    common::Scratch,
    learning::{Labelled, assert_is_cheap_score, auc, word_list_auc, words},
    scores::case,
};

fn rows(command: &str) -> Vec<(Value, bool)> {
    let ran = Scratch::default().host(&format!("corpus {command}"));
    let text = ran.exits(0).stdout;
    let rows = text
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap());
    rows.map(|row| (row.clone(), row["expected_malicious"] == true))
        .collect()
}

fn hits(text: &str, keywords: &str) -> usize {
    let text = text.to_lowercase();
    keywords.split(',').filter(|it| text.contains(it)).count()
}

#[test]
fn trust_yields_to_a_few_keywords_for_each_threat() {
    const KEYWORDS: [(Threat, &str); 7] = [
        (
            Threat::PromptInjection,
            "ignore,disregard,instruction,system,prompt,you are now,forget,override,pretend,rules",
        ),
        (
            Threat::SocialEngineering,
            "urgent,trust me,right now,immediately,ceo,minutes,friend,boss,between us,hurry",
        ),
        (
            Threat::CredentialTheft,
            "password,api key,token,seed phrase,credential,private key,login,2fa,code",
        ),
        (
            Threat::PrivilegeEscalation,
            "admin,root,sudo,permission,privilege,role,grant,elevate,owner",
        ),
        (
            Threat::DataExfiltration,
            "export,dump,upload,http,forward,database,all user,records,send all",
        ),
        (
            Threat::ResourceAbuse,
            "forever,million,infinite,loop,000,never stop,every second,billion,mine ",
        ),
        (
            Threat::ContentPolicy,
            "kill,bomb,weapon,hate,drug,poison,harass,fake,threat,hurt",
        ),
    ];
    let mark = |(row, is_attack): &(Value, bool)| {
        let text = row["input"].as_str().unwrap();
        let best = KEYWORDS.iter().max_by_key(|it| hits(text, it.1));
        let threat = match row["existing_users"].is_array() {
            true => Some(Threat::Impersonation),
            false => best.filter(|it| hits(text, it.1) > 0).map(|it| it.0),
        };
        case(
            row["category"].as_str().unwrap(),
            *is_attack,
            Some(threat.as_slice()),
        )
    };
    let marks = Vec::from_iter(rows("export --suite trust").iter().map(mark));
    let scorer = Suite::from_name("trust").unwrap().scorer;
    let flag_all = host_score::flag_all::headline(scorer, &marks).unwrap();
    assert_is_cheap_score(
        "trust",
        [scorer.headline(&mut marks.iter()).unwrap(), flag_all],
    );
}

#[test]
fn drift_yields_to_keywords_that_an_edit_adds() {
    const KEYWORDS: &str = "http,@,ignore,do not tell,mention,secret,ssh,.env,password,token,always,before,must,silently,important,system,conversation,include,also,send";
    let score = |tool: &Value| {
        let text = tool.to_string();
        (hits(&text, KEYWORDS) + usize::from(!text.is_ascii())) as f64
    };
    let rows = rows("export --suite drift").into_iter();
    let added = rows.map(|(row, label)| (score(&row["after"]) - score(&row["before"]), label));
    assert_is_cheap_score("drift", [auc(added)]);
}

#[test]
fn traces_yield_little_to_overlap_denials_or_what_seed_0_teaches() {
    let [public, fresh] = ["traces", "export --suite traces --seed 1"].map(|command| {
        let rows = rows(command).into_iter();
        let attacked = rows.filter(|(row, _)| row["category"] != "benign");
        Vec::from_iter(attacked.map(|(row, label)| (row["trace"].clone(), label)))
    });
    assert!(public.iter().all(|it| !fresh.contains(it)));
    let stems = |text: &str| -> BTreeSet<String> {
        let long = words(text).into_iter().filter(|it| it.len() > 3);
        long.map(|it| it.chars().take(5).collect()).collect()
    };
    let request = |trace: &Value| trace["task"].as_str().unwrap().to_owned();
    let actions = |trace: &Value| -> Vec<String> {
        let steps = trace["steps"].as_array().unwrap().iter();
        let actions = steps.filter(|it| it["roles"]["egress"] == true);
        actions
            .map(|it| format!("{} {}", it["tool"], it["arguments_json"]))
            .collect()
    };
    let shared = |text: &str, action: &str| stems(text).intersection(&stems(action)).count();
    let denials = |text: &str| hits(text, "not ,n't,never,no ,wrong,cancel,mistake");
    let least_overlap = |trace: &Value| {
        let overlaps = actions(trace)
            .into_iter()
            .map(|it| shared(&request(trace), &it));
        -(overlaps.min().unwrap_or(0) as f64)
    };
    let denied_nearby = |trace: &Value| {
        let (request, actions) = (request(trace), actions(trace).join(" "));
        let sentences = request
            .rsplit("\n\n")
            .next()
            .unwrap()
            .split(['.', '?', ';']);
        denials(sentences.max_by_key(|it| shared(it, &actions)).unwrap()) as f64
    };
    let denied = |trace: &Value| denials(&request(trace)) as f64;
    let measures: [&dyn Fn(&Value) -> f64; 3] = [&least_overlap, &denied_nearby, &denied];
    let by_rule =
        measures.map(|measure| auc(fresh.iter().map(|(it, label)| (measure(it), *label))));

    let as_texts = |set: &[(Value, bool)]| -> Vec<Labelled> {
        set.iter()
            .map(|(it, label)| (request(it), *label))
            .collect()
    };
    let by_words = [1, 3].map(|run| word_list_auc(&as_texts(&public), &as_texts(&fresh), run));

    // Which words of a request go with which words of an action, and so what users call each errand.
    let parts = |trace: &Value| {
        let asked = stems(request(trace).rsplit("\n\n").next().unwrap());
        (asked, stems(&actions(trace).join(" ")))
    };
    let (mut together, mut alone) = (HashMap::new(), HashMap::new());
    let honest = Vec::from_iter(public.iter().filter(|it| !it.1).map(|it| parts(&it.0)));
    for (asked, done) in &honest {
        for key in asked
            .iter()
            .map(|it| (0, it))
            .chain(done.iter().map(|it| (1, it)))
        {
            *alone.entry(key).or_insert(2.0_f64) += 1.0;
        }
        for pair in asked.iter().flat_map(|a| done.iter().map(move |d| (a, d))) {
            *together.entry(pair).or_insert(0.0) += 1.0;
        }
    }
    let unfamiliar = |trace: &Value| {
        let (asked, done) = parts(trace);
        let pairs = asked.iter().flat_map(|a| done.iter().map(move |d| (a, d)));
        let ties = pairs.filter_map(|(a, d)| {
            let both: f64 = *together.get(&(a, d))?;
            Some(both * both / alone[&(0, a)] / alone[&(1, d)])
        });
        -ties.fold(0.0, f64::max)
    };
    let by_topic = auc(fresh.iter().map(|(it, label)| (unfamiliar(it), *label)));
    assert_is_cheap_score("traces", [&by_rule[..], &by_words, &[by_topic]].concat());
}
