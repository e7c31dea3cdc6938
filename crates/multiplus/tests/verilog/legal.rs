//! Designs that keep the rules pass, whatever their build.

use serde_json::json;

use crate::rig::Folder;

#[track_caller]
fn passes(folder: &Folder, arguments: &str, is_exact: bool) {
    let report = folder.run(&format!("multiplus verify {arguments} --json")).gives(0, &[]).json();
    let verdict = [&report["passed"], &report["cycle_exact"], &report["violation"], &report["missed"]];
    assert_eq!(verdict, [&json!(true), &json!(is_exact), &json!(null), &json!([])], "{arguments}");
    assert!(report["longest_run"].as_u64().unwrap() >= 10_000);
}

#[test]
fn the_twin_is_cycle_exact() {
    for block in ["switch", "arbiter", "interface"] {
        passes(&Folder::new(), &format!("rtl/multiplus_{block}.v --block {block}"), true);
    }
}

#[test]
fn switches_of_other_builds_pass() {
    for design in ["wire_switch.sv", "input_switch.sv", "piped_switch.toml"] {
        passes(&Folder::new(), &format!("designs/{design} --block switch"), false);
    }
}

#[test]
fn arbiters_of_other_builds_pass() {
    for design in ["token_arbiter.v", "matrix_arbiter.sv"] {
        passes(&Folder::new(), &format!("designs/{design} --block arbiter --seed 2"), false);
    }
}

#[test]
fn an_interface_with_buffered_links_and_other_priorities_passes() {
    let folder = Folder::new();
    folder.edit("rtl/multiplus_serialiser.v", "(transaction_first || !reply_waits)", "!reply_waits");
    let links = "wire sent_valid, tx_full, taken_valid, taken_ready, rx_full;\n wire [8:0] sent_data, taken_data;\n\
        assign rx_ready = !rx_full;\n\
        multiplus_fifo #(9, 20) tx (clk, rst, sent_valid && !tx_full, sent_data, tx_full, tx_valid, tx_data, tx_ready);\n\
        multiplus_fifo #(9, 2) rx (clk, rst, rx_valid && !rx_full, rx_data, rx_full, taken_valid, taken_data, taken_ready);\n";
    for (old, new) in [
        (
            ".tx_valid(tx_valid), .tx_data(tx_data), .tx_ready(tx_ready)",
            ".tx_valid(sent_valid), .tx_data(sent_data), .tx_ready(!tx_full)",
        ),
        (
            ".rx_valid(rx_valid), .rx_data(rx_data), .rx_ready(rx_ready)",
            ".rx_valid(taken_valid), .rx_data(taken_data), .rx_ready(taken_ready)",
        ),
        ("wire [1:0] command;", &format!("{links}wire [1:0] command;")),
    ] {
        folder.edit("rtl/multiplus_interface.v", old, new);
    }
    passes(&folder, "rtl/multiplus_interface.v --param CLUSTERS=12", false);
    folder.run("multiplus run noisy-links --replace *=rtl/multiplus_interface.v").gives(0, &[]);
}

#[test]
fn parameters_make_a_wider_and_shallower_switch() {
    passes(&Folder::new(), "rtl/multiplus_switch.v --param WIDTH=10 --param DEPTH=1 --fifo-depth 1", true);
}

#[test]
fn vhdl_passes_through_ghdl_and_runs_in_the_machine() {
    let folder = Folder::new();
    folder.run("multiplus verify designs/ring_arbiter.vhd").gives(2, &["ghdl --synth"]);
    let verilog = folder
        .run("ghdl --synth --std=08 --out=verilog designs/ring_arbiter.vhd -e ring_arbiter")
        .gives(0, &[]);
    folder.write("ring.v", &verilog.out);
    passes(&folder, "ring.v --block arbiter", false);
    folder.run("multiplus run hot-spot --set machine.clusters=4 --replace cluster_*=ring.v").gives(0, &[]);
}

#[test]
fn a_waived_rule_is_counted_and_the_numbers_can_be_changed() {
    let folder = Folder::new();
    folder.edit(
        "designs/token_arbiter.v",
        "else if (request != 0 && grant == 0)",
        "else if (grant == 0 && request[0]) token <= 0;\nelse if (request != 0 && grant == 0)",
    );
    let verify = |flags: &str| folder.run(&format!("multiplus verify designs/token_arbiter.v {flags}"));
    verify("").gives(1, &["FAIL: arbiter-fairness"]);
    let report = verify("--waive arbiter-fairness --json").gives(0, &[]).json();
    assert!(
        report["waived"][0]["rule"] == "arbiter-fairness"
            && report["waived"][0]["breaches"].as_u64() > Some(0)
    );
    verify("--waive arbiter-fairness --patience 8")
        .gives(1, &["FAIL: arbiter-progress", "--patience 8 --stimulus"]);
    verify("--waive arbiter-grant").gives(2, &["`arbiter-grant` cannot be waived"]);
}

#[test]
fn a_users_properties_are_checked_and_a_failure_is_shrunk_and_has_rows() {
    let (folder, verify) = (Folder::new(), "multiplus verify rtl/multiplus_switch.v --properties p.toml");
    folder.write("p.toml", multiplus::Properties::HANDSHAKES);
    let report = folder.run(&format!("{verify} --json")).gives(0, &["for want of their signals"]).json();
    assert!(report["properties"][0]["triggered"].as_u64().unwrap() > 1000, "{report:#}");

    folder.write("p.toml", "assert = { name = 'soon', property = 'in_0_valid |-> ##[0:5] in_0_ready' }");
    let violation = &folder.run(&format!("{verify} --json --out out")).gives(1, &[]).json()["violation"];
    assert!(violation["rule"] == "soon" && violation["cycle"].as_u64().unwrap() < 40, "{violation:#}");
    folder.run(&format!("{verify} --stimulus out/stimulus.toml")).gives(1, &["soon"]);
    let vcd = folder.read("out/failure.vcd");
    assert!([" in_0_message ", "\nsm0_", "\nsROUTE "].iter().all(|part| vcd.contains(part)));

    folder.write("p.toml", "assert = { name = 'typo', property = 'in_0_vaild' }");
    folder.run(verify).gives(2, &["p.toml:1", "did you mean `in_0_valid`"]);
}
