//! The side-by-side waveform, read back with the `vcd` crate.

use multiplus_compare::{Comparison, Report};

use crate::rig::*;

fn side_by_side(dump: &str, words: &str) -> (Report, String) {
    let mut bytes = Vec::new();
    let comparison = Comparison::new("d.vcd", dump.as_bytes(), &setup(words).unwrap()).unwrap();
    (comparison.run(Some(("both.vcd", &mut bytes))).unwrap(), String::from_utf8(bytes).unwrap())
}

#[test]
fn it_holds_the_design_as_dumped_and_the_model_as_it_should_be() {
    let good = Table::switch();
    let bad = good.clone().with("in_0_ready", 40, "z");
    let (report, waveform) = side_by_side(&bad.dump(), SWITCH);
    assert_eq!(report.to_string(), verdict(bad.dump(), SWITCH), "a waveform must not change the verdict");

    let both = Table::read(&waveform, &["compare"]);
    assert_eq!(both.rows(), 41 + 8);
    for (name, column) in bad.slice(0..49).0.iter().filter(|(name, _)| *name != "rst") {
        assert_eq!(both.0.get(name).unwrap_or_else(|| &both.0[&format!("{name}_design")]), column, "{name}");
    }
    for row in RESET_ROWS..49 {
        assert_eq!(both.0["in_0_ready_model"][row], good.0["in_0_ready"][row]);
        let data = if good.0["out_0_valid"][row] == "1" { &good.0["out_0_data"][row] } else { "zzzzzzzzz" };
        assert_eq!(both.0["out_0_data_model"][row], data);
        assert_eq!(both.0["mismatch"][row] == "1", row == 40);
        assert_eq!(usize::from_str_radix(&both.0["cycle"][row], 2), Ok(row - RESET_ROWS));
    }
    assert!(waveform.contains("$timescale 1 ns $end") && waveform.ends_with("#490\n1!\n"));
}

#[test]
fn the_view_names_every_signal_and_opens_on_the_mismatch() {
    for (table, words, culprit, group) in [
        (Table::switch(), SWITCH, "out_1_valid", "-out_1"),
        (Table::fabric(), FABRIC, "out_valid", "-out_0"),
        (Table::interface(), INTERFACE, "tx_valid", "-tx"),
    ] {
        let unknown = "x".repeat(table.0[culprit][0].len());
        let (report, waveform) = side_by_side(&table.with(culprit, 60, &unknown).dump(), words);
        let view = report.gtkw("/a/both.vcd", "/a/both.gtkw");
        let mut shown: Vec<&str> = view.lines().filter_map(|line| line.strip_prefix("compare.")).collect();
        let name = |line: &str| line.split(' ').skip(4).take_while(|word| *word != "$end").collect();
        let mut declared: Vec<String> =
            waveform.lines().filter(|line| line.starts_with("$var")).map(name).collect();
        // Of the model's state, a view has only the first signals.
        let state = declared.split_off(shown.iter().filter(|name| !name.starts_with("model.")).count());
        let shown_state = shown.split_off(declared.len());
        assert!(
            !shown_state.is_empty()
                && shown_state.iter().zip(state).all(|(shown, name)| *shown == format!("model.{name}"))
        );
        shown.sort_unstable();
        declared.sort_unstable();
        assert_eq!(shown, declared);
        assert_eq!(view.lines().find(|line| line.starts_with('-')), Some(group));
        assert!(view.contains("[timestart] 430\n") && view.contains(" 605 -1"), "{view}");
    }
}

#[test]
fn it_holds_the_models_state() {
    let (table, (_, waveform)) = (Table::switch(), side_by_side(&Table::switch().dump(), SWITCH));
    let state = Table::read(
        &waveform.replace("$scope module model $end\n", "").replacen("$upscope $end\n", "", 1),
        &["compare"],
    );
    let offered: Vec<_> = (0..table.rows()).filter(|&row| table.0["out_0_valid"][row] == "1").collect();
    assert!(
        offered.len() > 10
            && offered.iter().all(|&row| state.0["output_0_fifo_0"][row] == table.0["out_0_data"][row])
    );
    assert!(waveform.contains("\nsSIZE_1 "));
}

#[test]
fn of_several_readings_it_shows_the_one_that_the_report_is_about() {
    let (usual, mirrored) = (Table::fabric(), first_on_the_left(Table::fabric(), 4, |name| name != "rst"));
    assert_eq!(side_by_side(&mirrored.dump(), FABRIC).1, side_by_side(&usual.dump(), FABRIC).1);
}

#[test]
fn a_failure_to_write_is_an_error() {
    let comparison = Comparison::new("d.vcd", ICARUS_SWITCH.as_bytes(), &setup(SWITCH).unwrap()).unwrap();
    let error = comparison.run(Some(("both.vcd", &mut &mut [0_u8; 100][..]))).unwrap_err();
    assert!(error.to_string().starts_with("both.vcd: cannot be written"), "{error}");
}
