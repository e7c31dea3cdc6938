//! Synchronisers and their jitter.

use multiplus_rigs::{check, one_in, steps};
use multiplus_rtl::{Jitter, MAX_SYNC_STAGES, Synchroniser, mix};
use proptest::sample::select;

const TOP: u128 = 1 << 127;

#[test]
fn an_edge_is_seen_after_the_stages_or_one_cycle_more_if_late() {
    for stages in 1..=MAX_SYNC_STAGES {
        let mut chain = Synchroniser::new(stages);
        for (old, new) in [(0, TOP | 1), (TOP | 1, 0)] {
            for cycle in 1..stages + 4 {
                let before = chain.clone();
                // The top line is always late, which delays each edge only once.
                assert_eq!(chain.clock(new, TOP) != 0, cycle <= stages + 1);
                assert_eq!(chain != before, cycle <= stages + 1);
                let arrived = u128::from(cycle >= stages) | if cycle > stages { TOP } else { 0 };
                assert_eq!(chain.seen(), new & arrived | old & !arrived, "{stages} stages, cycle {cycle}");
            }
        }
    }
}

#[test]
fn a_pulse_moves_down_the_chain() {
    let mut chain = Synchroniser::new(3);
    for (line, flops) in [(1, [1, 0, 0]), (0, [0, 1, 0]), (0, [0, 0, 1]), (0, [0, 0, 0])] {
        assert_eq!(chain.clock(line, 0), 1);
        assert_eq!(chain.flops(), flops);
    }
}

#[test]
fn an_edge_is_new_for_one_cycle_only() {
    let mut chain = Synchroniser::new(2);
    assert_eq!(chain.edges(0b11), 0b11);
    chain.clock(0b11, 0b10);
    assert_eq!([chain.edges(0b011), chain.edges(0b110)], [0, 0b101]);
}

#[test]
fn a_missed_edge_that_goes_away_still_counts_as_a_change() {
    let mut chain = Synchroniser::new(2);
    assert_eq!([chain.clock(1, 1), chain.clock(0, 0), chain.clock(0, 0)], [1, 1, 0]);
}

#[test]
fn a_chain_has_from_no_stages_to_the_most() {
    assert!(std::panic::catch_unwind(|| Synchroniser::new(MAX_SYNC_STAGES + 1)).is_err());
    let mut within_one_clock = Synchroniser::new(0);
    assert!(within_one_clock.clock(1, 0) == 0 && within_one_clock.flops().is_empty());
}

#[test]
fn mix_gives_the_published_splitmix64_sequence() {
    let outputs = [0, 1, 2].map(|step: u64| mix(step.wrapping_mul(0x9e37_79b9_7f4a_7c15)));
    assert_eq!(outputs, [0xe220_a839_7b1d_cdaf, 0x6e78_9e6a_a1b9_65f4, 0x06c4_5d18_8009_454f]);
}

/// Which of the first 64 edges of `line` are late, while `others` have edges too.
fn draws(seed: u64, bank: u64, line: u32, others: u128) -> u64 {
    let mut jitter = Jitter::new(seed, bank);
    (0..64).fold(0, |draws, _| {
        jitter.late(others);
        draws << 1 | (jitter.late(1 << line) >> line) as u64
    })
}

#[test]
fn jitter_depends_on_seed_bank_line_and_count_alone() {
    assert_eq!(draws(1, 2, 3, 0), draws(1, 2, 3, !(1 << 3)));
    let mut all: Vec<_> = (0..512).map(|case| draws(case % 8, case / 8 % 8, case as u32 / 64, 0)).collect();
    assert!(all.iter().all(|draws| (12..=52).contains(&draws.count_ones())));
    all.sort();
    all.dedup();
    assert_eq!(all.len(), 512);
}

#[test]
fn jitter_delays_and_counts_about_half_of_the_edges_and_nothing_else() {
    let (mut jitter, edges) = (Jitter::new(7, 0), u128::MAX / 3);
    let late: Vec<_> = (0..100).map(|_| jitter.late(edges)).collect();
    assert_eq!(late.iter().fold(0, |ever, late| ever | late), edges);
    assert_eq!(jitter.delayed(), late.iter().map(|late| u64::from(late.count_ones())).sum());
    assert!((3000..3400).contains(&jitter.delayed()), "{} of 6400", jitter.delayed());
}

#[test]
fn a_shift_is_an_edge_with_nothing_late() {
    for stages in 1..=MAX_SYNC_STAGES {
        check(steps((one_in(4), select(&[1, TOP, TOP | 1])), 300), |steps| {
            let (mut chain, mut shifted, mut lines) =
                (Synchroniser::new(stages), Synchroniser::new(stages), 0);
            for (changes, edges) in steps {
                lines ^= if changes { edges } else { 0 };
                assert_eq!((shifted.shift(lines), &shifted), (chain.clock(lines, 0), &chain));
            }
        });
    }
}
