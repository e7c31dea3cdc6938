//! Simulators' dialects of VCD, gzip, and FST.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::rig::*;

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::default());
    packer.write_all(bytes.as_ref()).unwrap();
    packer.finish().unwrap()
}

fn each_line(dump: &str, edit: impl Fn(&str) -> String) -> String {
    dump.lines().map(|line| edit(line) + "\n").collect()
}

fn migen(dump: &str) -> String {
    let text = each_line(dump, |line| match line {
        "$enddefinitions $end" => "$dumpvars\n$end".into(),
        "#0" => line.into(),
        _ if line.starts_with('#') => format!("{line}.0"),
        _ if line.starts_with('$') && !line.starts_with("$var") => String::new(),
        _ => line.replace(" clk", " sys_clk"),
    });
    // It writes the initial values last.
    text + "0!\n"
}

fn pymtl(dump: &str) -> String {
    each_line(dump, |line| match line.split_at(1) {
        ("b", rest) => format!("b0b{rest}"),
        (digit @ ("0" | "1" | "x"), code) => format!("b0b{digit} {code}"),
        _ => line.into(),
    })
}

#[test]
fn a_dialect_changes_no_verdict() {
    let dialects: [fn(&str) -> String; 9] = [
        migen,
        pymtl,
        |dump| dump.replace("#0\n", "$dumpvars\n#0\n"),
        |dump| dump.replace("#0\n", "#0\n$dumpvars\n"),
        |dump| dump.replace("$enddefinitions $end\n", ""),
        |dump| dump.replace("1ns", "0.001fs").replace("#55\n", "#55\n$end\n"),
        |dump| dump.trim_end().into(),
        |dump| dump.replace("\nb0", "\nb000"),
        |dump| each_line(dump, |line| if line.starts_with('#') { format!("{line}.25") } else { line.into() }),
    ];
    for (table, words, output) in blocks() {
        let words = words.replace("scope=tb.dut", "");
        let spoilt = table.clone().with(output, 30, &inverted(&table.0[output][30]));
        for dialect in dialects {
            assert_says(dialect(&table.dump()), &words, &["MATCH: "]);
            assert_says(dialect(&spoilt.dump()), &words, &["MISMATCH in cycle 28,"]);
        }
    }
}

#[test]
fn the_first_edge_counts_when_the_initial_values_have_no_time() {
    let table = Table::switch().renamed(|name| (name != "rst").then(|| name.into()));
    let is_busy = |&row: &usize| table.0["in_0_valid"][row] == "1" || table.0["in_1_valid"][row] == "1";
    let dump = table.slice((RESET_ROWS..).find(is_busy).unwrap()..table.rows()).dump();
    let simvision = dump.replace("#0\n1!\n", "$dumpvars\n").replace("#5\n0!\n", "0!\n$end\n");
    assert_says(&simvision, SWITCH, &["MATCH: "]);
    assert_eq!(verdict(simvision, SWITCH), verdict(dump, SWITCH));
}

#[test]
fn decimals_give_the_right_time() {
    let dump = Table::switch().with("in_0_ready", 49, "x").dump();
    assert_says(dump.replace("1ns", "0.001fs"), SWITCH, &["ends at 500 as"]);
    assert_says(dump.replace("1ns", "2.5 ns"), SWITCH, &["ends at 1250 ns"]);
    assert_says(dump.replace("#500\n", "#495.5\n"), SWITCH, &["ends at 495.5 ns"]);
}

#[test]
fn a_last_line_without_its_end_counts_only_if_it_must_be_whole() {
    let dump = Table::switch().dump();
    for last in ["0c1", "#12", "b0", "$du"] {
        assert_says(format!("{dump}{last}"), SWITCH, &["the file is truncated"]);
    }
    assert_says(format!("{dump}0c10"), SWITCH, &[SWITCH_MATCHES]);
}

#[test]
fn gzip_is_told_by_content_and_must_be_whole() {
    let (first, second) = ICARUS_SWITCH.split_at(2000);
    assert_says([gzip(first), gzip(second)].concat(), SWITCH, &[SWITCH_MATCHES]);
    assert_says(gzip(VERILATOR_SHAPES_FST), "block=switch scope=dut", &[SWITCH_MATCHES]);
    for dump in [ICARUS_SWITCH, GHDL_SWITCH_BUG] {
        let mut packed = gzip(dump);
        assert_eq!(verdict(&packed, SWITCH), verdict(dump, SWITCH));
        for length in (2..packed.len()).rev().step_by(3) {
            assert_says(&packed[..length], SWITCH, &["error: d.vcd", "truncated"]);
        }
        let checksum = packed.len() - 8;
        packed[checksum] ^= 1;
        assert_says(packed, SWITCH, &["error: d.vcd: cannot be read"]);
    }
}

#[test]
fn an_fst_gets_the_verdict_of_its_vcd() {
    for scope in ["dut", "falling", "rising", "packed_falling", "packed_rising", "arrays", "bits"] {
        assert_says(VERILATOR_SHAPES_FST, &format!("block=switch scope={scope}"), &[SWITCH_MATCHES]);
    }
    assert_says(GHDL_SWITCH_BUG_FST, "block=switch", &["MISMATCH in cycle 46, which ends at 1940 ns\n"]);
    assert_says(ICARUS_GAP_FST, "block=switch scope=dut", &["hides the inputs from 1010 ns"]);
}

#[test]
fn a_cut_fst_gets_no_verdict() {
    for dump in [VERILATOR_SHAPES_FST, GHDL_SWITCH_BUG_FST] {
        for length in 17..dump.len() {
            assert_says(&dump[..length], "block=switch", &["error: d.vcd: the file is truncated"]);
        }
    }
}
