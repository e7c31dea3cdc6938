//! Each rule of the switch, cycle by cycle.

use std::collections::VecDeque;
use std::panic::catch_unwind;

use multiplus_message::LENGTHS;
use multiplus_rtl::Bits;
use multiplus_switch::{Inputs, Switch};

use crate::{One, inputs, shown};
use multiplus_rigs::Signals;

struct Rig {
    switch: One,
    sources: [VecDeque<u64>; 2],
    ready: [bool; 2],
}

/// A route, two size packets and a body that counts from 3.
fn message(route: u64, code: usize) -> Vec<u64> {
    [route, 0x11 * code as u64, 0x11 * code as u64].into_iter().chain(3..LENGTHS[code].into()).collect()
}

impl Rig {
    fn new(depth: usize, sources: [Vec<u64>; 2]) -> Self {
        Self { switch: One::new(depth, 8), sources: sources.map(VecDeque::from), ready: [true; 2] }
    }

    fn tick(&mut self) -> bool {
        let offers = [0, 1].map(|input| self.sources[input].front().copied());
        for (source, ready) in self.sources.iter_mut().zip(self.switch.ready()) {
            source.drain(..source.len().min(ready.into()));
        }
        self.switch.clock(&inputs(offers, self.ready))
    }

    fn trace<T>(&mut self, cycles: usize, look: impl Fn(&One) -> T) -> Vec<T> {
        (0..cycles).map(|_| (look(&self.switch), self.tick()).0).collect()
    }

    /// The owner of `output` in each cycle, or a dot.
    fn owners(&mut self, output: usize, cycles: usize) -> String {
        let owner =
            |switch: &One| ['0', '1', '.'][(0..2).find(|&input| switch.owns(input, output)).unwrap_or(2)];
        self.trace(cycles, owner).into_iter().collect()
    }
}

#[test]
fn an_output_is_valid_while_it_holds_packets_and_shows_the_oldest() {
    let mut rig = Rig::new(16, [vec![], message(0x005, 1)]);
    let expected = [None, None, Some(0x082), Some(0x11), Some(0x11), Some(3), Some(4), None];
    assert_eq!(
        rig.trace(8, |switch| [0, 1].map(|output| shown(switch, output))),
        expected.map(|one| [None, one])
    );
}

#[test]
fn a_pop_in_the_same_cycle_does_not_make_an_input_ready() {
    let mut rig = Rig::new(1, [message(0, 0), vec![]]);
    assert_eq!(rig.trace(9, |switch| u8::from(switch.ready()[0])), [0, 1, 0, 1, 0, 1, 0, 1, 0]);
}

#[test]
fn an_input_asks_for_the_output_in_bit_0_and_only_while_it_owns_none() {
    for input in 0..2 {
        for output in 0..2 {
            // Later packets have both values of bit 0.
            let mut sources = [vec![], vec![]];
            sources[input] = message(0xfe | output as u64, 1);
            assert_eq!(Rig::new(16, sources.clone()).owners(output, 7), [".00000.", ".11111."][input]);
            assert_eq!(Rig::new(16, sources).owners(1 - output, 7), ".......");
        }
    }
}

#[test]
fn two_messages_cross_at_once_to_different_outputs() {
    let mut rig = Rig::new(16, [message(1, 0), message(0, 0)]);
    assert_eq!(rig.trace(6, One::ready), [false, true, true, true, true, false].map(|ready| [ready; 2]));
}

#[test]
fn rivals_take_turns_from_input_0() {
    let mut rig = Rig::new(16, [message(1, 0).repeat(2), message(1, 1).repeat(2)]);
    assert_eq!(rig.owners(1, 23), ".0000.11111.0000.11111.");
}

#[test]
fn a_grant_with_no_rival_also_moves_the_preference() {
    let mut rig = Rig::new(16, [message(0, 0), vec![]]);
    assert_eq!(rig.owners(0, 6), ".0000.");
    rig.sources = [message(0, 0).into(), message(0, 0).into()];
    assert_eq!(rig.owners(0, 11), ".1111.0000.");
}

#[test]
fn a_full_output_still_grants_and_then_sleeps() {
    let mut rig = Rig::new(4, [message(0, 0), message(0, 0)]);
    rig.ready = [false; 2];
    assert_eq!(rig.owners(0, 9), ".0000.111");
    assert_eq!((rig.switch.ready(), rig.switch.full(0), rig.tick()), ([false; 2], true, false));
}

#[test]
fn the_size_alone_ends_a_message() {
    for (code, length) in LENGTHS.into_iter().map(usize::from).enumerate() {
        let mut rig = Rig::new(2, [message(0, code).repeat(2), vec![]]);
        assert_eq!(rig.owners(0, length + 3), format!(".{}.0", "0".repeat(length)));
    }
}

#[test]
fn one_flipped_size_bit_is_outvoted_and_travels_on() {
    for (packet, wire) in (0..9).flat_map(|wire| [(1, wire), (2, wire)]) {
        let mut damaged = message(0, 5);
        damaged[packet] ^= 1 << wire;
        let rig = || Rig::new(2, [damaged.clone(), vec![]]);
        assert_eq!(rig().owners(0, 15), ".0000000000000.");
        assert!(rig().trace(16, |switch| shown(switch, 0)).into_iter().flatten().eq(damaged.clone()));
    }
}

#[test]
fn a_defeated_vote_ends_the_message_in_the_wrong_place() {
    // Two of four copies make a 0: the fifth packet is taken for a route.
    assert_eq!(Rig::new(16, [vec![0, 0x11, 0x00, 3, 4], vec![]]).owners(0, 9), ".0000.000");
}

#[test]
fn the_probe_follows_a_message_through_the_states() {
    let mut rig = Rig::new(5, [vec![], message(0x103, 1)]);
    rig.ready = [false; 2];
    let names = "state owner prefer size_copy remaining fifo_0 fifo_1 fifo_4 fifo_count fifo_full";
    let names: String = names.split(' ').map(|name| format!("output_1.{name} ")).collect();
    assert_eq!(
        rig.trace(7, |switch| Signals::of(|probe| switch.probe(0, probe)).show(&names)),
        [
            "IDLE 0 0 0x0 0 0x0 0x0 0x0 0 0",
            "ROUTE 1 0 0x0 0 0x0 0x0 0x0 0 0",
            "SIZE_1 1 0 0x0 0 0x181 0x0 0x0 1 0",
            "SIZE_2 1 0 0x11 0 0x181 0x11 0x0 2 0",
            "BODY 1 0 0x11 2 0x181 0x11 0x0 3 0",
            "BODY 1 0 0x11 1 0x181 0x11 0x0 4 0",
            "IDLE 1 0 0x11 0 0x181 0x11 0x4 5 1",
        ]
    );
}

#[test]
fn the_probe_puts_parity_just_above_a_wide_packets_data() {
    let mut switch = Switch::<bool, 16>::new(1, 11);
    let inputs = Inputs { valid: [false, true], data: [Bits::splat(0x0002); 2], ready: [false; 2] };
    switch.clock(&inputs);
    switch.clock(&inputs);
    let signals = Signals::of(|probe| switch.probe(0, probe));
    assert_eq!(signals.get("output_0.fifo_0"), 0xc01);
    let output = "state:3 owner:1 prefer:1 size_copy:8 remaining:8 fifo_0:12 fifo_count:1 fifo_full:1";
    assert_eq!(signals.declared().replace("output_0.", "").replace("output_1.", ""), [output; 2].join(" "));
}

#[test]
fn widths_that_the_wires_cannot_carry_are_refused() {
    assert!([7, 9].into_iter().all(|width| catch_unwind(|| One::new(1, width)).is_err()));
}
