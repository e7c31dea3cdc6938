//! `--trigger`.

use crate::rig::{Folder, has};
use crate::waves::Waves;

const LATE: &str = "machine.clusters = 4
master = { node = 17, ops = [{ op = 'wait', cycles = 3000000 }, { op = 'read', node = 9, expect = '01' }] }";

#[test]
fn a_late_violation_is_traced_where_it_happens() {
    let folder = Folder::new();
    let ran = folder
        .write("a.toml", LATE)
        .ends(1, "run a.toml --vcd a.vcd --trigger violation --before 200 --json");
    let cycle = ran.json()["violation"]["cycle"].as_u64().unwrap();
    has(&ran.err, &format!("the trigger fired in cycle {cycle}"));
    let waves = Waves::load(&folder, "a.vcd");
    assert_eq!(waves.cycles(), [cycle - 200, cycle]);
    has(&waves.story("cluster_2.data_bus.transaction").join(" "), "OK:n17_READ_1B_node9+0x0");
    assert_eq!(waves.story("testbench.violation"), ["0x0", "0x1"]);
    assert_eq!(ran.out, folder.ends(1, "run a.toml --json").out);
}

#[test]
fn a_property_fires_where_it_first_matches_and_the_run_goes_on() {
    let (folder, signal) = (Folder::new(), "cluster_0.data_bus.status");
    let plain = folder.passes("run remote-read --vcd whole.vcd --json");
    let whole = Waves::load(&folder, "whole.vcd").trace(signal);
    let first = whole.iter().position(|status| status == "RELINQUISH_RETRY").unwrap();
    let trigger = format!("--trigger '{signal} == RELINQUISH_RETRY ##7 1' --before 9 --after 4");
    assert_eq!(folder.passes(&format!("run remote-read --vcd a.vcd --json {trigger}")).out, plain.out);
    assert_eq!(Waves::load(&folder, "a.vcd").trace(signal), whole[first - 2..=first + 11]);
    has(&folder.read("a.sucl"), &format!("cursor_set {}", 40 * (first + 7)));
}

#[test]
fn a_property_sees_cycle_0_against_reset_and_the_cycles_that_are_passed_over() {
    let folder = Folder::new();
    let fired = |arguments: &str| folder.shell(&format!("multiplus run {arguments} --vcd a.vcd")).err;
    folder.write("a.toml", LATE);
    has(&fired("a.toml --trigger '!cluster_0.data_bus.ack [*70000]'"), "fired in cycle 69999\n");
    has(&fired("timeout --trigger '$rose(testbench.fault_0.hits[0])'"), "the trigger fired");
}

#[test]
fn one_that_never_fires_says_so_and_leaves_the_old_file() {
    let folder = Folder::new();
    folder.write("a.vcd", "old");
    for trigger in ["violation", "'cluster_1.data_bus.ack'"] {
        has(
            &folder.passes(&format!("run remote-read --vcd a.vcd --trigger {trigger}")).err,
            "the trigger never fired",
        );
        assert_eq!((folder.names(""), folder.read("a.vcd")), (vec!["a.vcd".to_owned()], "old".to_owned()));
    }
}

#[test]
fn what_is_wrong_with_the_flags_is_found_before_the_run() {
    let (folder, run) = (Folder::new(), crate::rig::ENDLESS);
    folder.refuses(&format!("{run} --trigger violation"), &["--trigger", "--vcd"]);
    folder.refuses(&format!("{run} --trigger violation --vcd a.vcd --trace nothing"), &["matches no signal"]);
    folder.refuses(&format!("{run} --trigger violation --vcd no/a.vcd"), &["no/a.vcd"]);
    folder.refuses(&format!("{run} --trigger violation --vcd a.vcd --from 3"), &["--from"]);
    folder.refuses(&format!("{run} --trigger 'cycle == 9' --vcd a.vcd"), &["is a row"]);
    folder.refuses(&format!("{run} --trigger violaton --vcd a.vcd"), &["--trigger", "violaton"]);
}
