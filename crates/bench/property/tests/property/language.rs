//! Widths, precedence, and what is refused.

use multiplus_property::Kind;

use crate::trace::{ABC, high, play};

pub const WIDE: [(&str, u32); 5] = [("a", 1), ("x", 4), ("y", 4), ("w", 64), ("state", 2)];
pub const VALUES: [u64; 5] = [1, 12, 5, u64::MAX, 1];

/// Each holds for [`VALUES`]. The check against Verilator has them too.
pub const TRUTHS: [&str; 26] = [
    "x + y == 17",
    "x + y == 4'd1",
    "x + y == 5'd17",
    "y - x == 4'h9",
    "y - x > 1000",
    "~a != 0",
    "~a == 1'b0",
    "~x == 4'b0011",
    "-y == 4'd11",
    "w + 1 == 0",
    "w == '1 && x != '1 && x != '0",
    "w == -1",
    "x > -1 == 0",
    "$countones(x) - 3 < 0",
    "!($countones(x) - 4'd3 < 0)",
    "$countones(w) == 64",
    "$onehot(x & y) && $onehot0(x & 3) && !$onehot(x) && !$onehot0(y)",
    "x[3:2] == 3 && !x[0] && w[63]",
    "(x | y & 1) == 13",
    "(x ^ y | 1) == 9",
    "(x & 4 == 4) == 0",
    "(x ~^ y) == 4'o6",
    "&w && ~&x && |y && ~^y && !(^x) && !(~|x)",
    "a || a && !a",
    "x - y - 1 == 6 && x >= 'hc && y <= 1_0",
    "!x + 1 == 1",
];

fn holds(text: &str) -> bool {
    play(Kind::Assert, text, &WIDE, &[(1, VALUES.into())]).unwrap().failure.is_none()
}

#[test]
fn expressions_have_the_standards_widths_and_signs() {
    let states = [
        "state == BUSY && DONE != state",
        "$past(state) == IDLE",
        "top.a && multiplus.top.a // so\n /* it is */",
    ];
    for text in TRUTHS.into_iter().chain(states).chain(["$rose(y) && !$rose(x) && $changed(x)"]) {
        assert!(holds(text) && !holds(&format!("!({text}\n)")), "{text}");
    }
}

#[test]
fn temporal_operators_bind_as_in_the_standard() {
    let trace = |seed: u64| {
        Vec::from_iter(
            (0..400)
                .map(|cycle| (1, [0, 1, 2].map(|bit| multiplus_rtl::mix(seed + cycle) >> bit & 1).into())),
        )
    };
    let counts = |text: &str| {
        play(Kind::Cover, text, &ABC, &trace(7)).map(|own| (own.tally.hits, own.tally.pending)).ok()
    };
    for [bare, meant, other] in [
        ["a ##1 b[*2]", "a ##1 (b[*2])", "(a ##1 b)[*2]"],
        ["a && b[*2]", "(a && b)[*2]", "a and b[*2]"],
        ["a throughout b ##1 c", "a throughout (b ##1 c)", "(a throughout b) ##1 c"],
        ["a or b and c", "a or (b and c)", "(a or b) and c"],
        ["a ##1 b or c", "(a ##1 b) or c", "a ##1 (b or c)"],
        ["not a and b", "(not a) and b", "not (a and b)"],
        ["not a ##1 b", "not (a ##1 b)", "!a ##1 b"],
        ["a or b until c", "(a or b) until c", "a or (b until c)"],
        ["a |-> b until c", "a |-> (b until c)", "(a |-> b) until c"],
        ["s_eventually a and b", "s_eventually (a and b)", "(s_eventually a) and b"],
        ["a ##[+] b[*]", "a ##[1:$] b[*0:$]", "a ##[+] b ##1 b[+] ##9 c"],
    ] {
        assert!(
            counts(bare).is_some() && counts(bare) == counts(meant) && counts(bare) != counts(other),
            "{bare}"
        );
    }
}

#[test]
fn what_cannot_be_read_is_refused_with_its_place() {
    let long = vec!["a"; 600].join("||");
    let many = Vec::from_iter((0..65).map(|value| format!("w == {value}"))).join(" ##1 ");
    for (text, column, cause) in [
        ("a intersect a", 3, "`intersect` is outside"),
        ("a |-> a s_until a", 9, "`s_until` is outside"),
        ("first_match(a)", 1, "`first_match` is outside"),
        ("a[=2]", 2, "`[=` is outside"),
        ("x << 1", 3, "`<<` is outside"),
        ("x * 2", 3, "`*` is outside"),
        ("a ? x : y", 3, "`?` is outside"),
        ("x === 1", 3, "write `==`"),
        ("a iff a", 3, "`iff` is outside"),
        ("x[1+:2]", 4, "`+:` is outside"),
        ("$isunknown(a)", 1, "`$isunknown` is outside"),
        ("s_eventually [1:2] a", 1, "is outside"),
        ("$past(a, 1, a)", 11, "a gate or clock"),
        ("$past(a, 0)", 1, "one cycle at least"),
        ("$past(a, 65537)", 10, "at most 65536"),
        ("@(negedge clk) a", 3, "`negedge` is outside"),
        ("a |-> disable iff (a) a", 7, "can only begin"),
        ("x == 4'b1x", 6, "x or z"),
        ("x == 2'd4", 6, "does not fit"),
        ("x == 0x10", 6, "such as 12"),
        ("x == 1.5", 6, "such as 12"),
        ("x[4]", 1, "no bit 4"),
        ("x[0:1]", 2, "higher bit"),
        ("x[y]", 3, "plain number"),
        ("a ##[3:2] a", 6, "lower bound"),
        ("a ##1000000000001 a", 5, "at most 1000000000000"),
        ("a[->4097]", 1, "at most 4096"),
        ("(a ##1 a) && a", 1, "a value is needed"),
        ("(a |-> a) |-> a", 1, "a sequence is needed"),
        ("a |-> a[*0:1]", 7, "no cycles at all"),
        ("a ##0 a[*0]", 1, "can never match"),
        ("a |->", 6, "the property ends"),
        ("", 1, "the property ends"),
        ("a a", 3, "expected an operator"),
        ("a ≥ 1", 3, "`≥` cannot be part"),
        ("a /* b", 3, "never ends"),
        ("a && stat", 6, "did you mean `state`?"),
        ("IDLE == stat", 9, "did you mean `state`?"),
        ("state == busy", 10, "did you mean `BUSY`?"),
        ("x == BUSY", 6, "can only be compared"),
        (&"(".repeat(100), 65, "nests at most 64"),
        (&long, 1501, "at most 1000 words"),
        (&many, many.len() - 6, "at most 64 conditions"),
    ] {
        let error = play(Kind::Assert, text, &WIDE, &[(1, VALUES.into())]).unwrap_err();
        assert!(error.place() == format!("p:1:{column}") && error.cause().contains(cause), "{text}: {error}");
    }
}

#[test]
fn the_longest_chains_are_followed() {
    for operator in ["||", "##1", "##0", "or", "and"] {
        let played = play(
            Kind::Cover,
            &vec!["a"; if operator.contains('#') { 333 } else { 500 }].join(&format!(" {operator} ")),
            &ABC,
            &high(&[(3, "a")]),
        )
        .unwrap();
        assert_eq!((played.failure, played.tally.hits + played.tally.pending), (None, 3), "{operator}");
    }
}

#[test]
fn a_failure_shows_its_first_cycle_and_its_values() {
    let trace = [(3, VALUES.into()), (1, vec![1, 13, 0, 0, 2])];
    let played = play(Kind::Assert, "state == BUSY ##1 a |=>\n $stable(x)", &WIDE, &trace).unwrap();
    let (cycle, breach) = played.failure.unwrap();
    assert_eq!((cycle, &*breach.scope, &*breach.signals[0]), (3, "top", "properties.top.p"));
    let lines = [
        "the attempt that began in cycle 1 fails",
        "  property: state == BUSY ##1 a |=> $stable(x)",
        "  values: state = DONE, a = 1, x = 'hd, $past(x) = 'hc",
    ];
    assert_eq!(breach.detail, lines.join("\n"));
}
