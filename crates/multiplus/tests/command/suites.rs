//! `multiplus test`.

use crate::properties::{granted, replay};
use crate::rig::{Folder, has};

const BUSY: &str = "machine.clusters = 2\ntraffic.accesses = 4\n";
const NEVER: &str =
    "[[assert]]\nname = 'a <b> & \"c\"'\nproperty = 'cluster_0.data_bus.status == TIMEOUT |-> 0'\n";

fn last_line(text: &str) -> &str {
    text.lines().last().unwrap()
}

#[test]
fn every_failure_is_listed_with_a_waveform_and_a_command_that_repeats_it() {
    let folder = Folder::new();
    folder
        .write("s/good.toml", BUSY)
        .write("s/deep/slow.toml", BUSY.to_owned() + &granted(9))
        .write("s/notes.txt", "");
    folder.write("s/endless.toml", format!("max_cycles = 50\n{BUSY}"));
    let ran = folder.ends(1, "test s header-shift s/good.toml --seeds 2 --junit j.xml --out o --jobs 1");
    assert_eq!(last_line(&ran.out), "4 passed, 4 failed");
    ["cycle-limit: 2 failed\n", "granted: 2 failed\n  s/deep/slow.toml, seed 1\n"]
        .iter()
        .for_each(|part| has(&ran.out, part));
    let (xml, waveforms) = (
        folder.read("j.xml"),
        Vec::from_iter(ran.out.lines().filter_map(|line| line.trim().strip_prefix("waveform: "))),
    );
    assert_eq!(
        (xml.matches("<testcase ").count(), xml.matches("<failure ").count(), waveforms.len()),
        (8, 4, 4)
    );
    for (waveform, rest) in waveforms.iter().zip(ran.out.split("waveform: ").skip(1)) {
        folder.ends(1, replay(rest));
        assert!(folder.read(waveform) == folder.read("replay.vcd"), "{waveform}");
    }
    let again = folder.ends(1, "test s header-shift --seeds 2 --junit j.xml --out o --jobs 3");
    assert_eq!((again.out, folder.read("j.xml")), (ran.out, xml));
}

#[test]
fn a_suite_that_checks_nothing_fails() {
    let folder = Folder::new();
    folder
        .write("empty/notes.txt", "")
        .write("never.toml", NEVER)
        .write("typo.toml", NEVER.replace("cluster_0", "clutser_0"));
    has(&folder.ends(1, "test empty").out, "no-scenario: 1 failed");
    has(&folder.ends(1, "test dma --properties never.toml --junit j.xml").out, "never-triggered: 1 failed");
    has(&folder.read("j.xml"), "property a &lt;b&gt; &amp; &quot;c&quot;");
    has(&folder.ends(2, "test dma --properties typo.toml").out, "no scenario has its signals");
    // One run that triggers it is enough, and a bare fabric goes without it.
    folder.write("p.toml", granted(5000)).passes("test header-shift dma --properties p.toml");
}

#[test]
fn a_file_that_does_not_load_is_reported_and_the_rest_run() {
    let folder = Folder::new();
    folder
        .write("s/bad.toml", "machine.clustrs = 2")
        .write("s/good.toml", BUSY)
        .write("s/rules.toml", granted(5000));
    let ran = folder.ends(2, "test s absent.toml --seeds 3 --properties s/rules.toml --junit j.xml");
    has(&ran.out, "s/bad.toml:1:9");
    assert_eq!(
        (last_line(&ran.out), folder.read("j.xml").matches("<error ").count()),
        ("3 passed, 2 failed", 2)
    );
    folder.refuses("test s/good.toml --junit s/good.toml", &["is an input"]);
}

#[test]
fn shards_join_into_what_the_whole_suite_gives() {
    let (folder, suite) = (Folder::new(), "test dma header-shift --seeds 3 --properties p.toml");
    folder.write("p.toml", granted(5000) + NEVER);
    let whole = folder.ends(1, &format!("{suite} --coverage whole.cov --junit whole.xml"));
    for shard in 1..=4 {
        folder.passes(&format!("{suite} --coverage {shard}.cov --shard {shard}/4 --out o{shard}"));
    }
    folder.refuses("merge o1 o2 o4", &["lacks these shards: 3/4"]);
    assert_eq!(folder.ends(1, "merge o4 o3 o2 o1 --coverage joined.cov --junit joined.xml").out, whole.out);
    assert_eq!(
        ["joined.cov", "joined.xml"].map(|name| folder.read(name)),
        ["whole.cov", "whole.xml"].map(|name| folder.read(name))
    );
    folder.passes("test dma --shard 3/4 --out o3");
    folder.refuses("merge o1 o2 o3 o4", &["another suite"]);
}

#[test]
fn coverage_leaves_out_what_is_absent_or_excluded() {
    let folder = Folder::new();
    let ran = folder.passes("test header-shift --coverage f.cov");
    assert!(ran.out.contains("of 9 points") && !ran.out.contains("MasterState"), "{}", ran.out);
    folder.ends(1, "coverage f.cov --require-all");
    folder.write("x.toml", "[[exclude]]\npoint = 'Fifo'\nreason = 'nothing waits'");
    has(
        &folder.passes("coverage f.cov --require-all --exclude x.toml").out,
        "excluded: Fifo: PARTIAL -> FULL (nothing waits)",
    );
    folder.passes("test header-shift --coverage x.cov --exclude x.toml");
    folder.passes("coverage x.cov --require-all");
    folder.write("x.toml", "[[exclude]]\npoint = 'Fifi'\nreason = 'so'");
    folder.refuses("test dma --coverage x.cov --exclude x.toml", &["x.toml:2:9", "did you mean `Fifo`?"]);

    folder.write("p.toml", granted(5000)).passes("test bus-handshake --properties p.toml --coverage m.cov");
    has(&folder.passes("coverage f.cov m.cov").out, "missed: refused");
    // A file of the release does not say what its hardware was, so every point counts again.
    folder.write("old.cov", "multiplus coverage 1\nFifo: PARTIAL -> FULL\n");
    has(&folder.passes("coverage f.cov old.cov").out, "of 143 points");
}

#[test]
fn no_point_that_is_called_absent_is_ever_hit() {
    let folder = Folder::new();
    let slow = "\n[[fault]]\nkind = 'slow-memory'\nnode = 1\nwait_states = 3\n";
    for keys in ["", "bus.synchronous = true", "fabric.fifo_depth = 1", "fabric.switching = 'circuit'"] {
        folder
            .write("s.toml", format!("{BUSY}{keys}{slow}"))
            .passes("test s.toml --seeds 4 --coverage c.cov");
        let text = folder.read("c.cov");
        let absent = Vec::from_iter(text.lines().filter_map(|line| line.strip_prefix("absent ")));
        assert!(absent.len() > 10, "{keys}");
        absent
            .iter()
            .for_each(|point| assert_eq!(text.matches(&format!(" {point}\n")).count(), 1, "{keys}: {point}"));
    }
}

#[test]
fn a_random_failure_is_shrunk_to_a_file_that_fails_by_itself() {
    let folder = Folder::new();
    let ran =
        folder.write("p.toml", granted(20)).ends(1, "test --random 50 --properties p.toml --out o --jobs 1");
    let text = folder.read("o/counterexample.toml");
    assert!(text.contains("machine.clusters = 1\n") && text.matches("op = ").count() <= 3, "{text}");
    assert_eq!(folder.ends(1, "run o/counterexample.toml --json").json()["violation"]["rule"], "granted");
    assert_eq!(folder.ends(1, "test --random 50 --properties p.toml --out o --jobs 3").out, ran.out);
    has(&folder.read("o/counterexample.vcd"), "sFAILED");

    folder.passes("show handshakes > h.toml");
    assert_eq!(last_line(&folder.passes("test --random 20 --properties h.toml").out), "20 passed, 0 failed");
    has(
        &folder.write("n.toml", NEVER).ends(1, "test --random 3 --no-faults --properties n.toml").out,
        "never-triggered",
    );
    folder
        .write("p.toml", granted(20).replace("] grant", "] grnt"))
        .refuses("test --random 5 --properties p.toml", &["`grnt`"]);
}
