//! Every wire that matters is compared, no other is, and nothing passes without evidence.

use serde_json::{Value, json};

use crate::rig::*;

/// The cycle and signal of the mismatch, if there is one.
fn mismatch(table: &Table, words: &str) -> Option<(u64, String)> {
    let json: Value = serde_json::from_str(&run(table.dump().as_bytes(), words).unwrap().to_json()).unwrap();
    let mismatch = &json["mismatch"];
    assert_eq!(json["passed"], mismatch.is_null());
    Some((mismatch["cycle"].as_u64()?, mismatch["signals"][0]["signal"].as_str()?.into()))
}

/// Spoils one wire of `name` in each `stride`-th cycle, a different wire each time. `blamed` gives,
/// for a row and a bit, the signal that must then be wrong.
fn spoil(
    (table, words, stride): (&Table, &str, usize),
    name: &str,
    is_output: bool,
    blamed: impl Fn(usize, usize) -> Option<String>,
) {
    let mut caught = 0;
    for row in (RESET_ROWS..table.rows()).step_by(stride) {
        let mut digits = table.0[name][row].clone();
        let bit = row / stride % digits.len();
        let at = digits.len() - 1 - bit;
        let spoilt =
            if is_output && row % 3 > 0 { inverted(&digits[at..=at]) } else { ["x", "z"][row % 2].into() };
        digits.replace_range(at..=at, &spoilt);
        let expected = blamed(row, bit).filter(|_| table.0["rst"][row] == "0");
        let expected = expected.map(|signal| ((row - RESET_ROWS) as u64, signal));
        caught += usize::from(expected.is_some());
        assert_eq!(mismatch(&table.clone().with(name, row, &digits), words), expected, "{name} in row {row}");
    }
    assert!(caught > 0, "{name} never matters");
}

#[test]
fn each_wire_of_a_switch_counts_just_when_it_matters() {
    let table = Table::switch();
    for name in table.0.keys().filter(|name| *name != "rst") {
        let (link, wire) = name.rsplit_once('_').unwrap();
        let is_out = link.starts_with("out");
        let always = wire == "valid" || wire == "ready" && !is_out;
        let matters = |row: usize| always || table.0[&format!("{link}_valid")][row] == "1";
        spoil((&table, SWITCH, 1), name, is_out != (wire == "ready"), |row, _| {
            matters(row).then(|| name.clone())
        });
    }
}

#[test]
fn each_wire_of_a_fabric_is_blamed_on_its_port() {
    let table = Table::fabric();
    for name in table.0.keys().filter(|name| *name != "rst") {
        let (side, wire) = name.split_once('_').unwrap();
        let always = wire == "valid" || name == "in_ready";
        spoil((&table, FABRIC, 1), name, (side == "out") != (wire == "ready"), |row, bit| {
            let port = if wire == "data" { bit / 9 } else { bit };
            let is_valid = table.0[&format!("{side}_valid")][row].as_bytes()[3 - port] == b'1';
            (always || is_valid).then(|| format!("{side}_{port}_{wire}"))
        });
    }
}

#[test]
fn each_control_wire_of_an_interface_counts_always() {
    let table = interface_ports();
    let inputs =
        ["seen_address_strobe", "seen_data_strobe", "seen_grant", "seen_ack", "done_ack", "rx_valid"];
    let outputs =
        ["selected", "ack", "request", "address_strobe", "data_strobe", "done", "tx_valid", "rx_ready"];
    for name in inputs.into_iter().chain(outputs) {
        spoil((&table, INTERFACE, 7), name, outputs.contains(&name), |_, _| Some(name.into()));
    }
}

#[test]
fn an_interfaces_data_count_only_with_their_strobes() {
    let table = interface_ports();
    let high = |name: &str, row: usize| table.0[name][row].contains('1');
    let check = |name: &str, is_output, matters: &dyn Fn(usize) -> bool| {
        spoil((&table, INTERFACE, 1), name, is_output, |row, _| matters(row).then(|| name.into()));
    };
    check("status", true, &|row| high("ack", row));
    check("tx_data", true, &|row| high("tx_valid", row));
    check("tx_ready", false, &|row| high("tx_valid", row));
    check("rx_data", false, &|row| high("rx_valid", row));
    check("bus_status", false, &|row| high("data_strobe", row) && high("seen_ack", row));
    // No word or beat of this traffic is zero.
    check("ad", true, &|row| high("ad", row));

    let first = |name| (RESET_ROWS..).find(|&row| high(name, row)).unwrap();
    let blames = |name: &str, row, digits: &str| {
        mismatch(&table.clone().with(name, row, digits), INTERFACE).is_some_and(|(_, signal)| signal == name)
    };
    // Module 2 is the first to be done.
    let statuses = |module: usize| format!("{:033b}", 1_u64 << (3 * module));
    assert!(blames("done_statuses", first("done"), &statuses(2)));
    assert!(!blames("done_statuses", first("done"), &statuses(3)));
    let answered = (0..).find(|&row| high("data_strobe", row) && high("seen_ack", row)).unwrap();
    assert!(blames("bus_status", answered, "110"), "6 is no status");
}

#[test]
fn only_the_lanes_in_use_must_be_known() {
    let table = interface_ports();
    let rows = |name: &'static str| {
        table.0[name].iter().enumerate().filter(|(_, level)| *level == "1").map(|(row, _)| row)
    };
    let blames = |row: usize, at: usize| {
        let mut digits = table.0["bus_ad"][row].clone();
        digits.replace_range(at..=at, "x");
        mismatch(&table.clone().with("bus_ad", row, &digits), INTERFACE).is_some()
    };
    assert!(rows("seen_address_strobe").all(|row| blames(row, 20)));
    let two_byte_write = rows("seen_data_strobe").nth(1).unwrap();
    assert_eq!([15, 16, 31, 32].map(|at| blames(two_byte_write, at)), [false, true, true, false]);
    // Of the server's write and read, only the read takes data, and only once.
    assert_eq!(rows("seen_ack").filter(|&row| blames(row, 0)).count(), 1);
}

#[test]
fn a_report_has_both_values_and_the_cycles_before() {
    let table = Table::switch();
    let row = (10..).find(|&row| table.0["out_1_valid"][row] == "1").unwrap();
    let model = format!("0x{:03x}", u16::from_str_radix(&table.0["out_1_data"][row], 2).unwrap());
    let (dump, cycle) = (table.with("out_1_data", row, "1010xzzzz").dump(), row - RESET_ROWS);
    let cycles = format!("{:>5}{:>5}{cycle:>5}\n", cycle - 2, cycle - 1);
    let values = format!("out_1_data: design 0b1010xzzzz, model {model}");
    assert_says(&dump, &format!("{SWITCH} context=2"), &[&values, &cycles, "> out_1_data", "1xz\n>   model"]);

    let json: Value = serde_json::from_str(&run(dump.as_bytes(), SWITCH).unwrap().to_json()).unwrap();
    let time = 10 * row + 10;
    let line = 1 + dump.lines().position(|line| line == format!("#{time}")).unwrap();
    let signal =
        json!({ "signal": "out_1_data", "dumped_as": "out_1_data", "design": "0b1010xzzzz", "model": model });
    assert_eq!(
        json["mismatch"],
        json!({ "cycle": cycle, "time": format!("{time} ns"), "line": line, "at_fault": "design", "signals": [signal] })
    );
    assert_eq!(json["cycles"], cycle);
}

#[test]
fn no_edge_or_no_traffic_is_no_pass() {
    let table = Table::switch();
    assert_says(table.dump().replace("\n1!\n", "\n"), SWITCH, &["error: d.vcd: no clock edge: `clk`"]);
    assert_says(table.slice(0..4).dump(), SWITCH, &["error: d.vcd: no traffic", "in 2 cycles"]);
}

#[test]
fn a_dump_cut_at_any_byte_is_no_plain_pass_unless_it_is_whole_lines_and_idle() {
    let mut plain_passes = 0;
    for length in 0..ICARUS_SWITCH.len() {
        let (cut, verdict) = (&ICARUS_SWITCH[..length], verdict(&ICARUS_SWITCH[..length], SWITCH));
        assert!(!verdict.contains("MISMATCH"), "at {length}: {verdict}");
        let is_whole = cut.ends_with('\n') || ICARUS_SWITCH[length..].starts_with('\n');
        assert!(is_whole || verdict.starts_with("error: d.vcd"), "at {length}: {verdict}");
        if let Some((_, counts)) = verdict.split_once("MATCH: ") {
            let numbers: Vec<&str> = counts.split(' ').filter(|word| word.parse::<u32>().is_ok()).collect();
            assert_eq!(numbers[1], numbers[2], "at {length}, packets are still inside");
            plain_passes += 1;
        }
    }
    assert!(plain_passes > 0);
}

#[test]
fn an_end_in_mid_message_is_an_error_or_on_request_a_warning() {
    for (table, words) in
        [(Table::switch(), SWITCH), (Table::fabric(), FABRIC), (Table::interface(), INTERFACE)]
    {
        let dump = table.slice(0..14).dump();
        assert_says(&dump, &format!("{words} require_idle=false"), &["MATCH SO FAR: 12 cycles", "warning"]);
        assert_says(&dump, words, &["error: d.vcd: the dump ends in the middle"]);
        assert_says(table.dump(), &format!("{words} require_idle=true"), &["MATCH: "]);
    }
}

#[test]
fn a_mismatch_before_the_cut_is_still_reported() {
    assert_says(&GHDL_SWITCH_BUG[..GHDL_SWITCH_BUG.len() - 2], SWITCH, &["MISMATCH in cycle 46"]);
    assert_says(format!("{ICARUS_SWITCH}b10"), SWITCH, &["truncated", "Up to there, 120 cycles matched"]);
}
