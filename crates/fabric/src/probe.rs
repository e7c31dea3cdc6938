//! A fabric's switches, by name.

use multiplus_route::SwitchId;
use multiplus_rtl::{Design, Probe, Wide, ones};

use crate::{Fabric, LinkState};

impl Fabric {
    /// The switch that is block number `block`.
    fn switch(&self, block: usize) -> SwitchId {
        let per_stage = self.cube().ports() / 2;
        SwitchId { stage: block / per_stage, index: block % per_stage }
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
        self.switch(block).to_string()
    }

    fn probe(&self, block: usize, probe: &mut Probe) {
        let switch = self.switch(block);
        for port in 0..2 {
            self.probe_link("in", port, self.received(switch.input(port)), probe);
        }
        for port in 0..2 {
            self.probe_link("out", port, self.sent(switch.output(port)), probe);
        }
        let (word, lane) = self.layout.lane_of(switch);
        self.words.probe(word, lane, &self.wires, probe);
    }

    fn lane_of(&self, block: usize) -> Option<(usize, usize)> {
        Some(self.layout.lane_of(self.switch(block)))
    }

    fn is_word_active(&self, word: usize) -> bool {
        self.schedule.is_awake(word)
    }

    fn probe_word(&self, word: usize, visit: &mut dyn FnMut(&[Wide]) -> bool) {
        self.words.probe_word(word, &self.wires, visit);
    }

    fn visit_active(&self, visit: &mut dyn FnMut(usize)) {
        let per_stage = self.cube().ports() / 2;
        let in_use = u64::MAX >> 64_usize.saturating_sub(per_stage);
        for &word in self.schedule.awake() {
            let first_row = word as usize * Wide::ROWS;
            for row in first_row..self.layout.switch_rows().min(first_row + Wide::ROWS) {
                let first = self.layout.switch(row, 0);
                ones(in_use).for_each(|lane| visit(first.stage * per_stage + first.index + lane));
            }
        }
    }
}
