//! The verdict on saturation, against loads whose limits are known.

use multiplus::results::Saturation::{Inconclusive, NotSaturated, Saturated};
use multiplus::results::{Evidence, Measurement, Saturation};
use multiplus::{Scenario, Testbench};

use crate::support::{fabric, machine, scenario};

/// A name, the keys, and the limit that theory gives. A link spends one cycle more than its packets
/// on each message. Without theory, the limit is what a long run accepts when it is offered all.
type Load = (&'static str, &'static str, Option<f64>);

const LOADS: [Load; 9] = [
    ("8 queues apart", "fabric.ports = 8; [traffic]; pattern = 'bit-complement'; packets = 4", Some(0.8)),
    ("one hot link", "fabric.ports = 2; [traffic]; pattern = 'hotspot'; packets = 4", Some(0.4)),
    (
        "2 of 8 sources share a link",
        "fabric.ports = 8; [traffic]; permutation = [0, 2, 5, 4, 1, 6, 3, 7]; pattern = 'permutation'; packets = 4",
        Some(0.4),
    ),
    (
        "20% hot spot",
        "fabric.ports = 16; [traffic]; pattern = 'hotspot'; hotspot_share = 0.2; packets = 4",
        None,
    ),
    ("uniform, mixed lengths", "fabric.ports = 8; [traffic]; packets = [4, 4, 4, 20]", None),
    ("uniform, bursts of 8", "fabric.ports = 8; [traffic]; packets = 4; burst = 8", None),
    (
        "hot link, bursts, mixed",
        "fabric.ports = 4; [traffic]; pattern = 'hotspot'; packets = [4, 4, 4, 12]; burst = 4",
        Some(6.0 / 7.0 / 4.0),
    ),
    (
        "crossbar, hot spot, bursts",
        "fabric.ports = 8; fabric.topology = 'crossbar'; [traffic]; pattern = 'hotspot'; packets = 4; burst = 4",
        None,
    ),
    (
        "machine",
        "machine = { clusters = 2, nodes_per_cluster = 2, io_per_cluster = 0 }; [traffic]; sizes = [4, 32]; \
         mix = { read = 1, write = 1 }",
        None,
    ),
];

fn measure(scenario: &Scenario, seed: u64) -> Measurement {
    let report = Testbench::new(&scenario.with([format!("seed={seed}")]).unwrap()).run();
    assert!(report.passed(), "{report}");
    report.measurement().unwrap().clone()
}

fn limit((_, keys, theory): Load) -> f64 {
    let overloaded = scenario(&format!("{keys}; load = 1; cycles = 400000; warmup = 10000; drain = 0"));
    theory.unwrap_or_else(|| measure(&overloaded, 0).accepted)
}

/// How many verdicts were wrong, how many inconclusive, and how many there were.
fn tally(evidence: &[Evidence], pool: usize, truth: Saturation) -> [usize; 3] {
    let verdicts =
        || evidence.chunks_exact(pool).map(|seeds| seeds.iter().copied().sum::<Evidence>().verdict());
    let count = |wanted| verdicts().filter(|&verdict| verdict == wanted).count();
    [verdicts().count() - count(truth) - count(Inconclusive), count(Inconclusive), verdicts().count()]
}

/// Prints a row for each load, side of its limit, and length. Returns the sums of their tallies: of
/// the runs that chose their length, of the others, and of pools of 10.
fn survey(loads: &[Load], seeds: u64, lengths: &[&str]) -> [[usize; 3]; 3] {
    let mut sums = [[0; 3]; 3];
    for &load @ (name, keys, _) in loads {
        let limit = limit(load);
        for (factor, truth) in [(0.9, NotSaturated), (1.1, Saturated)] {
            for length in lengths {
                // The verdict is reached before the drain.
                let scenario = scenario(&format!("{keys}; load = {}; drain = 0; {length}", factor * limit));
                let runs = (1..=seeds).map(|seed| measure(&scenario, seed));
                let (evidence, cycles): (Vec<_>, Vec<_>) =
                    runs.map(|run| (run.evidence.unwrap(), run.window.end)).unzip();
                let (alone, pooled) = (tally(&evidence, 1, truth), tally(&evidence, 10, truth));
                let (all, cycles) =
                    (tally(&evidence, evidence.len(), truth), cycles.iter().sum::<u64>() / seeds);
                println!(
                    "{name:<28} {factor} × {limit:.4} {cycles:>8} cycles {length:<15} {alone:?} {pooled:?} {all:?}"
                );
                assert_eq!(all[0], 0, "all seeds together are wrong");
                for (sum, tally) in [(usize::from(!length.is_empty()), alone), (2, pooled)] {
                    sums[sum] = std::array::from_fn(|column| sums[sum][column] + tally[column]);
                }
            }
        }
    }
    sums
}

#[test]
fn a_run_goes_on_until_it_is_right_and_a_short_one_is_never_wrong() {
    let [chosen, given, _] = survey(&LOADS, 2, &["", "cycles = 1000"]);
    assert_eq!((chosen, given[0]), ([0, 0, 36], 0));
}

#[test]
#[ignore = "slow; `just saturation` runs it"]
fn error_rates() {
    let setting = |name: &str, default: &str| std::env::var(name).unwrap_or(default.into());
    let (seeds, only) = (setting("MULTIPLUS_SEEDS", "2000").parse().unwrap(), setting("MULTIPLUS_LOADS", ""));
    let loads: Vec<Load> = LOADS.into_iter().filter(|(name, ..)| name.contains(&only)).collect();
    println!("[wrong, inconclusive, all] of single runs, of pools of 10, and of one pool");
    let sums = survey(&loads, seeds, &["", "cycles = 1000", "cycles = 10000"]);
    println!("chosen lengths, given lengths, pools of 10: {sums:?}");
    assert!(sums.iter().all(|[wrong, _, all]| 1000 * wrong < *all), "an error rate is 1 in 1,000 or more");
}

#[test]
fn more_seeds_decide_what_one_cannot() {
    for (load, cycles, truth) in [(0.3, 1500, NotSaturated), (0.46, 1500, Saturated)] {
        let short = fabric(2, &format!("pattern = 'hotspot'; packets = 4; load = {load}; cycles = {cycles}"));
        let evidence: Vec<_> = (1..=60).map(|seed| measure(&short, seed).evidence.unwrap()).collect();
        let [wrong, inconclusive, _] = tally(&evidence, 1, truth);
        assert!(wrong == 0 && inconclusive > 30, "{wrong} wrong, {inconclusive} inconclusive");
        assert_eq!(
            tally(&evidence, 60, truth),
            [0, 0, 1],
            "{:?}",
            evidence.iter().copied().sum::<Evidence>()
        );
    }
}

#[test]
fn what_is_abandoned_proves_nothing() {
    let runs: Vec<_> = (1..=20)
        .map(|seed| measure(&fabric(32, "load = 0.2; burst = 32; cycles = 3000; drain = 0"), seed))
        .collect();
    assert!(runs.iter().any(|run| run.abandoned > 0));
    assert!(runs.iter().all(|run| !run.saturated));
}

#[test]
fn neither_filling_nor_long_bursts_mislead_a_pool() {
    for (scenario, wrong) in [
        (fabric(256, "load = 0.3; cycles = 40"), Saturated),
        (fabric(64, "pattern = 'neighbour'; load = 0.83; burst = 1000; cycles = 4000"), Saturated),
        (fabric(4, "pattern = 'hotspot'; load = 0.3; burst = 10000; cycles = 2000"), NotSaturated),
        (machine(1, "load = 0.01; burst = 5000; cycles = 1000; drain = 0"), NotSaturated),
    ] {
        let evidence = (1..=20).map(|seed| measure(&scenario, seed).evidence.unwrap());
        assert_ne!(evidence.sum::<Evidence>().verdict(), wrong, "{}", scenario.text());
    }
}

#[test]
fn long_bursts_do_not_hide_an_overload() {
    for keys in ["load = 0.75; burst = 100", "load = 1; burst = 1000"] {
        assert_eq!(measure(&fabric(16, keys), 1).saturation(), Saturated, "{keys}");
    }
}

#[test]
fn an_undecided_run_says_neither_and_keeps_within_its_cycle_limit() {
    let keys = "max_cycles = 90000; fabric.ports = 4; traffic = { load = 0.4, burst = 500 }";
    let report = Testbench::new(&scenario(keys)).run();
    assert!(report.passed() && report.measurement().unwrap().window == (10_000..20_000), "{report}");
    assert!(report.to_string().contains("inconclusive") && !report.to_string().contains("SATURATED"));
    assert_eq!(report.to_json().matches("\"saturated\": null").count(), 2);
}

#[test]
fn a_load_of_nothing_or_next_to_nothing_is_not_saturated() {
    for scenario in
        [fabric(4, "load = 0"), fabric(4, "load = 1e-9"), machine(1, "load = 0"), machine(1, "load = 1e-8")]
    {
        assert_eq!(measure(&scenario, 1).saturation(), NotSaturated, "{}", scenario.text());
    }
}

/// Each source is a Geo/D/1 queue, near enough to its limit for congestion to come in long spells.
#[test]
fn neither_the_warm_up_nor_the_choice_of_length_biases_latency() {
    let (chance, service) = (0.68 / 4.0, 5.0);
    let wait = 1.0 + chance * service * (service - 1.0) / (2.0 * (1.0 - chance * service));
    for length in ["", "cycles = 4000"] {
        let queues = fabric(2, &format!("pattern = 'bit-complement'; packets = 4; load = 0.68; {length}"));
        let mut pooled = multiplus::results::Latency::default();
        (1..=150).for_each(|seed| pooled.merge(&measure(&queues, seed).queueing));
        crate::support::assert_near(pooled.mean(), wait, 0.05);
    }
}
