//! Every state that a switch of the other strategies can reach, with messages of four packets.
//!
//! Both inputs send to output 1, whose next stage answers when it likes. Input 0 also sends to
//! output 0, whose next stage answers at once.

use std::collections::VecDeque;

use multiplus_switch::{GatedSwitch, Switching};

use crate::inputs;
use multiplus_rigs::{Model, Rule, ensure, search};

const PACKETS: usize = 4;
const TAG: u64 = 0x0ff;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Message {
    output: usize,
    sent: usize,
    acknowledged: bool,
}

impl Message {
    fn packet(self) -> u64 {
        [self.output as u64, 0, 0, TAG][self.sent]
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct World {
    /// The strategy whose rules must hold, which is the switch's own unless they are to fail.
    rules: Switching,
    depth: usize,
    switch: GatedSwitch<bool, 9>,
    sources: [Option<Message>; 2],
    /// What each FIFO must hold.
    fifos: [VecDeque<u64>; 2],
    /// Whether the stage after each output has acknowledged a message that has yet to leave.
    reserved: [bool; 2],
}

impl World {
    fn new(switching: Switching, rules: Switching, depth: usize) -> Self {
        let switch = GatedSwitch::new(switching, PACKETS, depth, 8);
        Self { rules, depth, switch, sources: [None; 2], fifos: Default::default(), reserved: [false; 2] }
    }

    fn step(mut self, is_ready: bool) -> Result<Self, Rule> {
        let (ready, acks, sinks) = (self.switch.ready(), self.switch.ack(), [true, is_ready]);
        let offers = self.sources.map(|source| source.map(Message::packet));
        let asking = self.sources.map(|source| source.filter(|message| !message.acknowledged));
        let answers = [0, 1].map(|output| self.switch.request(output) && sinks[output]);
        let requests = inputs(asking.map(|source| source.map(|message| message.output as u64)), answers);
        let before = self.clone();
        for (input, source) in self.sources.iter_mut().enumerate() {
            let Some(message) = source else { continue };
            let (fifo, rival) = (&before.fifos[message.output], before.sources[1 - input]);
            ensure(!acks[input] || before.reserved[message.output], "an acknowledgement comes from beyond")?;
            ensure(
                ready[input] || message.sent == 0 || !self.rules.waits_for_room(),
                "it never stops halfway",
            )?;
            if ready[input] {
                ensure(message.acknowledged || !self.rules.reserves(), "a packet waits for its path")?;
                ensure(fifo.len() < self.depth, "no FIFO overflows")?;
                ensure(
                    rival.is_none_or(|rival| rival.output != message.output || rival.sent == 0),
                    "none mix",
                )?;
                // The route packet loses its bit 0 and gains the input; parity follows both.
                let shifted = ((input ^ message.output) as u64) << 8 | (input as u64) << 7;
                self.fifos[message.output].push_back(if message.sent == 0 {
                    shifted
                } else {
                    message.packet()
                });
                message.sent += 1;
            }
            message.acknowledged |= acks[input];
            source.take_if(|message| message.sent == PACKETS);
        }
        for (output, fifo) in before.fifos.iter().enumerate() {
            let due = fifo.front().filter(|_| !self.rules.stores() || fifo.contains(&TAG));
            let shown = self.switch.valid(output).then(|| self.switch.data(output).lane(0));
            ensure(shown == due.copied(), "it offers the oldest packet, once it may")?;
            ensure(!self.switch.request(output) || !self.reserved[output], "a link has one reservation")?;
            let taken = due.filter(|_| sinks[output]).and_then(|_| self.fifos[output].pop_front());
            self.reserved[output] = answers[output] || self.reserved[output] && taken != Some(TAG);
        }
        let is_written = self.switch.clock(&inputs(offers, sinks), &requests);
        ensure(is_written || self.switch == before.switch, "it does not sleep through a change")?;
        Ok(self)
    }
}

impl Model for World {
    type Key = Self;

    fn key(&self) -> Self {
        self.clone()
    }

    fn successors(&self, next: &mut Vec<Self>) -> Result<(), Rule> {
        let choices = |input: usize| {
            let new = (input..2).map(|output| Some(Message { output, sent: 0, acknowledged: false }));
            new.filter(move |_| self.sources[input].is_none()).chain([self.sources[input]])
        };
        for sources in choices(0).flat_map(|first| choices(1).map(move |second| [first, second])) {
            for is_ready in [false, true] {
                next.push(Self { sources, ..self.clone() }.step(is_ready)?);
            }
        }
        Ok(())
    }

    fn is_at_rest(&self) -> bool {
        self.sources == [None; 2] && self.fifos.iter().all(VecDeque::is_empty)
    }
}

#[test]
fn every_reachable_state_of_each_strategy_keeps_its_rules_and_can_come_to_rest() {
    for &switching in &Switching::all()[1..] {
        for spare in [0, 1] {
            let depth = switching.depth_needed(PACKETS) + spare;
            let searched = search(World::new(switching, switching, depth));
            assert!(
                searched.as_ref().is_ok_and(|searched| searched.states > 100),
                "{switching}: {searched:?}"
            );
        }
    }
}

#[test]
fn one_strategy_breaks_the_rules_of_another() {
    use Switching::{Circuit, CutThrough, Rendezvous, StoreAndForward, Wormhole};
    let broken = |switching, rules| search(World::new(switching, rules, 5)).unwrap_err();
    assert_eq!(broken(CutThrough, StoreAndForward), "it offers the oldest packet, once it may");
    assert_eq!(broken(Circuit, Rendezvous), "it offers the oldest packet, once it may");
    assert_eq!(broken(Wormhole, CutThrough), "it never stops halfway");
    assert_eq!(broken(CutThrough, Circuit), "a packet waits for its path");
}
