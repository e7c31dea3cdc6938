//! A fabric's switches, by name.

use std::ops::Range;

use multiplus_rtl::{Design, Detail, Probe, Wide, ones};

use crate::words::Words;
use crate::{Fabric, LinkState};

impl Fabric {
    /// The fabric's own words that make up one of a waveform's.
    fn words_within(&self, wide: usize) -> Range<usize> {
        let first = |wide: usize| self.layout.word_of(wide * Wide::ROWS);
        first(wide)..first(wide + 1).min(self.layout.words())
    }

    fn probe_link(&self, side: &str, port: usize, state: LinkState, probe: &mut Probe) {
        let width = self.cube().packet_width();
        probe.bit(format_args!("{side}_{port}_valid"), state.valid);
        probe.hex(format_args!("{side}_{port}_data"), width + 1, state.packet.wires(width));
        probe.bit(format_args!("{side}_{port}_ready"), state.ready);
    }
}

impl Design for Fabric {
    fn blocks(&self) -> usize {
        self.cube().switches()
    }

    fn path(&self, block: usize) -> String {
        self.cube().switch(block).to_string()
    }

    fn probe(&self, block: usize, probe: &mut Probe) {
        let switch = self.cube().switch(block);
        probe.details(|probe| {
            (0..2).for_each(|port| self.probe_link("in", port, self.received(switch.input(port)), probe));
            (0..2).for_each(|port| self.probe_link("out", port, self.sent(switch.output(port)), probe));
        });
        let (word, lane) = self.layout.lane_of(switch);
        match self.sockets.get(block) {
            Some(socket) => socket.probe_registers(probe),
            None => self.words.probe(word, lane, &self.wires, probe),
        }
    }

    fn lane_of(&self, block: usize) -> Option<(usize, usize)> {
        let number = self.layout.number(self.cube().switch(block));
        self.sockets.get(block).is_none().then_some((number / Wide::LANES, number % Wide::LANES))
    }

    fn is_word_active(&self, word: usize) -> bool {
        self.words_within(word).any(|word| self.schedule.is_awake(word))
    }

    fn probe_word(&self, word: usize, detail: Detail, visit: &mut dyn FnMut(&[Wide]) -> bool) {
        let mut joined = self.joined.take();
        joined.detail = detail;
        joined.is_whole = self.words_within(word).len() * self.layout.rows_per_word == Wide::ROWS;
        let parts = [<dyn Words>::probe_ports, <dyn Words>::probe_registers];
        for probe in parts.into_iter().skip(usize::from(detail == Detail::Brief)) {
            for own in self.words_within(word) {
                joined.begin_word(self.layout.rows_of(own).start % Wide::ROWS);
                probe(&*self.words, own, &self.wires, &mut joined);
            }
            if !joined.signals().all(&mut *visit) {
                break;
            }
        }
        self.joined.replace(joined);
    }

    fn visit_active_outside_lanes(&self, _: Detail, visit: &mut dyn FnMut(usize)) {
        self.sockets.iter().filter(|_| !self.is_asleep()).for_each(|socket| visit(socket.place()));
    }

    fn visit_active(&self, visit: &mut dyn FnMut(usize)) {
        let per_stage = self.cube().ports() / 2;
        let in_use = u64::MAX >> 64_usize.saturating_sub(per_stage);
        for &word in self.schedule.awake() {
            for row in self.layout.rows_of(word as usize).filter(|&row| row < self.layout.switch_rows()) {
                let first = self.layout.switch(row, 0);
                ones(in_use).for_each(|lane| visit(first.stage * per_stage + first.index + lane));
            }
        }
    }
}
