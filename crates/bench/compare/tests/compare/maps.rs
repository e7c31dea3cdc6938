//! Map files.

use multiplus_compare::{Comparison, MAX_MAP_BYTES, Setup};

use crate::rig::*;

pub const MAP: &str = r#"block = "switch"
scope = "tb.dut"
reset = "clear"
reset_active = "high"
fifo_depth = 0x10
require_idle = true

[signals]
clk = "clk"
in_valid = "s{n}_valid"  # every port
in_data = "s{n}_data[8], s{n}_data[7:0]"
in_0_ready = "s0_ready"
in_1_ready = "s1_ready"
"#;

pub fn mapped_dump() -> String {
    Table::switch().replaced("in_", "s").replaced("rst", "clear").dump()
}

fn verdict_with(map: &[u8], flags: &[(&str, &str)]) -> String {
    let mut setup = Setup::default();
    let report = setup.read_map("m.toml", map).and_then(|()| {
        flags.iter().try_for_each(|(key, value)| setup.set(key, value))?;
        Comparison::new("d.vcd", mapped_dump().as_bytes(), &setup)?.run(None)
    });
    report.map_or_else(|error| error.to_string(), |report| report.to_string())
}

#[test]
fn a_map_says_everything_and_flags_override_it() {
    assert!(verdict_with(MAP.as_bytes(), &[]).ends_with(SWITCH_MATCHES));
    let utf_16: Vec<u8> = format!("\u{feff}{MAP}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(verdict_with(&utf_16, &[]).ends_with(SWITCH_MATCHES));
    assert!(verdict_with(MAP.as_bytes(), &[("fifo_depth", "1")]).contains("MISMATCH"));
}

#[test]
fn a_bad_map_is_named_with_its_line() {
    for (from, to, expected) in [
        ("\"switch\"", "\"router\"", "m.toml:1: `router` is not one of switch, fabric, arbiter, interface"),
        ("tb.dut\"", "tb.dut", "m.toml:2: not TOML"),
        ("tb.dut", "top", "m.toml:2: the dump has no scope `top`"),
        ("fifo_depth", "fifo_dept", "m.toml:5: `fifo_dept` is not a key"),
        ("0x10", "-1", "m.toml:5: `-1` is not a number"),
        ("0x10", "[1]", "m.toml:5: expected a string"),
        ("true", "1", "m.toml:6: `1` is not one of true, false"),
        ("s{n}_valid", "t{n}_valid", "m.toml:10: `tb.dut` has no signal `t0_valid`"),
        ("[7:0]", "[6:0]", "m.toml:11: `s0_data[8],s0_data[6:0]` has 8 bits"),
        ("block = \"switch\"", "", "--block: give switch, fabric, arbiter or interface"),
    ] {
        let verdict = verdict_with(MAP.replacen(from, to, 1).as_bytes(), &[]);
        assert!(verdict.starts_with(expected), "expected {expected:?} in {verdict}");
    }
    assert_eq!(verdict_with(b"\n\xff", &[]), "m.toml:2: is not UTF-8 text");
    assert!(verdict_with(&vec![b' '; MAX_MAP_BYTES + 1], &[]).contains("limit of 1 MiB"));
    assert!(verdict_with(format!("a = {}", "[".repeat(100_000)).as_bytes(), &[]).starts_with("m.toml:1"));
}
