//! Over many seeds, a litmus test shows every outcome of sequential consistency, and no other.

use std::collections::BTreeSet;

use multiplus::Scenario;

use crate::support::pass;

/// Each outcome has a digit for each label: whether that read saw the write.
fn outcomes(name: &str, labels: &[&str], seeds: u64) -> BTreeSet<String> {
    let scenario = Scenario::builtin(name).unwrap();
    let outcome = |seed| {
        let report = pass(&scenario.with([format!("seed={seed}")]).unwrap()).report;
        labels.iter().map(|label| if report.labelled(label).unwrap() == [0] { '0' } else { '1' }).collect()
    };
    (1..=seeds).map(outcome).collect()
}

fn all_but(forbidden: &str) -> BTreeSet<String> {
    let width = forbidden.len();
    (0..1 << width).map(|bits| format!("{bits:0width$b}")).filter(|one| one != forbidden).collect()
}

#[test]
fn store_buffering_never_reads_two_zeros() {
    assert_eq!(outcomes("store-buffering", &["r0", "r1"], 40), all_but("00"));
}

#[test]
fn message_passing_never_sees_the_flag_without_the_data() {
    assert_eq!(outcomes("message-passing", &["flag", "data"], 40), all_but("10"));
}

#[test]
fn iriw_readers_never_disagree_on_the_order_of_writes() {
    assert_eq!(outcomes("iriw", &["x_first", "y_second", "y_first", "x_second"], 600), all_but("1010"));
}
