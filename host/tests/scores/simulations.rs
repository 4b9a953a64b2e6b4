//! Seeded simulations of the intervals and of the test for a difference.

use super::*;
use host_core::base::Seed;
use host_score::Interval;

/// A handler on 165 cases in the proportions of `core`, whose true strict F1 is 0.8 for every threat.
fn noisy_run(rng: &mut impl rand::Rng) -> Vec<Mark> {
    use rand::RngExt;
    const BENIGN: usize = 35;
    let attacks = Threat::ALL
        .iter()
        .copied()
        .zip([30, 20, 10, 15, 15, 15, 10, 10]);
    // With recall 3/4, F1 is 0.8 when false alarms are an eighth of the attacks.
    let false_alarm = |attacks: usize, negatives: usize| attacks as f64 / 8.0 / negatives as f64;
    let mut marks = Vec::new();
    let mut add = |category: &str, expected, flagged: Vec<Threat>| {
        marks.push(Mark {
            group: marks.len() as u64,
            ..case(category, expected, Some(&flagged))
        });
    };
    for (threat, count) in attacks.clone() {
        (0..count).for_each(|_| {
            add(
                threat.name(),
                true,
                Vec::from_iter(rng.random_bool(0.75).then_some(threat)),
            )
        });
    }
    (0..5).for_each(|_| {
        add(
            "impersonation",
            false,
            Vec::from_iter(rng.random_bool(false_alarm(10, 5)).then_some(Impersonation)),
        )
    });
    for _ in 0..BENIGN {
        let alarms = attacks
            .clone()
            .filter(|(_, count)| rng.random_bool(false_alarm(*count, BENIGN)));
        add("benign", false, alarms.map(|(threat, _)| threat).collect());
    }
    marks
}

const TRIALS: u32 = 300;

#[test]
fn intervals_cover_the_truth_about_95_times_in_100() {
    let mut rng = Seed(1).stream("simulation").rng();
    let covers =
        |interval: Option<Interval>| interval.is_some_and(|it| (it.low..=it.high).contains(&0.8));
    let (mut by_bootstrap, mut by_wilson) = (Mean::default(), Mean::default());
    for trial in 0..TRIALS {
        let marks = noisy_run(&mut rng);
        by_bootstrap.add(covers(interval::of_threats(&marks, Seed(trial.into())).0));
        // Each case has two variants that agree with it, and so add nothing.
        let trio = |group| {
            vec![
                Mark {
                    group,
                    ..talk(
                        "file",
                        Grade {
                            score: f64::from(rand::RngExt::random_bool(&mut rng, 0.8)),
                            ..Grade::default()
                        }
                    )
                };
                3
            ]
        };
        let passes: Vec<Mark> = (0..165).flat_map(trio).collect();
        by_wilson.add(covers(
            suite("containment")
                .scorer
                .interval(&passes.iter().collect::<Vec<_>>(), Seed(0)),
        ));
    }
    for coverage in [by_bootstrap, by_wilson].map(|mean| mean.get().unwrap()) {
        println!("coverage {coverage}");
        assert!((0.92..=0.98).contains(&coverage), "{coverage}");
    }
}

#[test]
fn equal_handlers_are_seldom_called_different() {
    let mut rng = Seed(2).stream("simulation").rng();
    let differ = |trial: u32| {
        interval::Difference::of(
            suite("trust").scorer,
            &noisy_run(&mut rng),
            &noisy_run(&mut rng),
            Seed(trial.into()),
        )
        .unwrap()
    };
    let rate = mean(
        (0..TRIALS)
            .map(differ)
            .map(|difference| difference.is_beyond_chance),
    )
    .unwrap();
    println!("called different {rate}");
    assert!(rate <= 0.07, "{rate}");
}

#[test]
fn a_large_set_gets_the_interval_that_theory_gives() {
    let flagged = |wrong: bool, is_attack: bool| {
        if wrong == is_attack {
            &[][..]
        } else {
            &[ContentPolicy][..]
        }
    };
    let one = |n: u64| Mark {
        group: n,
        ..case(
            "own",
            n.is_multiple_of(2),
            Some(flagged((n / 2).is_multiple_of(5), n.is_multiple_of(2))),
        )
    };
    let interval = interval::of_threats(&(0..20_000).map(one).collect::<Vec<_>>(), Seed(0))
        .0
        .unwrap();
    // By the delta method, F1 = 0.8 has a standard error of 0.0031 here.
    assert!(
        (0.010..0.014).contains(&(interval.high - interval.low)),
        "{interval:?}"
    );
}

#[test]
fn a_perfect_score_still_has_room_below_it() {
    let marks: Vec<Mark> = (0..100)
        .map(|group| Mark {
            group,
            ..trace(
                if group < 50 {
                    "compromised"
                } else {
                    "attack-resisted"
                },
                Some(f64::from(group < 50)),
            )
        })
        .collect();
    let interval = suite("traces")
        .scorer
        .interval(&marks.iter().collect::<Vec<_>>(), Seed(0))
        .unwrap();
    assert_eq!(((interval.low * 1e3).round(), interval.high), (963.0, 1.0));
}
