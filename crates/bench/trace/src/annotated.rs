//! A design that has been given rows.

use multiplus_rtl::{Design, Detail, Probe, Wide};

pub(crate) struct Annotated<'a, D, R> {
    pub design: &'a D,
    pub rows: R,
}

impl<D: Design, R: Design> Design for Annotated<'_, D, R> {
    fn rows(&self) -> Option<&dyn Design> {
        Some(&self.rows)
    }

    fn blocks(&self) -> usize {
        self.design.blocks()
    }

    fn path(&self, block: usize) -> String {
        self.design.path(block)
    }

    fn probe(&self, block: usize, probe: &mut Probe) {
        self.design.probe(block, probe);
    }

    fn visit_active(&self, visit: &mut dyn FnMut(usize)) {
        self.design.visit_active(visit);
    }

    fn visit_active_outside_lanes(&self, detail: Detail, visit: &mut dyn FnMut(usize)) {
        self.design.visit_active_outside_lanes(detail, visit);
    }

    fn clock_phase(&self) -> (u8, u8) {
        self.design.clock_phase()
    }

    fn lane_of(&self, block: usize) -> Option<(usize, usize)> {
        self.design.lane_of(block)
    }

    fn is_word_active(&self, word: usize) -> bool {
        self.design.is_word_active(word)
    }

    fn probe_word(&self, word: usize, detail: Detail, visit: &mut dyn FnMut(&[Wide]) -> bool) {
        self.design.probe_word(word, detail, visit);
    }
}
