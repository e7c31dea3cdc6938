use std::collections::{BTreeMap, BTreeSet};

use multiplus::Scenario;

use crate::support::{assert_near, fabric, machine, run};

fn destinations(ports: usize, keys: &str) -> Vec<usize> {
    let messages = run(&fabric(ports, &format!("messages = 3; {keys}"))).messages;
    let pairs: BTreeSet<_> = messages.iter().map(|message| (message.from, message.to)).collect();
    assert_eq!((messages.len(), pairs.len()), (3 * ports, ports), "{keys}");
    pairs.into_iter().map(|(_, to)| to).collect()
}

const PERMUTATIONS: [(&str, [usize; 8]); 7] = [
    ("pattern = 'bit-reverse'", [0, 4, 2, 6, 1, 5, 3, 7]),
    ("pattern = 'bit-complement'", [7, 6, 5, 4, 3, 2, 1, 0]),
    ("pattern = 'shuffle'", [0, 2, 4, 6, 1, 3, 5, 7]),
    ("pattern = 'neighbour'", [1, 2, 3, 4, 5, 6, 7, 0]),
    ("pattern = 'tornado'", [3, 4, 5, 6, 7, 0, 1, 2]),
    ("pattern = 'permutation'; permutation = [5, 1, 7, 0, 2, 6, 3, 4]", [5, 1, 7, 0, 2, 6, 3, 4]),
    ("pattern = 'neighbour'; partition_bits = [1]", [1, 4, 3, 6, 5, 0, 7, 2]),
];

#[test]
fn each_permutation_is_the_textbooks() {
    for (keys, expected) in PERMUTATIONS {
        assert_eq!(destinations(8, keys), expected, "{keys}");
    }
    let transposed = [0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15];
    assert_eq!(destinations(16, "pattern = 'transpose'"), transposed);
}

#[test]
fn a_machine_permutes_clusters_and_keeps_the_position() {
    for (keys, expected) in PERMUTATIONS {
        for op in run(&machine(8, &format!("accesses = 1; {keys}"))).ops {
            assert_eq!(
                op.target.node(),
                8 * expected[op.master.cluster()] + op.master.module() % 8,
                "{keys}"
            );
        }
    }
}

#[test]
fn a_random_permutation_is_one_and_follows_the_seed() {
    let of_seed = |seed| {
        let scenario =
            fabric(64, "pattern = 'permutation'; messages = 1").with([format!("seed={seed}")]).unwrap();
        run(&scenario).messages.iter().map(|one| (one.from, one.to)).collect::<BTreeMap<_, _>>()
    };
    assert_eq!(of_seed(1).into_values().collect::<BTreeSet<_>>().len(), 64);
    assert_eq!(of_seed(1), of_seed(1));
    assert_ne!(of_seed(1), of_seed(2));
}

#[test]
fn every_pattern_stays_in_its_partition_at_every_size() {
    let patterns =
        "uniform hotspot bit-reverse bit-complement shuffle transpose neighbour tornado permutation";
    for pattern in patterns.split(' ') {
        for (keys, fixed) in
            [("partitions = 4", 0b1100), ("partitions = 16", 15), ("partition_bits = [0, 2]", 5)]
        {
            let messages = run(&fabric(16, &format!("pattern = '{pattern}'; messages = 8; {keys}"))).messages;
            assert!(messages.iter().all(|one| (one.from ^ one.to) & fixed == 0), "{pattern}, {keys}");
        }
        let ops = run(&machine(4, &format!("pattern = '{pattern}'; accesses = 2; partitions = 2"))).ops;
        assert!(ops.iter().all(|op| op.master.cluster() / 2 == op.target.cluster() / 2), "{pattern}");
    }
}

#[test]
fn locality_gives_each_class_its_share() {
    let keys =
        "pattern = 'locality'; locality = { node = 5, cluster = 3, remote = 2 }; sizes = 8; mix.read = 1";
    let ops = run(&machine(4, &format!("accesses = 150; {keys}"))).ops;
    let ops: Vec<_> = ops.iter().filter(|op| op.master.as_node().is_some()).collect();
    let share = |is: fn(usize, usize) -> bool| {
        ops.iter().filter(|op| is(op.master.as_node().unwrap(), op.target.node())).count() as f64
            / ops.len() as f64
    };
    assert_near(share(|from, to| from == to), 0.5, 0.06);
    assert_near(share(|from, to| from != to && from / 8 == to / 8), 0.3, 0.08);
    assert_near(share(|from, to| from / 8 != to / 8), 0.2, 0.1);
}

#[test]
fn bursts_keep_the_load_and_have_their_mean_length() {
    let run = run(&fabric(8, "load = 0.1; burst = 5; packets = [4, 20]; cycles = 200000; warmup = 0"));
    assert_near(run.measured().offered, 0.1, 0.05);
    let mut messages = run.messages;
    messages.sort_by_key(|one| (one.from, one.at));
    let pauses = messages.windows(2).filter(|pair| pair[1].at != pair[0].at + pair[0].packets as u64).count();
    assert_near(messages.len() as f64 / pauses as f64, 5.0, 0.06);
}

#[test]
fn a_machine_takes_steady_and_bursty_loads() {
    let measure = |injection| {
        let keys =
            format!("injection = '{injection}'; load = 0.0005; cycles = 200000; sizes = 8; mix.write = 1");
        let run = run(&machine(2, &keys));
        assert!(run.ops.iter().all(|op| op.offered <= op.start && op.offered < 200_000));
        assert_near(run.ops.len() as f64, 0.0005 * 200_000.0 * 20.0, 0.25);
        assert!(!run.measured().saturated, "{}", run.report);
        run.measured().queueing.mean()
    };
    assert!(measure("bursty") > 10.0 * measure("steady"));
}

#[test]
fn think_time_parts_a_masters_accesses() {
    for (think, expected) in [("0", 0..=0), ("40", 40..=40), ("[10, 12]", 10..=12)] {
        let mut ops = run(&machine(1, &format!("accesses = 10; think = {think}"))).ops;
        ops.sort_by_key(|op| (op.master, op.number));
        let pairs = ops.windows(2).filter(|pair| pair[0].master == pair[1].master);
        let gaps: BTreeSet<u64> = pairs.map(|pair| pair[1].start - pair[0].end - 1).collect();
        assert_eq!(gaps, expected.collect());
        assert!(ops.iter().all(|op| op.offered == op.start));
    }
}

#[test]
fn a_setting_that_cannot_apply_is_an_error() {
    let (fabric, machine, odd) = ("fabric.ports = 4", "machine.clusters = 4", "machine.clusters = 3");
    for (hardware, keys, cause) in [
        (fabric, "think = 5", "it is for a machine"),
        (fabric, "replay = 'x.csv'", "it is for a machine"),
        (fabric, "pattern = 'locality'", "no nodes and clusters"),
        (fabric, "permutation = [0, 1, 2, 3]", "the pattern is not `permutation`"),
        (fabric, "pattern = 'permutation'; permutation = [0, 1, 2]", "lists 3 ports, not 4"),
        (fabric, "pattern = 'permutation'; permutation = [0, 1, 2, 1]", "has 1 twice"),
        (fabric, "pattern = 'permutation'; permutation = [0, 1, 2, 3]; partitions = 2", "every destination"),
        (fabric, "partitions = 3", "a power of two up to 4"),
        (fabric, "partition_bits = [2]", "from 0 to 1"),
        (fabric, "partitions = 2; partition_bits = [0]", "chosen the bits already"),
        (fabric, "messages = 5; load = 0.1", "this is a batch"),
        (fabric, "injection = 'steady'; burst = 4", "not `bursty`"),
        (fabric, "injection = 'bursty'; messages = 4", "it is for a batch"),
        (fabric, "burst = 0.5", "from 1 to"),
        (fabric, "cycles = 100; warmup = 100", "below `cycles`, which is 100"),
        (machine, "warmup = 10", "this is a batch"),
        (machine, "load = 0.001; think = 5", "it is for a batch"),
        (machine, "injection = 'steady'", "`load` is missing"),
        (machine, "think = [5, 1]", "a range such as"),
        (machine, "pattern = 'locality'", "`locality` is missing"),
        (machine, "pattern = 'locality'; locality.remote = 1; partitions = 4", "no other cluster"),
        (machine, "replay_timed = false", "no file to `replay`"),
        (machine, "replay = 'x.csv'; accesses = 3", "gives every access"),
        (odd, "pattern = 'shuffle'", "a power of two of clusters, not 3"),
        (odd, "partitions = 2", "not 3"),
    ] {
        let error =
            Scenario::from_toml(&format!("{hardware}\n[traffic]\n{}", keys.replace(';', "\n"))).unwrap_err();
        assert!(error.to_string().contains(cause), "{keys}: {error}");
    }
}

#[test]
fn sizes_cannot_apply_to_a_mix_of_only_dma() {
    let scenario = machine(2, "mix = { dma = 1 }").with(["traffic.sizes=8"]);
    assert!(scenario.unwrap_err().to_string().contains("`sizes` cannot apply: the mix has only DMA"));
}
