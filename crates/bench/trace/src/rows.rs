//! The rows of a run's blocks. Only those that a waveform has are followed.

use std::collections::{BTreeMap, BTreeSet};

use multiplus_machine::{BusId, Machine, Part, Side};
use multiplus_message::Address;
use multiplus_route::Link;
use multiplus_rtl::{Design, Probe};
use multiplus_testbench::{Error, Testbench};
use multiplus_wave::rows::{BusPins, BusRow};

use crate::annotated::Annotated;
use crate::links::End;

/// The rows of one block.
#[derive(Clone, Debug)]
enum Own {
    Links(Vec<End>),
    Bus(BusId, BusRow),
    /// Some words of a memory, and what each holds.
    Words(Vec<(Address, u64)>),
}

/// The messages on each link, the transactions on each bus, and chosen words of memory.
#[derive(Clone, Debug, Default)]
pub struct Rows {
    words: BTreeSet<Address>,
    /// By block.
    followed: BTreeMap<usize, Own>,
    /// The blocks whose rows have changed since the last state of the wires.
    changed: Vec<usize>,
}

/// The row of a bus at reset.
pub fn bus_row(machine: &Machine, bus: BusId) -> BusRow {
    BusRow::new(bus.cluster, bus.side == Side::Instruction, machine.config().timing.is_synchronous())
}

/// What that is to observe in this cycle.
pub fn bus_pins(machine: &Machine, bus: BusId) -> BusPins {
    let wires = machine.bus(bus).wires();
    let (is_held, address_strobe, ack) =
        (wires.request & wires.grant != 0, wires.address_strobe != 0, wires.ack != 0);
    BusPins { is_held, address_strobe, ack, status: wires.status, ad: wires.ad }
}

impl Rows {
    /// Gives a node's memory a row for the 8-byte word that has the byte at `offset`. Returns its full name.
    pub fn add_word(&mut self, bench: &Testbench, node: usize, offset: usize) -> Result<String, Error> {
        bench.memory(node, offset, 1)?;
        let address = Address::new(node, offset as u32).aligned(8);
        self.words.insert(address);
        Ok(format!("{}.word_{:#x}", multiplus_machine::Place::Memory(node), address.offset()))
    }

    /// The design of a testbench, with these as its [rows](Design::rows).
    pub fn beside<'a>(&'a self, bench: &'a Testbench) -> impl Design + 'a {
        Annotated { design: bench, rows: View { bench, rows: self } }
    }

    /// Those of a block at reset, if it has any.
    fn at_reset(&self, bench: &Testbench, block: usize) -> Option<Own> {
        let (cube, end) = (bench.plan().cube(), |port, side, link| End::new(bench, port, side, link));
        match bench.part(block)? {
            Part::Switch(side, number) => {
                let switch = cube.switch(number);
                let links = [switch.input(0), switch.input(1), switch.output(0), switch.output(1)];
                let ports = ["in_0", "in_1", "out_0", "out_1"].into_iter().zip(links);
                Some(Own::Links(ports.map(|(port, link)| end(port, side, link)).collect()))
            }
            Part::Interface(BusId { cluster, side }) => Some(Own::Links(vec![
                end("tx", side, Link { level: 0, line: cluster }),
                end("rx", side, cube.exit(cluster)),
            ])),
            Part::Bus(bus) => Some(Own::Bus(bus, bus_row(bench.machine()?, bus))),
            Part::Memory(id) => {
                let own = self.words.iter().filter(|word| Some(word.node()) == id.as_node());
                Some(Own::Words(own.map(|&word| (word, 0)).collect()))
            }
            _ => None,
        }
    }

    /// Follows the row in a `place` of a block's probe.
    pub(crate) fn follow(&mut self, bench: &Testbench, block: usize, place: usize) {
        let Some(own) = self.at_reset(bench, block) else { return };
        if let Own::Links(ends) = self.followed.entry(block).or_insert(own) {
            // Each has a message and a field.
            ends[place / 2].is_traced = true;
        }
    }

    /// Takes a state of the wires.
    pub(crate) fn observe(&mut self, bench: &Testbench) {
        let networks = Side::BOTH.map(|side| bench.network(side));
        let machine = bench.machine().filter(|machine| machine.clock_phase().0 == 0);
        self.changed.clear();
        for (&block, own) in &mut self.followed {
            let mut has_changed = false;
            match (own, machine) {
                (Own::Links(ends), _) => {
                    for end in ends {
                        has_changed |=
                            networks[end.side as usize].is_some_and(|fabric| end.observe(bench, fabric));
                    }
                }
                (Own::Bus(bus, row), Some(machine)) => {
                    let before = row.value();
                    row.observe(bus_pins(machine, *bus));
                    has_changed = row.value() != before;
                }
                (Own::Words(words), Some(_)) => {
                    for (address, value) in words {
                        let bytes =
                            bench.memory(address.node(), address.offset() as usize, 8).unwrap_or_default();
                        let held = bytes.into_iter().fold(0, |word, byte| word << 8 | u64::from(byte));
                        has_changed |= std::mem::replace(value, held) != held;
                    }
                }
                (_, None) => {}
            }
            self.changed.extend(has_changed.then_some(block));
        }
    }
}

impl Own {
    fn probe(&self, probe: &mut Probe) {
        match self {
            Self::Links(ends) => ends.iter().for_each(|end| end.row.probe(end.port, probe)),
            Self::Bus(_, row) => row.probe(probe),
            Self::Words(words) => words.iter().for_each(|&(address, value)| {
                probe.hex(format_args!("word_{:#x}", address.offset()), 64, value)
            }),
        }
    }
}

struct View<'a> {
    bench: &'a Testbench,
    rows: &'a Rows,
}

impl Design for View<'_> {
    fn blocks(&self) -> usize {
        self.bench.blocks()
    }

    fn path(&self, block: usize) -> String {
        self.bench.path(block)
    }

    fn probe(&self, block: usize, probe: &mut Probe) {
        match self.rows.followed.get(&block) {
            Some(own) => own.probe(probe),
            None => self.rows.at_reset(self.bench, block).iter().for_each(|own| own.probe(probe)),
        }
    }

    fn visit_active(&self, visit: &mut dyn FnMut(usize)) {
        self.rows.changed.iter().copied().for_each(visit);
    }
}
