//! Finding scopes and ports.

use std::fmt::Write;

use multiplus_fabric::Fabric;
use multiplus_message::Packet;
use multiplus_route::Cube;

use crate::rig::*;

#[test]
fn a_fabrics_ports_are_found_in_every_style() {
    let styles: [fn(&str, usize, &str) -> String; 9] = [
        |side, port, wire| format!("{side}_{port}_{wire}"),
        |side, port, wire| format!("{side}{port}_{wire}_i").to_uppercase(),
        |side, port, wire| format!("io_{side}_{port}_{wire}"),
        |side, port, wire| format!("{side}_{wire}_{port}"),
        |side, port, wire| format!("{side}_{wire}{port}"),
        |side, port, wire| format!("{side}_{wire}({port})"),
        |side, port, wire| format!("{side}_{wire} [{port}]"),
        |side, port, wire| format!("\\{side}_{wire}[{port}] {}", if wire == "data" { "[8:0]" } else { "" }),
        |side, port, wire| format!("{side}[{port}].{wire}"),
    ];
    for style in styles {
        assert_says(per_port(style).dump(), FABRIC, &[FABRIC_MATCHES, "4 ports"]);
    }
}

#[test]
fn arrays_and_interfaces_may_be_scopes() {
    let scoped = |style: fn(&str, usize, &str) -> String| {
        let nest = |line: &str| match line.split_once('/') {
            Some((start, end)) => {
                let (start, scope) = start.rsplit_once(' ').unwrap();
                format!("$scope struct {scope} $end {start} {end} $upscope $end\n")
            }
            None => format!("{line}\n"),
        };
        per_port(style).dump().lines().map(nest).collect::<String>()
    };
    assert_says(scoped(|side, port, wire| format!("{side}_{wire}/[{port}]")), FABRIC, &[FABRIC_MATCHES]);
    assert_says(scoped(|side, port, wire| format!("{side}[{port}]/{wire}")), FABRIC, &[FABRIC_MATCHES]);
}

#[test]
fn in_an_ascending_vector_port_0_is_on_the_left() {
    let mut table = Table::fabric();
    for (name, column) in Table::fabric().0.iter().filter(|(name, _)| *name != "rst") {
        let reversed = |digits: &str| {
            String::from_utf8(digits.as_bytes().rchunks(digits.len() / 4).flatten().copied().collect())
                .unwrap()
        };
        table = table.derived(&format!("{name}[0:{}]", column[0].len() - 1), name, reversed);
        table.0.remove(name);
    }
    assert_says(table.dump(), FABRIC, &[FABRIC_MATCHES]);
}

#[test]
fn a_vector_may_be_dumped_bit_by_bit() {
    for (mut table, name, words) in
        [(Table::switch(), "out_0_data", SWITCH), (Table::fabric(), "in_data", FABRIC)]
    {
        let width = table.0[name][0].len();
        for bit in 0..width {
            table = table
                .derived(&format!("{name} [{bit}]"), name, |digits| digits[width - 1 - bit..][..1].into());
        }
        table.0.remove(name);
        assert_says(table.dump(), words, &["MATCH: "]);
    }
}

#[test]
fn a_port_may_be_renamed_inverted_sliced_joined_or_constant() {
    let table = Table::switch()
        .derived("stall", "in_0_ready", inverted)
        .derived("parity", "in_1_data", |digits| digits[..1].into())
        .derived("bus [19:8]", "in_1_data", |digits| format!("x{}zzz", &digits[1..]))
        .renamed(|name| (name != "in_0_ready" && name != "in_1_data").then(|| name.replace("out_", "m")));
    let names =
        "@in_0_ready=!stall @in_1_data=parity,bus[18:11] @out_valid=m{n}_valid @out_data=tb.dut.m{n}_data";
    assert_says(table.dump(), &format!("{SWITCH} {names} @out_ready=m{{n}}_ready"), &[SWITCH_MATCHES]);
    assert_says(table.dump(), &format!("{SWITCH} {names} @out_ready=1"), &["MISMATCH", "(from "]);
    assert_says(
        table.dump(),
        &format!("{SWITCH} {names} @out_ready=0 @in_1_data=bus[20:12]"),
        &["not a slice of [19:8]"],
    );
}

#[test]
fn a_missing_or_unfit_signal_is_explained() {
    let dump = Table::switch().replaced("in_1_ready", "in_1_rdy").dump();
    let missing = "error: d.vcd: `tb.dut` has no signal `in_1_ready`. It has: ";
    assert_says(&dump, SWITCH, &[missing, "`in_1_rdy`", "--signal in_1_ready=NAME"]);
    assert_says(&dump, "block=switch scope=tb", &["Scopes that have it: `tb.dut`"]);
    assert_says(
        &dump,
        "block=switch scope=tb.uut",
        &["--scope: the dump has no scope `tb.uut`; it has `tb.dut`"],
    );

    let dump = Table::switch().dump();
    for (words, cause) in [
        ("@in_0_valid=nothing", "--signal in_0_valid: `tb.dut` has no signal `nothing`"),
        ("@in_0_vaild=rst", "--signal in_0_vaild: the block has no port `in_0_vaild`"),
        ("@in_0_valid=in_0_data", "`in_0_data` has 9 bits, and in_0_valid needs 1"),
        ("@out_0_ready=2", "the constant is too great"),
        ("@in_0_ready=1", "in_0_ready is an output, so it cannot be a constant"),
        ("ports=4", "--ports: the switch has no `ports`"),
        ("fifo_depth=0", "--fifo-depth: `0` is not a number from 1 to 4096"),
    ] {
        assert_says(&dump, &format!("{SWITCH} {words}"), &["error: ", cause]);
    }
    let narrow = Table::switch().derived("in_0_data", "in_0_data", |digits| digits[1..].into()).dump();
    assert_says(narrow, SWITCH, &["error: d.vcd:5: `in_0_data` has 8 bits, and in_0_data needs 9"]);
    assert_says(dump.replace("wire 1 ! clk", "real 1 ! t"), &format!("{SWITCH} clock=t"), &["is a real"]);
}

#[test]
fn a_fabrics_size_must_agree_with_the_dump() {
    let table = Table::fabric();
    assert_says(table.dump(), &format!("{FABRIC} ports=4"), &[FABRIC_MATCHES]);
    assert_says(
        table.dump(),
        &format!("{FABRIC} ports=2"),
        &["--ports: the dump's fabric has 4 ports, not 2"],
    );
    assert_says(table.dump(), &format!("{FABRIC} ports=8"), &["`in_valid` has 4 bits, and in_valid needs 8"]);
    let three = table.derived("in_valid", "in_valid", |digits| digits[1..].into());
    assert_says(three.dump(), FABRIC, &["a fabric cannot have 3 ports"]);
}

#[test]
fn names_that_could_mean_two_things_are_refused() {
    let dump = Table::switch().dump();
    let with = |extra: &str| dump.replacen("$upscope", &format!("{extra} $upscope"), 1);
    assert_says(with("$var wire 1 ? in_0_valid $end"), SWITCH, &["`in_0_valid` is declared twice"]);
    assert_says(with("$var wire 1 ! clk $end $var wire 1 ? IN_0_VALID $end"), SWITCH, &[SWITCH_MATCHES]);
    let nested = with("$scope module dut $end $upscope $end");
    assert_says(&nested, "block=switch scope=dut", &["`dut` could be any of"]);
    assert_says(&nested, "block=switch scope=/tb/dut", &[SWITCH_MATCHES]);
    assert_says(&nested, "block=switch scope=TOP.tb.dut", &[SWITCH_MATCHES]);
}

/// The dump of a model with one message in it, whose packets have ten wires.
#[test]
fn wide_packets_are_read_across_words() {
    const PORTS: usize = 512;
    let (mut fabric, mut table) = (Fabric::new(Cube::new(PORTS).unwrap(), 2), Table(Default::default()));
    let mut message = [499_u16, 0, 0, 0x155].map(Packet::new).into_iter().peekable();
    for _ in 0..30 {
        let offered = message.peek().copied();
        fabric.offer(6, offered);
        fabric.settle();
        let mut column = |name: &str, width: usize, value: &dyn Fn(usize) -> u16| {
            let mut digits = String::new();
            (0..PORTS).rev().for_each(|port| write!(digits, "{:0width$b}", value(port)).unwrap());
            table.0.entry(name.into()).or_default().push(digits);
        };
        column("in_valid", 1, &|port| (port == 6 && offered.is_some()).into());
        column("in_data", 10, &|_| offered.unwrap_or_default().wires(9));
        column("in_ready", 1, &|port| fabric.source_ready(port).into());
        column("out_valid", 1, &|port| fabric.arriving(port).is_some().into());
        column("out_data", 10, &|port| fabric.arriving(port).unwrap_or_default().wires(9));
        column("out_ready", 1, &|_| 1);
        message.next_if(|_| fabric.source_ready(6));
        fabric.tick();
    }
    assert_says(table.dump(), FABRIC, &["512 ports", "MATCH: 30 cycles, 4 packets in, 4 out"]);
    let zeros = table.derived("out_data", "out_data", |digits| digits.replace('1', "0"));
    assert_says(zeros.dump(), FABRIC, &["out_499_data (from out_data): design 0x000, model 0x206"]);
}

#[test]
fn a_switch_takes_its_width_from_the_dump() {
    let mut table = Table::switch();
    for name in ["in_0_data", "in_1_data", "out_0_data", "out_1_data"] {
        table = table.derived(name, name, |digits| format!("{}00{}", &digits[..1], &digits[1..]));
    }
    // The first message is from input 1, whose number now belongs two wires higher.
    assert_says(table.dump(), SWITCH, &["10 data bits", "MISMATCH", "_data: design 0x"]);
}
