//! `multiplus explain --violation`.

use serde_json::json;

use crate::rig::{Folder, has};
use crate::waves::Waves;

fn flip(level: usize, line: usize, packet: usize, bit: usize) -> String {
    format!("[[fault]]\nkind = 'flip'\nlevel = {level}\nline = {line}\npacket = {packet}\nbit = {bit}\n")
}

#[test]
fn a_damaged_message_is_traced_to_each_link_and_fault_that_changed_it() {
    let folder = Folder::new();
    let ops =
        "{ op = 'write', node = 41, data = '55', status = 'any' }, { op = 'write', node = 41, data = '0f' }";
    let faults = [flip(1, 3, 12, 7), flip(1, 3, 25, 0), flip(2, 1, 25, 1)].concat();
    folder
        .write("a.toml", format!("machine.clusters = 8\nmaster = {{ node = 16, ops = [{ops}] }}\n{faults}"));
    let found = folder.passes("explain a.toml --violation --json --vcd a.vcd").json();
    assert_eq!((&found["violation"]["rule"], &found["passed"]), (&json!("message-intact"), &json!(false)));
    let [damaged] = &found["damaged"].as_array().unwrap()[..] else { panic!("{found:#}") };
    assert_eq!((&damaged["sender"], &damaged["to"]), (&json!("cluster_2.data_interface"), &json!(5)));
    let brief = |change: &serde_json::Value| {
        ["link", "packet", "field", "expected", "actual", "causes"]
            .map(|key| change[key].to_string())
            .join(" ")
    };
    assert_eq!(
        Vec::from_iter(damaged["changes"].as_array().unwrap().iter().map(brief)),
        [
            r#""level 1 line 3" 12 "DATA" "0x10f" "0x10e" ["fault 1 (flip, data, level 1, line 3)"]"#,
            r#""level 2 line 1" 12 "DATA" "0x10e" "0x10c" ["fault 2 (flip, data, level 2, line 1)"]"#,
        ]
    );
    has(
        &folder.passes("explain a.toml --violation").out,
        "path: data_network.stage_0.switch_1 > stage_1.switch_1 > stage_2.switch_1",
    );
    let names = Waves::load(&folder, "a.vcd").names().join(" ");
    assert!(
        names.contains("stage_1.switch_1.in_1_message")
            && !names.contains("cluster_3.")
            && !names.contains("instruction_network")
    );
}

#[test]
fn so_is_one_in_a_bare_fabric_and_one_that_a_force_changes() {
    let folder = Folder::new();
    let fabric = "fabric = { ports = 8, messages = [{ at = 2, from = 3, to = 5, packets = 6 }] }";
    folder.write("a.toml", format!("{fabric}\n{}{}", flip(0, 3, 4, 0), flip(3, 5, 4, 1)));
    let said = folder.passes("explain a.toml --violation").out;
    [
        "m0, of 6 packets",
        "the source of port 3",
        "packet 4 (DATA) should be 0x001, and becomes 0x000",
        "by fault 1",
    ]
    .iter()
    .for_each(|part| has(&said, part));
    folder.write("b.toml", format!("{fabric}\nforce = {{ signal = 'fabric.stage_0.switch_1.out_1_data', value = 7, from = 8, until = 9 }}"));
    has(&folder.passes("explain b.toml --violation").out, "becomes 0x007");
    has(
        &folder.passes("explain b.toml --violation").out,
        "by the force fabric.stage_0.switch_1.out_1_data = 7 from cycle 8",
    );
}

#[test]
fn wrong_data_are_traced_to_the_last_writes() {
    let folder = Folder::new();
    folder.write(
        "a.toml",
        "machine.clusters = 3
        memory = { node = 9, offset = 0x20, data = 'ff' }
        [[master]]
        node = 0
        ops = [{ op = 'write', node = 9, offset = 0x20, data = '00112233445566778899aabbccddeeff' }, { op = 'wait', cycles = 2000 },
               { op = 'read', node = 9, offset = 0x20, expect = '00112233445566778899aabbccddeeff' }]
        [[master]]
        node = 17
        ops = [{ op = 'wait', cycles = 500 }, { op = 'write', node = 9, offset = 0x2a, data = '0bad' }, { op = 'write', node = 9, offset = 0x30, data = '01' }]",
    );
    let memory = &folder.passes("explain a.toml --violation --json").json()["memory"];
    let writes = memory["writes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|write| format!("{} {}", write["master"], write["data"]));
    assert_eq!(Vec::from_iter(writes), [r#""0" "00112233445566778899aabbccddeeff""#, r#""17" "0bad""#]);
    assert_eq!(memory["is_preloaded"], true);
    has(&folder.passes("explain a.toml --violation").out, "master 17 wrote 0bad at 0x2400002a");
}

#[test]
fn a_deadlock_has_its_ring_and_a_bus_its_last_transactions() {
    let folder = Folder::new();
    let found = folder.passes("explain protocol-deadlock --violation --json --vcd a.vcd").json();
    let (ring, names) = (found["ring"].as_array().unwrap(), Waves::load(&folder, "a.vcd").names().join(" "));
    assert!(ring.len() >= 3 && ring[0]["block"] == found["violation"]["block"], "{found:#}");
    ring.iter().for_each(|wait| has(&names, wait["block"].as_str().unwrap()));
    let force = "--set force='{signal=\"cluster_0.data_bus.ad\",value=1,from=9}'";
    let said = folder.passes(&format!("explain remote-read {force} --violation")).out;
    ["bundled-stable", "n0_READ_8B_node1023+0x100", "cluster_0.data_bus.ad = 1 from cycle 9"]
        .iter()
        .for_each(|part| has(&said, part));
}

#[test]
fn a_run_without_one_is_refused_and_one_op_needs_no_flag() {
    let folder = Folder::new();
    folder.refuses("explain dma --violation", &["no violation", "PASSED"]);
    assert_eq!(
        folder.passes("explain header-shift").out,
        folder.passes("explain header-shift --message 0").out
    );
}
