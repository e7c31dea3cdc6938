//! Whose fault it is: the design's, the testbench's, or nobody's that the dump can show.

use serde_json::{Value, json};

use crate::rig::*;

/// A dump of `table` that begins at time 1000 or later.
fn late(table: &Table) -> String {
    let later = |line: &str| match line.strip_prefix('#') {
        Some(time) => format!("#{}\n", 1000 + time.parse::<u32>().unwrap()),
        None => format!("{line}\n"),
    };
    table.dump().lines().map(later).collect()
}

#[test]
fn a_right_design_is_never_blamed_wherever_its_dump_begins() {
    for (table, words, _) in blocks() {
        // Without the twin's second reset, which would excuse everything before it.
        let first = (0..table.rows()).rfind(|&row| table.0["rst"][row] == "1").unwrap();
        let mut refusals = 0;
        for row in first + 1..table.rows() {
            let rest = table.slice(row..table.rows());
            for verdict in [late(&rest), rest.dump()].map(|dump| verdict(dump, words)) {
                assert!(
                    verdict.starts_with("error: ") || verdict.contains("\nMATCH: "),
                    "row {row}: {verdict}"
                );
                refusals += usize::from(verdict.contains("may begin in mid-traffic"));
            }
        }
        assert!(refusals > 40, "{words}: {refusals}");
    }
}

#[test]
fn a_late_start_excuses_no_more_than_it_must() {
    let table = Table::switch();
    assert_says(table.slice(10..table.rows()).dump(), SWITCH, &["may begin in mid-traffic"]);
    assert_says(late(&table.slice(10..30).then(&table)), SWITCH, &[SWITCH_MATCHES, "20 cycles before"]);
    for (table, words, output) in blocks() {
        let spoilt = table.clone().with(output, 12, &inverted(&table.0[output][12]));
        let unreset = spoilt.slice(RESET_ROWS..14);
        assert_says(late(&spoilt), words, &["MISMATCH in cycle 10,"]);
        assert_says(unreset.replaced("rst", "spare").dump(), words, &["MISMATCH in cycle 10,"]);
        assert_says(late(&unreset), &format!("{words} no_reset=true"), &["MISMATCH in cycle 10,"]);
        // Only a switch shows on its pins that it is empty.
        for dump in [late(&unreset), unreset.dump()] {
            assert_says(dump, words, &[if words == SWITCH { "MISMATCH" } else { "may begin" }]);
        }
    }
}

#[test]
fn a_reset_before_the_dump_is_turned_off_proves_nothing() {
    let table = Table::switch();
    let off = format!("#0\n1{}\n#1\n$dumpoff\n$end\n#1000\n$dumpon\n", table.code("rst"));
    let dump = late(&table.slice(10..table.rows())).replace("#1000\n", &off);
    assert_says(dump, SWITCH, &["may begin in mid-traffic: it starts at 1 us"]);
}

#[test]
fn a_dump_that_says_it_was_cut_gets_no_verdict() {
    for (table, words, _) in blocks() {
        for notice in ["Dump file limit (700 bytes) exceeded.", "$dumplimit reached", "VCD truncated"] {
            let dump = format!("{}$comment {notice} $end\n", table.dump());
            assert_says(dump, &format!("{words} require_idle=false"), &["error: ", "says that it was cut"]);
        }
    }
}

#[test]
fn an_interface_is_busy_until_a_message_has_come_in_whole() {
    let mut table = Table::interface().slice(0..RESET_ROWS + 1);
    let idle = table.slice(RESET_ROWS..RESET_ROWS + 1).with("seen_address_strobe", 0, "0");
    table = table.slice(0..RESET_ROWS);
    // A write's reply that nobody awaits, so that no slot shows it.
    for packet in ["100000000", "100000000", "100000000", "111000000"] {
        table = table.then(&idle.clone().with("rx_valid", 0, "1").with("rx_data", 0, packet));
        let verdict = if packet == "111000000" { "MATCH: " } else { "ends in the middle" };
        assert_says(table.clone().then(&idle).dump(), INTERFACE, &[verdict]);
    }
}

#[test]
fn a_testbench_that_does_not_hold_its_packet_is_at_fault() {
    let fabric = per_port(|side, port, wire| format!("{side}_{port}_{wire}"));
    for (table, words) in [(Table::switch(), SWITCH), (fabric, FABRIC)] {
        let waits = |row: &usize| table.0["in_1_valid"][*row] == "1" && table.0["in_1_ready"][*row] == "0";
        let rows = (RESET_ROWS..table.rows()).filter(waits).map(|row| row + 1);
        let rows: Vec<usize> = rows.filter(|&row| table.0["rst"][row - 1..=row] == ["0", "0"]).collect();
        assert!(rows.len() > 5);
        for (row, name) in rows.iter().flat_map(|&row| [(row, "in_1_valid"), (row, "in_1_data")]) {
            let dump = table.clone().with(name, row, &inverted(&table.0[name][row])).dump();
            let headline = format!("TESTBENCH AT FAULT in cycle {},", row - RESET_ROWS);
            assert_says(&dump, words, &[&headline, name, "the testbench breaks link-hold"]);
            let json: Value = serde_json::from_str(&run(dump.as_bytes(), words).unwrap().to_json()).unwrap();
            let mismatch = &json["mismatch"];
            let found = json!([json["passed"], mismatch["at_fault"], mismatch["signals"][0]["rule"]]);
            assert_eq!(found, json!([false, "testbench", "link-hold"]));
        }
    }
}

#[test]
fn a_stalled_interface_is_owed_the_links_rule() {
    let table = Table::interface();
    let idle = table.slice(RESET_ROWS..RESET_ROWS + 1).with("seen_address_strobe", 0, "0");
    let offer = |packet: &str| idle.clone().with("rx_valid", 0, "1").with("rx_data", 0, packet);
    // Two reads, of 12 packets. The second finds the only slot taken, since the bus is never granted.
    let mut read = ["100000000"; 12];
    (read[1], read[2], read[3], read[7]) = ("101000100", "101000100", "000100000", "000010000");
    let mut table =
        read.iter().cycle().take(18).fold(table.slice(0..RESET_ROWS), |all, packet| all.then(&offer(packet)));
    let words = format!("{INTERFACE} receive_slots=1 when_full=stall");
    // The design is made to do what the model does.
    for _ in 0..table.rows() {
        let json: Value = serde_json::from_str(
            &run(table.dump().as_bytes(), &format!("{words} require_idle=false")).unwrap().to_json(),
        )
        .unwrap();
        for signal in json["mismatch"]["signals"].as_array().into_iter().flatten() {
            let row = RESET_ROWS + json["mismatch"]["cycle"].as_u64().unwrap() as usize;
            table = table.with(signal["signal"].as_str().unwrap(), row, signal["model"].as_str().unwrap());
        }
    }
    let last = table.rows() - 1;
    assert_eq!(table.0["rx_ready"][last - 1], "0");
    assert_says(table.with("rx_valid", last, "0").dump(), &words, &["TESTBENCH AT FAULT", "link-hold"]);
}

#[test]
fn inputs_with_edge_is_advised_only_if_it_helps() {
    for (table, words, output) in blocks() {
        for row in RESET_ROWS..40 {
            let verdict =
                verdict(table.clone().with(output, row, &inverted(&table.0[output][row])).dump(), words);
            assert!(!verdict.contains("--inputs-with-edge"), "row {row}: {verdict}");
        }
        assert_says(table.dump(), &format!("{words} inputs_with_edge=true"), &["without --inputs-with-edge"]);
    }
}
