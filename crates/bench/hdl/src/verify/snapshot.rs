//! A block in one cycle, as a design whose signals have names.

use multiplus_rtl::{Cycle, Design, Format, Probe};
use multiplus_wave::rows::PinRows;

use crate::device::{Device, Outline};

/// The block's scope, in a waveform and for properties.
pub(super) const SCOPE: &str = "design";

/// One cycle of a run, once its wires have come to rest.
#[derive(Clone, Copy)]
pub(super) struct Sample<'a> {
    pub now: Cycle,
    pub levels: &'a [u64],
    pub is_reset: bool,
    pub device: &'a dyn Device,
}

pub(super) struct Snapshot<'a> {
    pub outline: &'a Outline,
    pub sample: Sample<'a>,
    pub rows: Option<&'a PinRows>,
}

impl Design for Snapshot<'_> {
    fn blocks(&self) -> usize {
        1
    }

    fn path(&self, _: usize) -> String {
        SCOPE.into()
    }

    fn probe(&self, _: usize, probe: &mut Probe) {
        let Sample { levels, is_reset, device, .. } = self.sample;
        self.rows.iter().for_each(|rows| rows.probe(probe));
        probe.bit("in_reset", is_reset);
        for (pin, &level) in self.outline.pinout.pins.iter().zip(levels) {
            probe.signal(
                &pin.name,
                pin.width,
                if pin.width == 1 { Format::Binary } else { Format::Hex },
                level,
            );
        }
        device.probe(probe);
    }

    fn visit_active(&self, visit: &mut dyn FnMut(usize)) {
        visit(0);
    }
}
