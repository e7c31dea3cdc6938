//! Dumps as tables that a test can edit, and verdicts as text.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;
use std::io::Read;

use multiplus_compare::{Comparison, Error, Report, Setup};
use vcd::{Command, Parser, ScopeItem};

pub const ICARUS_SWITCH: &str = include_str!("../dumps/icarus-switch.vcd");
pub const GHDL_SWITCH_BUG: &str = include_str!("../dumps/ghdl-switch-bug.vcd");
pub const VERILATOR_SWITCH_BUG: &str = include_str!("../dumps/verilator-switch-bug.vcd");
pub const ICARUS_TWIN: &str = include_str!("../dumps/icarus-twin.vcd");
pub const VERILATOR_TWIN: &str = include_str!("../dumps/verilator-twin.vcd");
pub const VERILATOR_SHAPES_FST: &[u8] = include_bytes!("../dumps/verilator-shapes.fst");
pub const GHDL_SWITCH_BUG_FST: &[u8] = include_bytes!("../dumps/ghdl-switch-bug.fst");
pub const ICARUS_GAP_FST: &[u8] = include_bytes!("../dumps/icarus-gap.fst");

pub const SWITCH: &str = "block=switch scope=tb.dut";
pub const FABRIC: &str = "block=fabric scope=tb.dut fifo_depth=2";
pub const INTERFACE: &str = "block=interface scope=tb.dut clusters=2";
/// The verdict on [`Table::switch`].
pub const SWITCH_MATCHES: &str = "MATCH: 120 cycles, 59 packets in, 59 out";
/// The verdict on [`Table::fabric`].
pub const FABRIC_MATCHES: &str = "MATCH: 209 cycles, 91 packets in, 87 out";
/// The rows of a table before cycle 0.
pub const RESET_ROWS: usize = 2;

/// `words` are `key=value`, or `@port=name`.
pub fn setup(words: &str) -> Result<Setup, Error> {
    let mut setup = Setup::default();
    for (key, value) in words.split_whitespace().map(|word| word.split_once('=').unwrap()) {
        match key.strip_prefix('@') {
            Some(port) => setup.signal(port, value),
            None => setup.set(key, value)?,
        }
    }
    Ok(setup)
}

pub fn run(dump: impl Read, words: &str) -> Result<Report, Error> {
    Comparison::new("d.vcd", dump, &setup(words)?)?.run(None)
}

/// The report, or `error: ` and the error.
pub fn verdict(dump: impl AsRef<[u8]>, words: &str) -> String {
    run(dump.as_ref(), words).map_or_else(|error| format!("error: {error}"), |report| report.to_string())
}

#[track_caller]
pub fn assert_says(dump: impl AsRef<[u8]>, words: &str, phrases: &[&str]) {
    let verdict = verdict(dump, words);
    for phrase in phrases {
        assert!(verdict.contains(phrase), "with {words}, expected {phrase:?} in:\n{verdict}");
    }
}

/// The digits of each signal but the clock, just before each rising edge.
#[derive(Clone, Debug, PartialEq)]
pub struct Table(pub BTreeMap<String, Vec<String>>);

impl Table {
    /// Samples a scope with the `vcd` crate, which shares nothing with the reader under test.
    pub fn read(dump: &str, scope: &[&str]) -> Self {
        let mut parser = Parser::new(dump.as_bytes());
        let header = parser.parse_header().unwrap();
        // Icarus opens the outer scope again for each instance.
        let mut items = header.items;
        for name in scope {
            let inner = |item| match item {
                ScopeItem::Scope(scope) if scope.identifier == *name => scope.items,
                _ => Vec::new(),
            };
            items = items.into_iter().flat_map(inner).collect();
        }
        let variable = |item| if let ScopeItem::Var(variable) = item { Some(variable) } else { None };
        let (clocks, variables): (Vec<_>, Vec<_>) =
            items.into_iter().filter_map(variable).partition(|variable| variable.reference == "clk");
        let (mut table, mut before, mut now) = (BTreeMap::<_, Vec<_>>::new(), HashMap::new(), HashMap::new());
        for command in parser {
            let (code, digits) = match command.unwrap() {
                Command::Timestamp(_) => {
                    before.clone_from(&now);
                    continue;
                }
                Command::ChangeScalar(code, value) => (code, value.to_string()),
                Command::ChangeVector(code, vector) => (code, vector.to_string()),
                Command::ChangeString(code, _) => (code, "x".into()),
                _ => continue,
            };
            if code == clocks[0].code && digits == "1" && before.get(&code).is_some_and(|level| level == "0")
            {
                for variable in &variables {
                    let digits: &String = &before[&variable.code];
                    let fill = digits[..1].replace('1', "0").repeat(variable.size as usize - digits.len());
                    table.entry(variable.reference.clone()).or_default().push(fill + digits);
                }
            }
            now.insert(code, digits);
        }
        Self(table)
    }

    pub fn switch() -> Self {
        let is_port = |name: &str| name.starts_with("in_") || name.starts_with("out_") || name == "rst";
        Self::read(ICARUS_SWITCH, &["tb", "dut"]).renamed(|name| is_port(name).then(|| name.into()))
    }

    pub fn fabric() -> Self {
        Self::read(ICARUS_TWIN, &["twin_tb", "fabric"])
    }

    pub fn interface() -> Self {
        Self::read(ICARUS_TWIN, &["twin_tb", "ni"])
    }

    pub fn rows(&self) -> usize {
        self.0.values().next().unwrap().len()
    }

    /// With new names, and without the signals that get none.
    pub fn renamed(&self, rename: impl Fn(&str) -> Option<String>) -> Self {
        Self(self.0.iter().filter_map(|(name, column)| Some((rename(name)?, column.clone()))).collect())
    }

    pub fn replaced(&self, from: &str, to: &str) -> Self {
        self.renamed(|name| Some(name.replace(from, to)))
    }

    /// With `name` computed, row by row, from `source`.
    pub fn derived(mut self, name: &str, source: &str, derive: impl Fn(&str) -> String) -> Self {
        self.0.insert(name.into(), self.0[source].iter().map(|digits| derive(digits)).collect());
        self
    }

    pub fn with(mut self, name: &str, row: usize, digits: &str) -> Self {
        self.0.get_mut(name).unwrap()[row] = digits.into();
        self
    }

    pub fn slice(&self, rows: std::ops::Range<usize>) -> Self {
        Self(self.0.iter().map(|(name, column)| (name.clone(), column[rows.clone()].to_vec())).collect())
    }

    pub fn then(mut self, other: &Self) -> Self {
        self.0.iter_mut().for_each(|(name, column)| column.extend_from_slice(&other.0[name]));
        self
    }

    /// The identifier code of a signal in [`Table::dump`]. The clock's is `!`.
    pub fn code(&self, name: &str) -> String {
        format!("c{}", self.0.keys().position(|other| other == name).unwrap())
    }

    /// Row `r` is sampled at time `10r + 10`, and the next row changes at that same time.
    pub fn dump(&self) -> String {
        self.dump_with(|_| 0)
    }

    /// Each edge stands after `place(row)` of the changes of its time, or after all.
    pub fn dump_with(&self, place: impl Fn(usize) -> usize) -> String {
        let mut text = "$timescale 1ns $end\n$scope module tb $end\n$scope module dut $end\n".to_owned();
        text += "$var wire 1 ! clk $end\n";
        for (index, (name, column)) in self.0.iter().enumerate() {
            writeln!(text, "$var wire {} c{index} {name} $end", column[0].len()).unwrap();
        }
        text += "$upscope $end\n$upscope $end\n$enddefinitions $end\n";
        for row in 0..self.rows() {
            let mut changes = Vec::new();
            for (index, column) in self.0.values().enumerate() {
                match &column[row] {
                    digits if row > 0 && *digits == column[row - 1] => {}
                    digit if digit.len() == 1 => changes.push(format!("{digit}c{index}\n")),
                    digits => changes.push(format!("b{digits} c{index}\n")),
                }
            }
            changes.insert(place(row).min(changes.len()), "1!\n".into());
            write!(text, "#{}\n{}#{}\n0!\n", 10 * row, changes.concat(), 10 * row + 5).unwrap();
        }
        text + &format!("#{}\n1!\n", 10 * self.rows())
    }
}

/// Each block's traffic, its setup, and an output that always matters.
pub fn blocks() -> [(Table, &'static str, &'static str); 3] {
    [
        (Table::switch(), SWITCH, "in_0_ready"),
        (Table::fabric(), FABRIC, "in_ready"),
        (Table::interface(), INTERFACE, "ack"),
    ]
}

/// The fabric's vectors, cut into a signal for each port.
pub fn per_port(name: impl Fn(&str, usize, &str) -> String) -> Table {
    let mut table = Table::fabric();
    for vector in Table::fabric().0.keys().filter(|name| *name != "rst") {
        let (side, wire) = vector.split_once('_').unwrap();
        for port in 0..4 {
            let share = |digits: &str| digits[digits.len() / 4 * (3 - port)..][..digits.len() / 4].into();
            table = table.derived(&name(side, port, wire), vector, share);
        }
        table.0.remove(vector);
    }
    table
}

/// The interface's ports, without the wires inside it.
pub fn interface_ports() -> Table {
    let ports = "rst retry_wait watchdog timeout receive_slots stall_when_full seen_address_strobe \
                 seen_data_strobe selected ack status request seen_grant address_strobe data_strobe seen_ack \
                 bus_ad bus_status ad done done_statuses done_ack tx_valid tx_data tx_ready rx_valid rx_data rx_ready";
    Table::interface().renamed(|name| ports.split(' ').any(|port| port == name).then(|| name.into()))
}

/// `table` with port or module 0 on the left of each vector that has `members` of them.
pub fn first_on_the_left(mut table: Table, members: usize, is_meant: impl Fn(&str) -> bool) -> Table {
    for digits in table.0.iter_mut().filter(|(name, _)| is_meant(name)).flat_map(|(_, column)| column) {
        let shares = digits.as_bytes().rchunks(digits.len() / members);
        *digits = String::from_utf8(shares.flatten().copied().collect()).unwrap();
    }
    table
}

pub fn inverted(digits: &str) -> String {
    let invert = |digit| match digit {
        '0' => '1',
        '1' => '0',
        other => other,
    };
    digits.chars().map(invert).collect()
}
