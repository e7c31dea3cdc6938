//! Dumps that are judged by the rules, and what the rules add to a mismatch.

use serde_json::{Value, json};

use crate::rig::*;

fn by_rules(words: &str) -> String {
    format!("{words} rules=true")
}

fn json(dump: &str, words: &str) -> Value {
    serde_json::from_str(&run(dump.as_bytes(), words).unwrap().to_json()).unwrap()
}

/// The first row in which a packet that is not a route leaves by output 0.
fn leaving(table: &Table) -> usize {
    let crosses = |&row: &usize| table.0["out_0_valid"][row] == "1" && table.0["out_0_ready"][row] == "1";
    (0..table.rows()).filter(crosses).nth(3).unwrap()
}

/// An arbiter's dump: a `request` and a `grant` for each cycle.
fn arbiter(cycles: &[(u16, u16)]) -> String {
    let column = |level: &dyn Fn(&(u16, u16)) -> u16| {
        [(0, 0)].iter().chain(cycles).map(|pins| format!("{:016b}", level(pins))).collect()
    };
    let reset = (0..=cycles.len()).map(|row| u8::from(row == 0).to_string()).collect();
    Table(
        [
            ("rst".into(), reset),
            ("request".into(), column(&|pins| pins.0)),
            ("grant".into(), column(&|pins| pins.1)),
        ]
        .into(),
    )
    .dump()
}

#[test]
fn a_design_that_differs_from_the_model_may_be_legal() {
    for dump in [GHDL_SWITCH_BUG, VERILATOR_SWITCH_BUG] {
        assert_says(dump, SWITCH, &["MISMATCH in cycle 46", "by the rules: legal all the same"]);
        assert_says(dump, &by_rules(SWITCH), &["LEGAL: 120 cycles, ", "missed: a reset in mid-traffic"]);
        let (exact, ruled) = (json(dump, SWITCH), json(dump, &by_rules(SWITCH)));
        assert_eq!([&exact["passed"], &exact["legal"], &ruled["passed"]], [false, true, true]);
        let missed = ruled["missed"].as_array().unwrap();
        assert!(
            missed.contains(&json!("stalls: full buffers at output 0"))
                && !missed.contains(&json!("stalls: one cycle at output 0"))
        );
    }
}

#[test]
fn a_broken_rule_is_named_with_its_pin_in_either_mode() {
    let (good, row) = (Table::switch(), leaving(&Table::switch()));
    let (bad, cycle) = (
        good.clone().with("out_0_data", row, &inverted(&good.0["out_0_data"][row])).dump(),
        row - RESET_ROWS,
    );
    assert_says(
        &bad,
        &by_rules(SWITCH),
        &[&format!("ILLEGAL in cycle {cycle}"), "out_0_data: expected 0x", "> out_0_data"],
    );
    assert_says(&bad, SWITCH, &["MISMATCH", "by the rules: ILLEGAL"]);
    let violation = &json(&bad, &by_rules(SWITCH))["violation"];
    assert!(
        violation["cycle"] == cycle && violation["pin"] == "out_0_data" && violation["block"] == "tb.dut",
        "{violation}"
    );
    assert_eq!(&json(&bad, SWITCH)["violation"], violation);

    let unknown = good.with("out_0_data", row, "0000x0000").dump();
    assert_says(
        &unknown,
        &by_rules(SWITCH),
        &["ILLEGAL", "on an output to which the design must give a defined value"],
    );
    assert_says(&unknown, SWITCH, &["by the rules: ILLEGAL, an output is x or z"]);
}

#[test]
fn a_dump_that_shows_too_little_is_not_called_legal() {
    let cut = Table::switch().slice(0..leaving(&Table::switch()));
    assert_says(cut.dump(), &by_rules(SWITCH), &["error: ", "ends in the middle of a message"]);
    assert_says(cut.dump(), &format!("{SWITCH} fifo_depth=1"), &["MISMATCH", "by the rules: no verdict"]);
    assert_says(arbiter(&[(0, 0); 5]), "block=arbiter rules=true", &["error: ", "no traffic"]);
    assert_says(
        Table::fabric().dump(),
        &by_rules(FABRIC),
        &["error: --rules", "one of the fabric's switches"],
    );
}

#[test]
fn an_interface_is_judged() {
    let good = Table::interface();
    assert_says(good.dump(), &by_rules(INTERFACE), &["LEGAL: "]);
    let row = good.0["seen_address_strobe"].iter().position(|strobe| strobe == "1").unwrap() + 1;
    let unsteady = good.clone().with("ack", row, "0").with("seen_address_strobe", row, "1").with(
        "bus_ad",
        row,
        &"1".repeat(64),
    );
    assert_says(unsteady.dump(), &by_rules(INTERFACE), &["TESTBENCH AT FAULT", "bundled-stable"]);
    let acks = &good.0["ack"];
    let row = acks.iter().position(|ack| ack == "1").unwrap() - 2;
    assert_says(
        good.clone().with("ack", row, "1").dump(),
        &by_rules(INTERFACE),
        &["four-phase: `ack` is high"],
    );
    assert_says(
        good.with("address_strobe", 5, "1").dump(),
        &by_rules(INTERFACE),
        &["one-driver: `address_strobe` is high"],
    );
}

#[test]
fn an_arbiter_is_compared_and_judged() {
    let stock = arbiter(&[(6, 0), (6, 2), (4, 2), (4, 4), (0, 4), (0, 0)]);
    assert_says(stock, "block=arbiter", &["MATCH: 6 cycles, 2 requests in, 2 out"]);
    let unfair = arbiter(&[(6, 4), (2, 0), (6, 4), (2, 2), (0, 0)]);
    assert_says(&unfair, "block=arbiter", &["MISMATCH in cycle 0", "ILLEGAL, arbiter-fairness at cycle 2"]);
    assert_says(
        arbiter(&[(1, 0), (0, 0)]),
        "block=arbiter rules=true",
        &["TESTBENCH AT FAULT in cycle 1", "withdraws"],
    );

    let mut lenient = setup("block=arbiter rules=true").unwrap();
    lenient.waive("arbiter-fairness").unwrap();
    let report =
        multiplus_compare::Comparison::new("d.vcd", unfair.as_bytes(), &lenient).unwrap().run(None).unwrap();
    assert!(
        report.passed() && report.to_string().contains("waived: arbiter-fairness, which it breaks 1 time"),
        "{report}"
    );
}
