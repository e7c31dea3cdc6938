//! A vector means the same however it is dumped.

use crate::rig::*;

/// A way to dump the vector of a name and a width: each variable, and the digits that it takes.
type Shape = fn(&str, usize) -> Vec<(String, std::ops::Range<usize>)>;

fn reshaped(table: &Table, shape: Shape) -> String {
    let (mut all, mut order) = (table.clone(), Vec::new());
    for (name, column) in table.0.iter().filter(|(_, column)| column[0].len() > 1) {
        for (variable, digits) in shape(name, column[0].len()) {
            all.0.insert(variable.clone(), column.iter().map(|value| value[digits.clone()].into()).collect());
            order.push(variable);
        }
        all.0.remove(name);
    }
    // A table declares in order of name, and a shape has an order of its own.
    let dump = all.dump();
    let mut lines: Vec<&str> = dump.lines().collect();
    let count = lines.iter().filter(|line| line.starts_with("$var")).count();
    lines[3..3 + count]
        .sort_by_cached_key(|line| order.iter().position(|name| line.ends_with(&format!(" {name} $end"))));
    lines.join("\n") + "\n"
}

fn bits(name: &str, width: usize, index: impl Fn(usize) -> usize) -> Vec<(String, std::ops::Range<usize>)> {
    (0..width).map(|at| (format!("{name} [{}]", index(at)), at..at + 1)).collect()
}

const FALLING: [Shape; 5] = [
    |name, width| vec![(format!("{name} [{}:-3]", width as i64 - 4), 0..width)],
    |name, width| bits(name, width, |at| width - at),
    |name, width| bits(name, width, |at| width - 1 - at).into_iter().rev().collect(),
    |name, width| {
        vec![(format!("{name} [{}:1]", width - 1), 0..width - 1), (format!("{name} [0]"), width - 1..width)]
    },
    |name, width| {
        vec![(format!("{name} [1:0]"), width - 2..width), (format!("{name} [{}:2]", width - 1), 0..width - 2)]
    },
];

const RISING: [Shape; 3] = [
    |name, width| vec![(format!("{name} [1:{width}]"), 0..width)],
    |name, width| bits(name, width, |at| at + 5),
    |name, width| vec![(format!("{name} [0:1]"), 0..2), (format!("{name} [2:{}]", width - 1), 2..width)],
];

#[test]
fn a_shape_changes_no_verdict() {
    for (table, words, output) in blocks() {
        let table = if words == INTERFACE { interface_ports() } else { table };
        let spoilt = table.clone().with(output, 40, &inverted(&table.0[output][40]));
        for (table, verdict) in [(table, "MATCH: "), (spoilt, "MISMATCH in cycle 38,")] {
            let turned = match words {
                FABRIC => first_on_the_left(table.clone(), 4, |name| name != "rst"),
                _ => first_on_the_left(table.clone(), 11, |name| name.starts_with("done")),
            };
            FALLING.iter().for_each(|&shape| assert_says(reshaped(&table, shape), words, &[verdict]));
            for shape in RISING {
                assert_says(reshaped(&turned, shape), words, &[verdict]);
                // A rising `done` may also have the value of a falling one.
                if words == INTERFACE {
                    assert_says(reshaped(&table, shape), words, &[verdict]);
                }
            }
        }
    }
}

#[test]
fn packed_arrays_are_read_by_their_ranges_or_else_both_ways() {
    let turned = first_on_the_left(Table::fabric(), 4, |name| name != "rst");
    let declared = |table: &Table, control: &str, data: &str| {
        let range = |name: &str| if name.ends_with("data") { data } else { control };
        table
            .renamed(|name| Some(if name == "rst" { name.into() } else { format!("{name}{}", range(name)) }))
            .dump()
    };
    assert!(!verdict(declared(&turned, "[0:3]", "[0:3][8:0]"), FABRIC).contains("doubt"));
    assert_says(declared(&turned, "[0:3]", "[0:3][8:0]"), FABRIC, &[FABRIC_MATCHES]);
    assert_says(declared(&turned, "[0:3]", "[35:0]"), FABRIC, &[FABRIC_MATCHES, "in doubt"]);
    assert_says(declared(&turned, "", ""), FABRIC, &[FABRIC_MATCHES, "in doubt"]);
    // A header that is in no doubt is believed.
    assert_says(declared(&turned, "[3:0]", "[3:0][8:0]"), FABRIC, &["MISMATCH"]);
    let halves = first_on_the_left(Table::fabric(), 4, |name| name.ends_with("data"));
    assert_says(declared(&halves, "[3:0]", "[35:0]"), FABRIC, &["error: ", "order of a vector is in doubt"]);
}

#[test]
fn bits_against_the_convention_get_no_verdict_until_the_user_says_so() {
    let table = first_on_the_left(Table::switch(), 9, |name| name.ends_with("data"));
    let dump = table.replaced("data", "data[0:8]").dump();
    assert_says(&dump, SWITCH, &["error: ", "order of a vector is in doubt", "NAME[8:0]"]);
    let said = format!("{SWITCH} @in_data=in_{{n}}_data[8:0] @out_data=out_{{n}}_data[8:0]");
    assert_says(&dump, &said, &[SWITCH_MATCHES]);
}

#[test]
fn ports_may_be_numbered_from_one_and_none_may_be_missing() {
    assert_says(
        per_port(|side, port, wire| format!("{side}_{wire}[{}]", port + 7)).dump(),
        FABRIC,
        &[FABRIC_MATCHES],
    );
    assert_says(
        per_port(|side, port, wire| format!("{side}[{}].{wire}", port + 1)).dump(),
        FABRIC,
        &[FABRIC_MATCHES],
    );
    let gapped = per_port(|side, port, wire| format!("{side}_{wire}[{}]", port + port / 3));
    assert_says(gapped.dump(), FABRIC, &["error: ", "the dump lacks `in_valid[3]`"]);
}
