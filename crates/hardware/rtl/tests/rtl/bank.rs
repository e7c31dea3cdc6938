//! A chain of blocks in a bank, against the same blocks ticked one by one in every cycle.

use multiplus_rigs::{Signals, check_many, one_in, steps, values};
use multiplus_rtl::{Bank, Block, Cycle, Edge, NEVER, Net, Replacement, Sockets, Wiring};
use proptest::prelude::*;

use crate::socket::{Filter, Gate, In, Out};

const DELAYS: [Cycle; 4] = [0, 3, 1, 9];
const PLACES: usize = DELAYS.len();

/// Each block reads the net of its place, and drives the next.
struct Nets {
    now: Cycle,
    levels: Net<u8>,
    edges: [u32; PLACES],
}

impl Wiring<Filter, u32> for Nets {
    fn inputs(&self, place: usize) -> In {
        In { level: self.levels[place] }
    }

    fn edge(&mut self, place: usize) -> Edge<'_, u32> {
        Edge::lending(self.now, &mut self.edges[place])
    }

    fn drive(&mut self, place: usize, outputs: &Out) {
        self.levels.drive(place + 1, outputs.level);
    }
}

struct Chain {
    bank: Bank<Filter, u32>,
    sockets: Sockets<In, Out, u32>,
    nets: Nets,
}

impl Chain {
    fn new() -> Self {
        let nets = Nets { now: 0, levels: Net::new(PLACES + 1), edges: [0; PLACES] };
        Self {
            bank: Bank::new(PLACES, |place| Filter::new(DELAYS[place])),
            sockets: Sockets::default(),
            nets,
        }
    }

    fn replace(&mut self, place: usize, block: Replacement<In, Out, u32>) {
        self.bank.schedule.remove(place);
        self.nets.drive(place, self.sockets.fit(place, block).pins().1);
    }

    fn next_event(&self, now: Cycle, limit: Cycle) -> Cycle {
        self.bank.schedule.next_event(now, self.sockets.next_event(now, limit))
    }

    fn probe(&self, place: usize, probe: &mut multiplus_rtl::Probe) {
        match self.sockets.get(place) {
            Some(socket) => socket.probe(probe),
            None => self.bank.probe(place, &self.nets, probe),
        }
    }

    /// Gives the first block its input. Returns what is on every net.
    fn settle(&mut self, level: u8) -> Vec<u8> {
        let Self { bank, sockets, nets } = self;
        nets.levels.drive(0, level);
        assert!((0..=PLACES).any(|_| sockets.settle(nets).is_none()), "a chain has no loop");
        nets.levels.take_changes(|place| {
            if place < PLACES {
                bank.schedule.wake(place)
            }
        });
        (0..=PLACES).map(|place| nets.levels[place]).collect()
    }

    fn tick(&mut self) {
        let Self { bank, sockets, nets } = self;
        bank.tick(nets);
        sockets.tick(nets);
        nets.now += 1;
        bank.publish(nets.now, nets);
        bank.schedule.ring(nets.now);
    }
}

#[test]
fn a_bank_that_sleeps_equals_blocks_that_are_awake_whichever_are_in_sockets() {
    let runs = check_many(32, (steps(one_in(16), 300), any::<[bool; PLACES]>()), |(flips, in_socket)| {
        let (mut chain, mut plain, mut level) = (Chain::new(), DELAYS.map(Filter::new), 0);
        for place in (0..PLACES).filter(|&place| in_socket[place]) {
            chain.replace(place, Box::new(Filter::new(DELAYS[place])));
        }
        let (mut last, mut ends, mut idle) = (vec![Vec::new(); PLACES], 0, 0);
        for (now, flips) in (0..).zip(flips) {
            level ^= u8::from(flips);
            let outputs = plain.iter().map(|block| block.outputs(&In::default()).level);
            let due: Vec<u8> = [level].into_iter().chain(outputs).collect();
            assert_eq!(chain.settle(level), due, "cycle {now}");
            let (is_idle, mut changed) = (chain.next_event(now, NEVER) > now, Vec::new());
            for (place, block) in plain.iter_mut().enumerate() {
                let inputs = In { level: due[place] };
                let signals = values(|probe| chain.probe(place, probe));
                assert_eq!(signals, values(|probe| block.probe(&inputs, probe)));
                assert!(
                    signals == last[place]
                        || in_socket[place]
                        || chain.bank.active().any(|active| active == place)
                );
                last[place] = signals;
                changed.extend(block.tick(&inputs, Edge::lending(now, &mut 0)).then_some(place));
            }
            assert!(!is_idle || changed.is_empty(), "cycle {now} could have been skipped");
            chain.tick();
            let mut listed: Vec<_> = chain.bank.changed().map(|(place, _)| place).collect();
            listed.sort();
            changed.retain(|&place| !in_socket[place]);
            assert_eq!(listed, changed);
            (ends, idle) = (ends + u32::from(due[PLACES]), idle + u32::from(is_idle));
        }
        (ends, idle)
    });
    assert!(runs.iter().all(|&(ends, idle)| ends > 0 && idle > 50), "{runs:?}");
}

#[test]
fn an_idle_block_costs_no_edge_until_it_is_woken_and_one_that_was_replaced_never_has_one() {
    let mut chain = Chain::new();
    chain.replace(2, Box::new(Gate(|level| level)));
    (0..5).for_each(|_| chain.tick());
    assert_eq!((chain.nets.edges, chain.next_event(5, 99)), ([1, 1, 0, 1], 99));
    chain.bank.schedule.wake_all();
    chain.tick();
    assert_eq!(chain.nets.edges, [2, 2, 0, 2]);
}

#[test]
fn gates_drive_from_reset_and_settle_within_a_cycle() {
    let mut chain = Chain::new();
    chain.replace(1, Box::new(Gate(|level| 2 * level)));
    chain.replace(0, Box::new(Gate(|level| level + 1)));
    assert_eq!((chain.nets.levels[1], chain.sockets.len()), (1, 2));
    assert_eq!(chain.sockets.settle(&mut chain.nets), Some(1));
    assert_eq!(chain.settle(4), [4, 5, 10, 0, 0]);
    assert_eq!(Signals::of(|probe| chain.probe(1, probe)).show("in out"), "0x5 0xa");
}
