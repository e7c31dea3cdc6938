//! What a switch is put through.

use multiplus_message::LENGTHS;

use super::author::{Author, LONG_WAITS, PACES, POWER_UPS};
use crate::verify::step::{Message, Pace, Step, Transit};
use crate::verify::stimulus::Settings;

const PATHS: [(u8, u8); 4] = [(0, 0), (0, 1), (1, 0), (1, 1)];
const LONGEST: u8 = 15;
const UNBROKEN: u32 = 12_000;

struct Plan<'a> {
    author: &'a mut Author,
    width: u32,
}

pub(super) fn write(author: &mut Author, width: u32, overtakes: u32) {
    let mut plan = Plan { author, width };
    plan.lengths();
    plan.power_ups();
    plan.flips();
    plan.gaps();
    plan.stalls();
    plan.contention(40 + overtakes);
    plan.resets();
    plan.long_waits();
    plan.begin();
    plan.traffic(UNBROKEN);
    plan.every_size();
}

impl Plan<'_> {
    fn begin(&mut self) {
        self.author.begin(Settings::default());
    }

    fn add(&mut self, step: Step) {
        self.author.add(step);
    }

    fn message(&mut self, (input, output): (u8, u8), code: u8) -> Message {
        let route = self.author.below(1 << self.width) as u16 & !1 | u16::from(output);
        Message {
            input,
            route,
            size: [0x11 * code; 2],
            fill: self.author.fill(),
            transit: Transit::default(),
        }
    }

    fn send(&mut self, path: (u8, u8), code: u8) {
        self.send_with(path, code, Transit::default());
    }

    fn send_with(&mut self, path: (u8, u8), code: u8, transit: Transit) {
        let message = self.message(path, code);
        self.add(Step::Send(Message { transit, ..message }));
    }

    /// Each length on each path, alone and then back to back with the next.
    fn lengths(&mut self) {
        for is_alone in [true, false] {
            self.begin();
            for path in PATHS {
                for code in 0..=LONGEST {
                    self.send(path, code);
                    is_alone.then(|| self.add(Step::Drain));
                }
                self.add(Step::Drain);
            }
        }
    }

    fn power_ups(&mut self) {
        for number in 0..POWER_UPS {
            self.begin();
            self.author.power_up_as(number);
            self.add(Step::Wait(number % 3 * 4));
            self.traffic(8);
        }
    }

    /// Each wire of each field, and each pattern of the copies of each bit of the size.
    fn flips(&mut self) {
        self.begin();
        for path in PATHS {
            let parity = self.width as u8;
            for (packet, wire) in
                [0, 1, 2, 3, 4, 7].into_iter().flat_map(|packet| (0..=parity).map(move |wire| (packet, wire)))
            {
                self.send_with(path, 3, Transit { flips: vec![(packet, wire)], ..Transit::default() });
            }
            for (bit, pattern) in (0..4).flat_map(|bit| (0..16).map(move |pattern| (bit, pattern))) {
                let copies = (0..4).filter(|copy| pattern >> copy & 1 == 1);
                let flips: Vec<_> = copies.map(|copy| (1 + copy / 2, bit + 4 * (copy % 2))).collect();
                for code in [0, LONGEST >> 1] {
                    self.send_with(path, code, Transit { flips: flips.clone(), ..Transit::default() });
                }
            }
            self.add(Step::Drain);
        }
    }

    /// A gap before each packet, while a rival waits for the output.
    fn gaps(&mut self) {
        self.begin();
        for (input, output) in PATHS {
            for (code, packet) in [(0, 3), (1, 4)].into_iter().chain((1..8).map(|packet| (3, packet))) {
                for cycles in [1, 2, 5, 70] {
                    self.send_with(
                        (input, output),
                        code,
                        Transit { gap: Some((packet, cycles)), ..Transit::default() },
                    );
                    self.add(Step::Wait(1));
                    self.send((1 - input, output), 0);
                    self.add(Step::Drain);
                }
            }
        }
    }

    /// Buffers that fill, and then empty at each pace; and stalls that end at each level.
    fn stalls(&mut self) {
        self.begin();
        for (input, output) in PATHS {
            for cycles in 1..40 {
                self.add(Step::Stall { output, cycles });
                [8, 0, 0, 4].into_iter().for_each(|code| self.send((input, output), code));
                self.add(Step::Drain);
            }
            for (pace, code) in PACES.into_iter().flat_map(|pace| [(pace, 0), (pace, 11)]) {
                self.add(Step::Receive { output, pace });
                self.add(Step::Stall { output, cycles: 300 });
                for _ in 0..(240 / LENGTHS[usize::from(code)]) {
                    self.send((input, output), code);
                }
                self.send((input, 1 - output), 2);
                self.send((1 - input, 1 - output), 9);
                self.send((1 - input, output), 1);
                self.add(Step::Drain);
            }
            self.add(Step::Receive { output, pace: Pace::Always });
            self.add(Step::Stall { output, cycles: 4500 });
            (0..30).for_each(|_| self.send((input, output), LONGEST));
            self.add(Step::Drain);
        }
    }

    /// Both inputs want one output for so many `messages`, whichever begins and whichever has the longer ones.
    fn contention(&mut self, messages: u32) {
        self.begin();
        for (input, output) in PATHS {
            for (own, other, lead) in [(0, 0, 0), (0, 0, 1), (0, 10, 0), (10, 0, 3), (4, 4, 2)] {
                for pace in [Pace::Always, Pace::Half] {
                    self.add(Step::Receive { output, pace });
                    (0..messages).for_each(|_| self.send((input, output), own));
                    self.add(Step::Wait(lead));
                    (0..messages).for_each(|_| self.send((1 - input, output), other));
                    self.add(Step::Drain);
                }
            }
            self.send((input, output), 5);
            self.send((1 - input, 1 - output), 5);
            self.add(Step::Drain);
        }
    }

    /// A reset at each point of a message, with buffers that are empty and full.
    fn resets(&mut self) {
        self.begin();
        for round in 0..240 {
            for input in 0..2 {
                let (output, code) = (self.author.below(2) as u8, self.author.below(12) as u8);
                self.send((input, output), code);
                self.send((input, 1 - output), 7);
                (round % 3 == 0).then(|| self.add(Step::Stall { output, cycles: 100 }));
            }
            self.add(Step::Wait(round / 4 + 1));
            self.add(Step::Reset);
            self.add(Step::Wait(round % 2 * 3));
            self.traffic(4);
        }
    }

    fn long_waits(&mut self) {
        for cycles in LONG_WAITS {
            for side in 0..2 {
                self.begin();
                self.add(Step::Stall { output: side, cycles });
                [0, 1].into_iter().for_each(|input| self.send((input, side), LONGEST));
                self.begin();
                self.send_with((side, side), 4, Transit { gap: Some((5, cycles)), ..Transit::default() });
                self.add(Step::Wait(10));
                self.send((1 - side, side), 0);
            }
            self.begin();
            self.traffic(4);
            self.add(Step::Wait(cycles));
            self.traffic(4);
        }
    }

    /// So many random `messages`, in spells that each have a mood of their own.
    fn traffic(&mut self, messages: u32) {
        for spell in 0..messages.div_ceil(100) {
            for output in 0..2 {
                let pace = if self.author.one_in(3) { Pace::Always } else { self.author.random.pick(&PACES) };
                self.add(Step::Receive { output, pace });
            }
            let (hot, longest) = (self.author.below(4) as u8, self.author.random.pick(&[1, 4, 9, 16]));
            let (hesitant, sparse) =
                (self.author.random.pick(&[2, 8, 1000]), self.author.random.pick(&[1, 6, 1000]));
            for _ in 0..(messages - 100 * spell).min(100) {
                let (input, output) = self.author.random.pick(&PATHS);
                let code = self.author.below(longest) as u8;
                let packets = LENGTHS[usize::from(code)];
                let mut transit = self.author.transit(packets.into(), hesitant);
                if self.author.one_in(8) {
                    transit.flips = self.author.outvoted(code);
                }
                if self.author.one_in(8) {
                    transit.flips.push((
                        self.author.below(packets.into()) as u8,
                        self.author.below(self.width + 1) as u8,
                    ));
                }
                self.send_with((input, if hot < 2 { hot } else { output }), code, transit);
                if self.author.one_in(sparse) {
                    let cycles = self.author.small(5);
                    self.add(Step::Wait(cycles));
                }
                if self.author.one_in(60) {
                    let cycles = self.author.small(7);
                    self.add(Step::Stall { output, cycles });
                }
            }
            self.add(Step::Drain);
        }
    }

    /// Every pair of size packets, in one run that also outlasts a count of messages in 16 bits.
    fn every_size(&mut self) {
        self.begin();
        let (mut cross, scramble) = (0, self.author.random.bits() as u16);
        for number in 0..=u16::MAX {
            if number % 256 == 0 {
                self.add(Step::Drain);
                cross = self.author.below(2) as u8;
            }
            let input = number as u8 % 2;
            let message = self.message((input, input ^ cross), 0);
            // An odd factor visits every number.
            self.add(Step::Send(Message {
                size: (number.wrapping_mul(40_503) ^ scramble).to_be_bytes(),
                ..message
            }));
        }
        self.traffic(100);
    }
}
