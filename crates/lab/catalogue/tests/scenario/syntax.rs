//! The reader takes TOML as the `toml` crate does.

use multiplus_scenario::Builtin;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::{Scenario, plan};

const AWKWARD: &str = r#"
"seed" = 0x1_0
machine = { clusters = 2, 'io_per_cluster' = 1, }
[traffic.mix]
read = 1e0
[traffic]
sizes = [ # small
  1 , # smaller
  2
  , 4, ]
[[master]]
node = 1
[[master.ops]]
op = "wr\u0069te"
node = 0
data = '''00'''
[[master]]
ops = [{ op = 'wait', cycles = 1 }, { op = 'wait',
  cycles = 2 }]
node = 2
"#;
const MARKS: [&str; 16] = [
    "",
    "[",
    "]",
    "{",
    "}",
    ",",
    "\n",
    "=",
    ".",
    "#",
    "\"",
    "1,",
    "\n[traffic]\n",
    "\n[[master]]\n",
    "\n[machine]\n",
    "\nmix.dma = 1\n",
];

/// Whether it is accepted. It must mean the same as the `toml` crate's rewriting of it.
fn agrees(text: &str) -> bool {
    let own = Scenario::from_toml(text).ok();
    let rewritten =
        text.parse::<toml::Table>().ok().and_then(|table| Scenario::from_toml(&table.to_string()).ok());
    assert_eq!(own.as_ref().map(plan), rewritten.as_ref().map(plan), "{text}");
    own.is_some()
}

#[test]
fn every_built_in_scenario_means_the_same_when_rewritten() {
    assert!(Builtin::all().iter().map(|builtin| builtin.text()).chain([AWKWARD]).all(agrees));
}

#[test]
fn a_fault_in_a_list_is_reported_where_it_is() {
    for (text, due) in [
        (
            "a = [\n{ b = 1 }\n{ b = 2 },\n]",
            "scenario:3:1: missing comma between array elements, expected `,`",
        ),
        ("a = [1,\n,2]", "scenario:2:1: extra comma in array"),
        ("a = [{ b = 1, b = 2 }, 3]", "scenario:1:15: duplicate key"),
        ("[1,fabric]", "scenario:1:3: unclosed table"),
        (&format!("a = {}1{}", "[".repeat(99_999), ",1]".repeat(99_999)), "scenario:1:"),
    ] {
        let error = Scenario::from_toml(text).unwrap_err().to_string();
        assert!(error.starts_with(due), "{error}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(4000))]

    #[test]
    fn mutations_mean_what_they_do_to_the_toml_crate(edits in prop::collection::vec((any::<Index>(), 0..3_usize, select(&MARKS[..])), 1..3)) {
        let mut text = AWKWARD.to_owned();
        for (at, length, mark) in edits {
            let at = at.index(text.len());
            text.replace_range(at..text.len().min(at + length), mark);
        }
        agrees(&text);
    }
}
