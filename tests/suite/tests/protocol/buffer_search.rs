//! Every state of a switch with other buffers, whose sources pause and whose sinks refuse as they please.
//!
//! A network of them cannot deadlock if a message that has an output can always finish, though the other output never
//! moves again: every wait then points towards the sinks. So from each state, the search also jams each output for good.

use std::hash::Hash;

use multiplus::hardware::{Block, Edge, Packet, SwitchInputs, SwitchOutputs};
use multiplus_rigs::{Model, Rule, ensure, search};
use multiplus_switch::{LaneSwitch, OneSwitch};
use multiplus_variants::{Buffer, InputBuffered, OneQueue, SharedQueues, SplitQueues};

trait Searchable: Block<In = SwitchInputs, Out = SwitchOutputs> + Clone + Eq + Hash {}
impl<S: Block<In = SwitchInputs, Out = SwitchOutputs> + Clone + Eq + Hash> Searchable for S {}

/// A place in a message of `4 + code` packets.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Place {
    /// The output for a source, and the input for a sink.
    port: u8,
    code: u8,
    index: u8,
}

impl Place {
    fn advanced(self) -> Self {
        if self.index == 3 + self.code { Self::default() } else { Self { index: self.index + 1, ..self } }
    }

    /// Bit 1 of a route repeats bit 0, and the body tells where it came from.
    fn packet(self, [input, output]: [u8; 2], is_shifted: bool) -> Packet {
        Packet::new(match self.index {
            0 if is_shifted => input << 7 | output,
            0 => 3 * output,
            1 | 2 => 0x11 * self.code,
            index => input << 4 | index,
        })
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct System<S> {
    switch: S,
    /// Each with whether it offers its packet.
    sources: [(Place, bool); 2],
    sinks: [Place; 2],
    /// The packets that each input has given and that have yet to leave.
    held: [usize; 2],
    jammed: Option<usize>,
    depth: usize,
    /// Messages have the size codes below this.
    codes: u8,
    has_one_port: bool,
}

impl<S: Searchable> System<S> {
    fn pins(&self) -> SwitchOutputs {
        self.switch.outputs(&SwitchInputs::default())
    }

    fn choices(&self, source @ (place, valid): (Place, bool)) -> Vec<(Place, bool)> {
        let begin = |choice: u8| (Place { port: choice % 2, code: choice / 2, index: 0 }, true);
        match (valid, place.index) {
            (true, _) => vec![source],
            (false, 0) => (0..2 * self.codes).map(begin).chain([source]).collect(),
            (false, _) => vec![source, (place, true)],
        }
    }

    /// The input that the packet on an output comes from.
    fn origin(&self, output: usize, packet: Packet) -> u8 {
        if self.sinks[output].index == 0 { packet.byte() >> 7 } else { self.sinks[output].port }
    }

    fn clocked(mut self, out_ready: [bool; 2]) -> Result<Self, Rule> {
        let (before, in_valid) = (self.pins(), self.sources.map(|(_, valid)| valid));
        let offer = |input: u8| {
            let (place, _) = self.sources[usize::from(input)];
            place.packet([input, place.port], false)
        };
        self.switch.tick(&SwitchInputs { in_valid, in_data: [0, 1].map(offer), out_ready }, Edge::at(0));
        let (after, mut fresh) = (self.pins(), Vec::new());
        for (port, is_valid) in in_valid.into_iter().enumerate() {
            if is_valid && before.in_ready[port] {
                (self.sources[port], self.held[port]) =
                    ((self.sources[port].0.advanced(), false), self.held[port] + 1);
                ensure(self.held[port] <= self.depth, "an input holds no more than its depth")?;
            }
        }
        for (port, packet) in before.out_data.into_iter().enumerate() {
            if before.out_valid[port] && !out_ready[port] {
                ensure(after.out_valid[port] && after.out_data[port] == packet, "a packet is held")?;
                continue;
            }
            if before.out_valid[port] {
                let (input, place) = (self.origin(port, packet), self.sinks[port]);
                let place = Place {
                    port: input,
                    code: if place.index == 1 { packet.byte() & 1 } else { place.code },
                    ..place
                };
                ensure(
                    packet == place.packet([input, port as u8], true),
                    "a message leaves by its route, whole and alone",
                )?;
                self.sinks[port] = place.advanced();
                self.held[usize::from(input)] =
                    self.held[usize::from(input)].checked_sub(1).ok_or("no packet is made up")?;
            }
            fresh.extend(after.out_valid[port].then(|| self.origin(port, after.out_data[port])));
        }
        ensure(
            !self.has_one_port || fresh.len() < 2 || fresh[0] != fresh[1],
            "a buffer sends one packet a cycle",
        )?;
        Ok(self)
    }
}

impl<S: Searchable> Model for System<S> {
    type Key = Self;

    fn key(&self) -> Self {
        self.clone()
    }

    fn successors(&self, next: &mut Vec<Self>) -> Result<(), Rule> {
        if let Some(jammed) = self.jammed {
            let sources = self.sources.map(|(place, valid)| (place, valid || place.index > 0));
            next.push(Self { sources, ..self.clone() }.clocked([jammed == 1, jammed == 0])?);
            return Ok(());
        }
        next.extend([0, 1].map(|output| Self { jammed: Some(output), ..self.clone() }));
        // `ready` means nothing to an output that offers nothing.
        let answers = self.pins().out_valid.map(|valid| &[true, false][..1 + usize::from(valid)]);
        for first in self.choices(self.sources[0]) {
            for second in self.choices(self.sources[1]) {
                for ready in
                    answers[0].iter().flat_map(|&low| answers[1].iter().map(move |&high| [low, high]))
                {
                    next.push(Self { sources: [first, second], ..self.clone() }.clocked(ready)?);
                }
            }
        }
        Ok(())
    }

    fn is_at_rest(&self) -> bool {
        match self.jammed {
            Some(jammed) => self.sinks[1 - jammed].index == 0 && !self.pins().out_valid[1 - jammed],
            None => (self.sources, self.sinks, self.held) == Default::default(),
        }
    }
}

/// The same, where only an empty switch is at rest, and nothing is jammed.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Unjammed<S>(System<S>);

impl<S: Searchable> Model for Unjammed<S> {
    type Key = Self;

    fn key(&self) -> Self {
        self.clone()
    }

    fn successors(&self, next: &mut Vec<Self>) -> Result<(), Rule> {
        let mut all = Vec::new();
        self.0.successors(&mut all)?;
        next.extend(all.into_iter().filter(|system| system.jammed.is_none()).map(Self));
        Ok(())
    }

    fn is_at_rest(&self) -> bool {
        self.0.is_at_rest()
    }
}

type One<B> = OneSwitch<InputBuffered<B, bool, 9>>;

fn one<B: Buffer<bool, 9>>(depth: usize) -> One<B> {
    OneSwitch(InputBuffered::new(depth, 8))
}

fn system<S>(switch: S, depth: usize, codes: u8, has_one_port: bool) -> System<S> {
    let (sources, sinks, held) = Default::default();
    System { switch, sources, sinks, held, jammed: None, depth, codes, has_one_port }
}

/// How many states it has, jammed ones apart.
#[track_caller]
fn states<B: Buffer<bool, 9> + Clone + Eq + Hash>(depth: usize, codes: u8) -> usize {
    let reset = system(one::<B>(depth), depth, codes, B::SHARES_ITS_PORT);
    search(reset.clone()).unwrap();
    search(Unjammed(reset)).unwrap().states
}

#[test]
fn no_variant_can_deadlock_or_mix_its_messages() {
    let searched = [
        states::<OneQueue<bool, 9>>(2, 1),
        states::<SplitQueues<bool, 9>>(2, 1),
        states::<SharedQueues<bool, 9>>(1, 1),
        states::<SharedQueues<bool, 9>>(2, 1),
    ];
    assert_eq!(searched, [2733, 2023, 2285, 6489]);
}

#[test]
#[ignore = "part of `just soak`"]
fn nor_can_deeper_ones() {
    let searched = [
        states::<OneQueue<bool, 9>>(2, 2),
        states::<OneQueue<bool, 9>>(5, 1),
        states::<SplitQueues<bool, 9>>(4, 1),
        states::<SharedQueues<bool, 9>>(4, 1),
    ];
    assert_eq!(searched, [33_127, 13_571, 4271, 36_229]);
}

/// Input 0 has no room for anything while output 0 has a packet, as if that had filled a shared buffer.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Hogged(One<SharedQueues<bool, 9>>);

impl Block for Hogged {
    type In = SwitchInputs;
    type Out = SwitchOutputs;

    fn outputs(&self, pins: &SwitchInputs) -> SwitchOutputs {
        let own = self.0.outputs(pins);
        SwitchOutputs { in_ready: [own.in_ready[0] && !own.out_valid[0], own.in_ready[1]], ..own }
    }

    fn tick(&mut self, pins: &SwitchInputs, edge: Edge) -> bool {
        let in_valid = [pins.in_valid[0] && !self.0.outputs(pins).out_valid[0], pins.in_valid[1]];
        self.0.tick(&SwitchInputs { in_valid, ..*pins }, edge)
    }
}

#[test]
fn the_search_finds_a_starved_message_and_a_second_read_port() {
    assert_eq!(search(system(Hogged(one(1)), 1, 1, true)), Err("every state can come to rest"));
    let two_ports = system(one::<SplitQueues<bool, 9>>(4), 4, 1, true);
    assert_eq!(search(two_ports), Err("a buffer sends one packet a cycle"));
}
