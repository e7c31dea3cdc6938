//! Clocks, resets, and gaps in the dump.

use crate::rig::*;

#[test]
fn a_resets_name_gives_its_polarity() {
    let high = Table::switch();
    let low = high.clone().derived("rst", "rst", inverted);
    for name in ["reset", "RST", "rst_i", "i_reset", "arst", "sys_rst"] {
        assert_says(high.replaced("rst", name).dump(), SWITCH, &[SWITCH_MATCHES, "(active high)"]);
    }
    for name in ["rst_n", "resetn", "Reset_N", "aresetn", "nrst", "n_reset", "rst_ni", "rstb", "i_rst_n"] {
        assert_says(low.replaced("rst", name).dump(), SWITCH, &[SWITCH_MATCHES, "(active low)"]);
    }
}

#[test]
fn a_wrong_polarity_is_explained_and_can_be_overridden() {
    let low = Table::switch().derived("rst", "rst", inverted).dump();
    assert_says(&low, SWITCH, &["error: d.vcd: no traffic", "--reset-active low"]);
    assert_says(&low, &format!("{SWITCH} reset_active=low"), &[SWITCH_MATCHES]);
    assert_says(&low, &format!("{SWITCH} reset=!rst"), &[SWITCH_MATCHES, "rst (active low)"]);
    let high = Table::switch().replaced("rst", "rst_n").dump();
    assert_says(high, &format!("{SWITCH} reset_active=high"), &[SWITCH_MATCHES]);
}

#[test]
fn a_doubtful_reset_is_not_guessed() {
    let dump = Table::switch().replaced("rst", "core_reset_request").dump();
    assert_says(&dump, SWITCH, &["give --reset or --no-reset", "`core_reset_request`"]);
    assert_says(&dump, &format!("{SWITCH} reset=core_reset_request"), &[SWITCH_MATCHES]);
    assert_says(Table::switch().replaced("rst", "clear").dump(), SWITCH, &["error: ", "No reset was found"]);
}

#[test]
fn a_design_may_start_without_a_reset() {
    let table = Table::switch();
    let running = table.slice(RESET_ROWS..table.rows());
    assert_says(running.dump(), SWITCH, &[SWITCH_MATCHES, "the reset is never active"]);
    assert_says(running.replaced("rst", "first").dump(), SWITCH, &[SWITCH_MATCHES, "no reset"]);
    let busy = running.with("in_0_ready", 0, "1").dump();
    assert_says(&busy, SWITCH, &["error: ", "may begin in mid-traffic"]);
    assert_says(&busy, &format!("{SWITCH} no_reset=true"), &["MISMATCH in cycle 0,"]);
}

#[test]
fn what_comes_before_the_first_reset_is_set_aside() {
    let table = Table::switch();
    let unknown = table.slice(0..1).with("rst", 0, "x").then(&table.slice(0..1).with("rst", 0, "0"));
    assert_says(unknown.then(&table).dump(), SWITCH, &[SWITCH_MATCHES, "2 cycles before the first reset"]);
}

#[test]
fn a_late_first_reset_does_not_excuse_a_bug_under_traffic() {
    let table = Table::switch();
    let unreset = table.slice(RESET_ROWS..40);
    assert_says(unreset.clone().then(&table).dump(), SWITCH, &["MATCH: 158 cycles"]);
    assert_says(unreset.with("in_0_ready", 30, "x").then(&table).dump(), SWITCH, &["MISMATCH in cycle 30,"]);
}

#[test]
fn a_later_reset_resets_the_model_and_the_count_goes_on() {
    let table = Table::switch();
    let twice = table.slice(0..20).then(&table);
    assert_says(twice.dump(), SWITCH, &["MATCH: 138 cycles", "followed 1 later reset"]);
    assert_says(twice.with("in_1_ready", 23, "1").dump(), SWITCH, &["MISMATCH in cycle 21,", "in reset"]);
    assert_says(table.with("rst", 20, "1").dump(), SWITCH, &["MISMATCH in cycle 19,"]);
}

#[test]
fn a_pulse_between_edges_counts_only_if_the_reset_is_asynchronous() {
    let table = Table::switch();
    let pulse = format!("#122\n1{0}\n#123\n0{0}\n#125\n", table.code("rst"));
    let ignores = table.dump().replace("#125\n", &pulse);
    let obeys =
        table.slice(0..12).then(&table.slice(RESET_ROWS..table.rows())).dump().replace("#125\n", &pulse);
    let asynchronous = format!("{SWITCH} async_reset=true");
    assert_says(&ignores, SWITCH, &[SWITCH_MATCHES]);
    assert_says(&ignores, &asynchronous, &["MISMATCH in cycle 10,"]);
    assert_says(&obeys, SWITCH, &["MISMATCH in cycle 10,", "--async-reset"]);
    assert_says(&obeys, &asynchronous, &["MATCH: 130 cycles"]);
}

#[test]
fn an_unknown_clock_or_reset_is_the_testbenchs_fault() {
    let table = Table::switch();
    assert_says(
        table.dump().replace("#305\n0!", "#305\nz!"),
        SWITCH,
        &["TESTBENCH AT FAULT in cycle 28,", "clk: z,"],
    );
    assert_says(table.with("rst", 30, "x").dump(), SWITCH, &["TESTBENCH AT FAULT in cycle 28,", "rst: x,"]);
}

#[test]
fn a_clock_may_have_another_name_or_edge() {
    let dump = Table::switch().dump();
    assert_says(dump.replace("clk", "Clock_i"), SWITCH, &[SWITCH_MATCHES]);
    assert_says(dump.replace("clk", "phi"), SWITCH, &["name it with --clock", "`phi`"]);
    let falling = dump.replace("\n1!", "\nL!").replace("\n0!", "\nH!").replace("clk", "phi");
    assert_says(falling, &format!("{SWITCH} clock=!phi"), &[SWITCH_MATCHES]);
}

#[test]
fn a_scope_with_no_clock_borrows_the_one_around_it() {
    let (dut, clock) = ("$scope module dut $end\n", "$var wire 1 ! clk $end\n");
    let table = Table::switch();
    let reset = format!("$var wire 1 {} rst $end\n", table.code("rst"));
    let dump =
        table.dump().replace(clock, "").replace(&reset, "").replace(dut, &format!("{clock}{reset}{dut}"));
    assert_says(dump, SWITCH, &[SWITCH_MATCHES, "clock tb.clk, reset tb.rst"]);
}

#[test]
fn a_gap_must_end_in_a_reset_or_not_at_all() {
    let table = Table::switch();
    let off = format!("#207\n$dumpoff\nx!\nx{}\n$end\n", table.code("in_0_valid"));
    let start = table.slice(0..21).dump().split_once("#210\n").unwrap().0.to_owned() + &off;
    assert_says(&start, SWITCH, &["MATCH: 18 cycles", "all after the `$dumpoff` at 207 ns"]);

    // What follows, with its times moved beyond the gap.
    let resumed = |table: &Table| {
        let later = |line: &str| match line.strip_prefix('#') {
            Some("0") => "#1000\n$dumpon\n".into(),
            Some("5") => "$end\n#1005\n".into(),
            Some(time) => format!("#{}\n", 1000 + time.parse::<u32>().unwrap()),
            None => format!("{line}\n"),
        };
        start.clone() + &table.dump().lines().skip_while(|line| *line != "#0").map(later).collect::<String>()
    };
    assert_says(resumed(&table), SWITCH, &["MATCH: 138 cycles", "1 gap under `$dumpoff`"]);
    let hidden = ["error: d.vcd:", "hides the inputs from 207 ns to 1010 ns"];
    assert_says(resumed(&table.slice(21..table.rows())), SWITCH, &hidden);
}
