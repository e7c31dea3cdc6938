//! Assertions and covers, from the command line.

use crate::rig::{Folder, has};

/// A file in which a data master must be granted within so many cycles.
pub fn granted(cycles: u32) -> String {
    format!(
        "[[assert]]\nname = 'granted'\neach = 'cluster_*.node_*.data_master'\nproperty = '$rose(request) |-> ##[1:{cycles}] grant'\n\
         [[cover]]\nname = 'refused'\nproperty = 'cluster_0.data_bus.ack && cluster_0.data_bus.status == RELINQUISH_RETRY'\n"
    )
}

/// The arguments of the first `replay:` line.
pub fn replay(text: &str) -> &str {
    text.lines().find_map(|line| line.trim().strip_prefix("replay: multiplus ")).unwrap()
}

#[test]
fn a_report_counts_triggers_and_hits() {
    let folder = Folder::new();
    let json =
        folder.write("p.toml", granted(5000)).passes("run remote-read --properties p.toml --json").json();
    let expected = serde_json::json!([
        { "name": "granted", "kind": "assert", "instances": 1024, "triggered": 3, "pending": 0, "hits": 0 },
        { "name": "refused", "kind": "cover", "instances": 1, "triggered": 0, "pending": 0, "hits": 12 },
    ]);
    assert_eq!(json["properties"], expected);
}

#[test]
fn a_failure_is_replayed_with_its_signals_on_top() {
    let folder = Folder::new();
    let ran = folder.write("p.toml", granted(2)).ends(1, "run dma --properties p.toml --json");
    let violation = &ran.json()["violation"];
    // A grant takes 3 cycles, and 2 more to come through the master's synchroniser.
    let began = format!("began in cycle {} fails", violation["cycle"].as_u64().unwrap() - 2);
    assert_eq!((&violation["rule"], &violation["cycle"]), (&"granted".into(), &12.into()));
    has(violation["detail"].as_str().unwrap(), &began);
    folder.ends(1, replay(&ran.err));
    let (scope, view) = (violation["block"].as_str().unwrap(), folder.read("replay.sucl"));
    let top = Vec::from_iter(
        view.lines().filter_map(|line| line.strip_prefix("variable_add multiplus.")).skip(2).take(3),
    );
    assert_eq!(
        top,
        [format!("properties.{scope}.granted"), format!("{scope}.request"), format!("{scope}.grant")]
    );
    ["sPENDING", "sFAILED"].iter().for_each(|status| has(&folder.read("replay.vcd"), status));
    folder.passes("run dma --properties p.toml --set expect.violation=granted");
}

#[test]
fn a_sweep_checks_them_and_they_are_part_of_what_it_is() {
    let (folder, sweep) = (Folder::new(), "sweep dma --vary bus.sync_stages=1,2 --properties p.toml --out o");
    let ran = folder.write("p.toml", granted(2)).ends(1, sweep);
    has(&folder.ends(1, replay(&ran.out)).out, "granted at cycle");
    folder.write("p.toml", granted(5000)).ends(2, sweep);
}

#[test]
fn a_bad_file_is_refused_at_its_place() {
    for (old, new, words) in [
        ("] grant", "] grnt", &["p.toml:4:40", "did you mean `grant`?"][..]),
        ("|->", "intersect", &["p.toml:4:28", "`intersect` is outside"]),
        ("RELINQUISH_RETRY", "RETRY", &["p.toml:7:", "RELINQUISH_RETRY"]),
        ("*.data_master", "*.dat_master", &["p.toml:3:", "matches no scope", "node_0.data_master"]),
        ("'refused'", "'granted'", &["p.toml:6:", "called `granted` already"]),
        ("[[assert]]", "seed = 1\n[[assert]]", &["p.toml:1:1", "unknown key `seed`"]),
        ("each", "eahc", &["p.toml:3:1", "did you mean `each`?"]),
        (&granted(2), "", &["p.toml", "has no [[assert]]"]),
    ] {
        let folder = Folder::new();
        folder.write("p.toml", granted(2).replace(old, new));
        folder.refuses("run dma --properties p.toml --vcd a.vcd", words);
        folder.refuses("sweep dma --properties p.toml --out o", words);
    }
    Folder::new()
        .write("p.toml", granted(9))
        .refuses("run dma --properties p.toml --log p.toml", &["is an input"]);
}
