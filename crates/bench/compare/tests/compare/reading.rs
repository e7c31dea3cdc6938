//! The ways in which a VCD can be written, and miswritten.

use std::io::{self, Read};

use crate::rig::*;

/// The switch's dump, with more `declarations`, and more `changes` at time 55.
fn with_extras(declarations: &str, changes: &str) -> String {
    let dump = Table::switch().dump().replacen("$upscope", &format!("{declarations}$upscope"), 1);
    dump.replace("#55\n", &format!("#55\n{changes}"))
}

#[test]
fn the_order_of_changes_at_an_edge_does_not_matter() {
    let table = Table::switch();
    for place in [|_| 0, |_| usize::MAX, |row| row % 4] {
        assert_says(table.dump_with(place), SWITCH, &[SWITCH_MATCHES]);
    }
    // Nor does a time that is written twice, with the edge after the second.
    let dump = table.dump_with(|_| usize::MAX);
    let mut time = "";
    let again = dump.lines().map(|line| {
        time = if line.starts_with('#') { line } else { time };
        if line == "1!" { format!("{time}\n1!\n") } else { format!("{line}\n") }
    });
    assert_says(again.collect::<String>(), SWITCH, &[SWITCH_MATCHES]);
}

#[test]
fn inputs_that_the_edge_sees_at_once_need_a_flag_which_is_suggested() {
    let mut table = Table::switch();
    for (name, column) in &mut table.0 {
        if name == "rst" || name.starts_with("in_") != name.ends_with("ready") {
            column.insert(0, column[0].clone());
            column.pop();
        }
    }
    assert_says(table.dump(), SWITCH, &["error: ", "matches to the end", "give --inputs-with-edge"]);
    assert_says(table.dump(), &format!("{SWITCH} inputs_with_edge=true"), &[SWITCH_MATCHES]);
}

#[test]
fn any_timescale_gives_the_right_time() {
    let dump = Table::switch().with("in_0_ready", 49, "x").dump();
    for (timescale, time) in
        [("1ns", "500 ns"), ("\n 10 ps\n", "5 ns"), ("100 s", "50000 s"), ("2fs", "1 ps")]
    {
        assert_says(dump.replace("1ns", timescale), SWITCH, &[&format!("ends at {time} (")]);
    }
    assert_says(dump.replace("$timescale 1ns $end", ""), SWITCH, &["ends at #500 ("]);
    assert_says(dump.replace("1ns", "1 week"), SWITCH, &["error: d.vcd:1: `1week` is not a timescale"]);
}

#[test]
fn white_space_and_case_are_free() {
    let dump = Table::switch().dump();
    for other in [
        dump.replace('\n', "\r\n"),
        dump.replace('\n', " \t"),
        dump.replace("\nb", "\nB").replace('x', "X"),
        dump.replace("\n1!", "\nb1 !").replace("\n0!", "\n0 !"),
        format!("\u{feff}{dump}"),
    ] {
        assert_says(other, SWITCH, &[SWITCH_MATCHES]);
    }
}

#[test]
fn shortened_vectors_extend_by_their_first_digit() {
    let table = Table::switch();
    let row = (0..).find(|&row| table.0["out_0_valid"][row] == "1").unwrap();
    for (short, long) in [
        ("11", "0x003"),
        ("x1", "0bxxxxxxxx1"),
        ("z0", "0bzzzzzzzz0"),
        ("0x", "0b00000000x"),
        ("HL", "0x002"),
        ("UW-", "0bxxxxxxxxx"),
    ] {
        assert_says(
            table.clone().with("out_0_data", row, short).dump(),
            SWITCH,
            &[&format!("design {long},")],
        );
    }
}

#[test]
fn other_variables_and_sections_are_passed_over() {
    let declarations = "$var real 64 r1 load $end\n$var string 0 $ state $end\n$var event 1 #1 tick $end\n\
                        $attrbegin misc 07 x 1 $end\n$var wire 0 $end null [-1:0] $end\n$comment $var $end\n\
                        $var wire 2 a_long_code \\odd.name[1] [1:0] $end\n";
    let changes = "r1.5e-3 r1\nRnan r1\nsIDLE $\ns $\n1#1\nb $end\n$comment #1 1! $end\n$dumpall 0! bUH a_long_code $end\n";
    assert_says(with_extras(declarations, changes), SWITCH, &[SWITCH_MATCHES]);
}

#[test]
fn huge_lines_are_passed_over() {
    let huge = "10".repeat(3_000_000);
    let declarations = format!("$comment {huge} $end\n$var wire 6000000 w wide $end\n");
    let dump = with_extras(&declarations, &format!("b{huge} w\n"));
    assert_says(&dump, SWITCH, &[SWITCH_MATCHES]);
    assert_says(&dump, &format!("{SWITCH} @in_0_valid=wide[0]"), &["limits are 1 and 1048576"]);
}

#[test]
fn the_size_of_reads_does_not_matter() {
    struct Dribble<'a>(&'a [u8], usize);
    impl Read for Dribble<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            (&mut self.0).take(self.1 as u64).read(buffer)
        }
    }
    for size in [1, 2, 7] {
        let report = run(Dribble(GHDL_SWITCH_BUG.as_bytes(), size), SWITCH).unwrap();
        assert_eq!(report.to_string(), verdict(GHDL_SWITCH_BUG, SWITCH));
    }
}

#[test]
fn a_bad_change_is_named_with_its_line() {
    let line = 2 + with_extras("", "").lines().position(|line| line == "#55").unwrap();
    let data = Table::switch().code("in_0_data");
    for (changes, cause) in [
        ("#54\n", "time goes back, from #55 to #54"),
        ("#5.5.5\n", "`#5.5.5` is not a time"),
        ("#18446744073709551616\n", "`#18446744073709551616` is not a time"),
        ("#\n", "`#` is not a time"),
        ("1?\n", "no variable has the code `?`"),
        ("b102 !\n", "`b102` is not a value change"),
        ("\u{1b}[2J\n", "`\u{fffd}[2J` is not a value change"),
        ("b1\n", "this value lacks the code"),
        ("r1.0 !\n", "a real or a string"),
        ("1\0!\n", "there are binary data"),
        (&format!("b1000000000 {data}\n"), "a value of 10 bits is given to a variable of 9"),
        (&format!("b {data}\n"), "a value of 0 bits"),
    ] {
        assert_says(with_extras("", changes), SWITCH, &[&format!("error: d.vcd:{line}: {cause}")]);
    }
    assert_says(with_extras("", "0!\n1!\n"), SWITCH, &["at 55 ns the clock has a pulse that takes no time"]);
}

#[test]
fn a_bad_declaration_is_named_with_its_line() {
    for (text, cause) in [
        ("$var wire wide ! a $end\n", "a `$var` needs"),
        ("$var wire 1 ! $end\n", "a `$var` needs"),
        ("$var wire 1 ! a $var\n", "a declaration lacks its `$end`"),
        ("$upscope $end\n", "no scope is open"),
        ("$end\n", "this `$end` ends nothing"),
        ("module tb;\n", "not a VCD: `module`"),
        ("$scope module tb $end\n", "the file is truncated"),
        ("$comment never ended\n", "the file is truncated"),
    ] {
        assert_says(format!("$date today $end\n{text}"), SWITCH, &[&format!("error: d.vcd:2: {cause}")]);
    }
}

#[test]
fn other_formats_are_recognised() {
    assert_says(b"GHDLwave\n\x10\0\x01", SWITCH, &["a GHW file"]);
    assert_says(b"\xfd7zXZ\0", SWITCH, &["an xz file"]);
    assert_says("", SWITCH, &["error: d.vcd: is empty"]);
    assert!(
        run(io::repeat(0), SWITCH).unwrap_err().cause().contains("binary data"),
        "endless zeros must end"
    );
}
