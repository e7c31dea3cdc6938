//! Each rule fires. Sound hardware never shows these wires, so the tests draw them by hand, next
//! to a legal drawing that passes.

mod accesses;
mod assertions;
mod bus;
mod circuits;
mod drawing;
mod fabrics;
mod machine;
mod network;
mod own;
mod programs;
mod sockets;
mod switching;

use multiplus::{Rule, Scenario, Testbench};
use multiplus_check::Checked;

#[track_caller]
fn fires<T>(checked: Checked<T>, rule: Rule, block: &str, detail: &str) {
    let Err(violation) = checked else { panic!("{rule} does not fire") };
    assert_eq!((violation.rule, violation.block.as_str()), (rule, block), "{violation}");
    assert!(violation.detail.contains(detail), "{violation}");
    assert!(is_traceable(block), "the replay of {rule} traces `{block}`, which no waveform has");
}

fn is_traceable(block: &str) -> bool {
    let fabric = Scenario::fabric(8).message(0, 0, 0, 4);
    [
        Scenario::machine(4).program(0..4, async |_| Ok(())),
        fabric.clone(),
        fabric.set("fabric.topology", "crossbar"),
    ]
    .iter()
    .any(|scenario| {
        let bench = Testbench::new(&scenario.build().unwrap());
        multiplus::wave::Selection::matching(&bench, &[block.to_string()]).is_ok()
    })
}

#[test]
fn every_rule_has_a_test_in_which_it_fires() {
    let tests = concat!(
        include_str!("accesses.rs"),
        include_str!("bus.rs"),
        include_str!("circuits.rs"),
        include_str!("fabrics.rs"),
        include_str!("machine.rs"),
        include_str!("network.rs"),
        include_str!("programs.rs"),
        include_str!("sockets.rs"),
        include_str!("switching.rs")
    );
    let calls: Vec<&str> =
        tests.split("fires(").skip(1).filter_map(|rest| rest.split(";\n").next()).collect();
    for rule in Rule::all() {
        assert!(calls.iter().any(|call| call.contains(&format!("Rule::{rule:?},"))), "no test fires {rule}");
    }
}
