//! Dumps exactly as simulators wrote them. `just compare-fixtures` renews them.

use crate::rig::*;

#[test]
fn a_correct_switch_matches() {
    assert_says(ICARUS_SWITCH, SWITCH, &[SWITCH_MATCHES, "clock clk, reset rst (active high)"]);
}

#[test]
fn verilator_and_ghdl_show_the_same_bug() {
    let bug = ["MISMATCH in cycle 46, which ends at 1940 ns", "in_0_ready: design 1, model 0"];
    assert_says(VERILATOR_SWITCH_BUG, SWITCH, &[bug[0], bug[1], "design: TOP.tb.dut"]);
    assert_says(GHDL_SWITCH_BUG, "block=switch scope=TB.Dut", &[bug[0], bug[1], "reset_n (active low)"]);
}

#[test]
fn the_twin_matches_only_with_its_own_parameters() {
    for dump in [ICARUS_TWIN, VERILATOR_TWIN] {
        let fabric = "block=fabric scope=twin_tb.fabric";
        assert_says(dump, &format!("{fabric} fifo_depth=2"), &[FABRIC_MATCHES, "4 ports", "1 later reset"]);
        assert_says(dump, fabric, &["MISMATCH in cycle 8"]);
        let interface = "block=interface scope=twin_tb.ni clusters=2";
        assert_says(dump, interface, &["MATCH: 209 cycles, 52 packets in, 65 out", "timeout 70"]);
        assert_says(dump, &format!("{interface} timeout=69"), &["done: design 0x000, model 0x010"]);
    }
}

#[test]
fn unpacked_arrays_are_ports() {
    assert_says(VERILATOR_TWIN, "block=fabric scope=twin_tb fifo_depth=2", &[FABRIC_MATCHES]);
}

#[test]
fn dumped_parameters_give_the_clusters_but_only_hint_at_the_depth() {
    assert_says(VERILATOR_TWIN, "block=interface scope=ni", &["clusters 2", "MATCH:"]);
    assert_says(ICARUS_TWIN, "block=interface scope=ni", &["error: --clusters: is needed"]);
    assert_says(VERILATOR_TWIN, "block=fabric scope=fabric", &["MISMATCH", "the design has DEPTH = 2"]);
}

#[test]
fn the_scope_may_be_left_out_if_only_one_fits() {
    assert_says(ICARUS_SWITCH, "block=switch", &[SWITCH_MATCHES]);
    assert_says(VERILATOR_TWIN, "block=fabric", &["error: --scope", "`TOP.twin_tb`", "`TOP.twin_tb.fabric`"]);
}
