//! Every state of a switch whose sources pause and whose sinks refuse as they please.

use crate::{One, inputs, shown};
use multiplus_rigs::{Model, Rule, Searched, ensure, search};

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

    /// A packet after the route. The body tells where it came from, and its place.
    fn packet(self, input: u8) -> u64 {
        if self.index < 3 { 0x11 * self.code } else { input << 4 | self.index }.into()
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Source {
    place: Place,
    valid: bool,
    /// Its rival has been granted the output while it asked.
    passed_over: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct System {
    switch: One,
    sources: [Source; 2],
    sinks: [Place; 2],
    /// Messages have the size codes below this.
    codes: u8,
    /// Flipped in both size packets, on the way in.
    size_flips: u64,
}

impl System {
    fn new(depth: usize, codes: u8) -> Self {
        let (sources, sinks) = Default::default();
        Self { switch: One::new(depth, 8), sources, sinks, codes, size_flips: 0 }
    }

    fn choices(&self, source: Source) -> Vec<Source> {
        let begin = |choice: u8| Place { port: choice % 2, code: choice / 2, index: 0 };
        let mut choices = vec![source];
        match (source.valid, source.place.index) {
            (true, _) => {}
            (false, 0) => {
                choices.extend((0..2 * self.codes).map(|n| Source { place: begin(n), valid: true, ..source }))
            }
            (false, _) => choices.push(Source { valid: true, ..source }),
        }
        choices
    }

    fn offer(&self, input: usize) -> Option<u64> {
        let Source { place, valid, .. } = self.sources[input];
        // Bit 1 of the route repeats bit 0, so that the sink can tell where it was meant to go.
        let packet = match place.index {
            0 => 3 * u64::from(place.port),
            1 | 2 => place.packet(0) ^ self.size_flips,
            _ => place.packet(input as u8),
        };
        valid.then_some(packet)
    }

    fn sink(&mut self, output: usize, packet: u64) -> Result<(), Rule> {
        let place = &mut self.sinks[output];
        match place.index {
            0 => {
                place.port = (packet >> 7 & 1) as u8;
                let parity = (output as u64 ^ u64::from(place.port)) << 8;
                ensure(packet & !0x80 == parity | output as u64, "a message leaves by its route, shifted")?;
            }
            index => {
                let packet = if index < 3 { packet ^ self.size_flips } else { packet };
                place.code = if index == 1 { packet as u8 & 1 } else { place.code };
                ensure(packet == place.packet(place.port), "a message leaves whole, in order and alone")?;
            }
        }
        *place = place.advanced();
        Ok(())
    }

    fn clocked(mut self, ready: [bool; 2]) -> Result<Self, Rule> {
        let (offers, taken) = ([0, 1].map(|input| self.offer(input)), self.switch.ready());
        let was_shown = [0, 1].map(|output| shown(&self.switch, output));
        let owned = [0, 1].map(|input| [0, 1].map(|output| self.switch.owns(input, output)));
        self.switch.clock(&inputs(offers, ready));
        for output in 0..2 {
            match was_shown[output] {
                Some(packet) if ready[output] => self.sink(output, packet)?,
                Some(packet) => ensure(shown(&self.switch, output) == Some(packet), "a packet is held")?,
                None => {}
            }
        }
        for (input, source) in self.sources.iter_mut().enumerate() {
            let (rival, output) = (1 - input, usize::from(source.place.port));
            if source.valid && taken[input] {
                *source = Source { place: source.place.advanced(), ..Source::default() };
            } else if source.valid && self.switch.owns(rival, output) && !owned[rival][output] {
                ensure(!source.passed_over, "an input waits for at most one message of its rival")?;
                source.passed_over = true;
            }
        }
        Ok(self)
    }
}

impl Model for System {
    type Key = Self;

    fn key(&self) -> Self {
        self.clone()
    }

    fn successors(&self, next: &mut Vec<Self>) -> Result<(), Rule> {
        for first in self.choices(self.sources[0]) {
            for second in self.choices(self.sources[1]) {
                for ready in [[false, false], [false, true], [true, false], [true, true]] {
                    next.push(Self { sources: [first, second], ..self.clone() }.clocked(ready)?);
                }
            }
        }
        Ok(())
    }

    fn is_at_rest(&self) -> bool {
        let is_free =
            |port| !self.switch.valid(port) && !self.switch.owns(0, port) && !self.switch.owns(1, port);
        (self.sources, self.sinks) == Default::default() && is_free(0) && is_free(1)
    }
}

#[test]
fn a_switch_delivers_short_messages_whole_and_fairly_under_any_back_pressure() {
    let searched = [(1, 2), (2, 2), (3, 1), (5, 1)].map(|(depth, codes)| search(System::new(depth, codes)));
    let expected = [(16_305, 151_908), (33_919, 340_164), (5_799, 57_684), (15_437, 161_468)];
    assert_eq!(searched, expected.map(|(states, transitions)| Ok(Searched { states, transitions })));
}

#[test]
fn the_search_finds_that_a_defeated_vote_mixes_messages() {
    let system = System { size_flips: 0x01, ..System::new(2, 2) };
    assert_eq!(search(system), Err("a message leaves whole, in order and alone"));
}
