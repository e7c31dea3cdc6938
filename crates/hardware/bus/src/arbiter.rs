//! Round-robin arbitration.

use multiplus_rtl::{Probe, bit};

use crate::MODULES;

/// Grants the bus to one master at a time, for as long as that master requests it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Arbiter {
    grant: u16,
    /// The module with first claim: the one after the last that was granted.
    first: u8,
}

impl Arbiter {
    /// The grant line of each module.
    #[inline]
    pub fn grant(&self) -> u16 {
        self.grant
    }

    /// The registers after a clock edge, given the synchronised request lines.
    #[inline]
    pub fn next(&self, requests: u16) -> Self {
        if requests & self.grant != 0 {
            return *self;
        }
        let skipped = requests.rotate_right(self.first.into()).trailing_zeros() as usize;
        let winner = (usize::from(self.first) + skipped) % MODULES;
        if bit(requests, winner) {
            Self { grant: 1 << winner, first: ((winner + 1) % MODULES) as u8 }
        } else {
            Self { grant: 0, ..*self }
        }
    }

    /// Gives a waveform the ports and registers.
    pub fn probe(&self, requests: u16, probe: &mut Probe) {
        let Self { grant, first } = *self;
        probe.mask("request", MODULES as u32, requests);
        probe.mask("grant", MODULES as u32, grant);
        probe.count("first", 4, first);
    }
}
