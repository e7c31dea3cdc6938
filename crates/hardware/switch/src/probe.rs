//! A switch's signals, by name.

use std::fmt::Display;

use multiplus_rtl::{Bits, Detail, Format, LaneProbe, LongFifo, OneLane, Packed, Probe};

use crate::{Inputs, Switch};

impl<L: Packed, const N: usize> Switch<L, N> {
    /// Gives a waveform the registers and FIFOs of the switch in `lane`.
    pub fn probe(&self, lane: usize, probe: &mut Probe) {
        self.probe_lanes(&mut OneLane(lane, probe));
    }

    /// Gives a waveform the ports of every lane.
    pub fn probe_ports(&self, inputs: &Inputs<L, N>, probe: &mut impl LaneProbe<L>) {
        let ready = self.ready();
        let ins = [0, 1].map(|port| ("in", port, inputs.valid[port], &inputs.data[port], ready[port]));
        let outs = [0, 1].map(|port| ("out", port, self.valid(port), self.data(port), inputs.ready[port]));
        for (side, port, valid, data, ready) in ins.into_iter().chain(outs) {
            probe.bit(format_args!("{side}_{port}_valid"), valid);
            probe_packet(format_args!("{side}_{port}_data"), Some(data), self.width, probe);
            probe.bit(format_args!("{side}_{port}_ready"), ready);
        }
    }

    /// Gives a waveform the registers and FIFOs of every lane.
    #[inline(always)]
    pub fn probe_lanes(&self, probe: &mut impl LaneProbe<L>) {
        let Self { controls, fifos, width: _ } = self;
        for (output, (control, fifo)) in controls.iter().zip(fifos).enumerate() {
            probe.scope(
                format_args!("output_{output}"),
                #[inline(always)]
                |probe| {
                    control.probe(probe);
                    probe_fifo(fifo, self.width, probe);
                },
            );
        }
    }
}

/// Gives a waveform the slots, `fifo_count` and `fifo_full` of a FIFO whose packets have `width` data bits.
#[inline(always)]
pub fn probe_fifo<L: Packed, const N: usize>(
    fifo: &LongFifo<L, N>,
    width: usize,
    probe: &mut impl LaneProbe<L>,
) {
    probe.details(|probe| {
        let back = (probe.detail() == Detail::Full).then(|| fifo.back());
        let mut packets = fifo.front().copied().chain(back.into_iter().flatten());
        for place in 0..fifo.depth() {
            probe_packet(format_args!("fifo_{place}"), packets.next().as_ref(), width, probe);
        }
    });
    probe_count(&fifo.count(), fifo.depth(), fifo.full(), probe);
}

/// The last two of those, of any buffer that holds `depth` packets.
#[inline(always)]
pub fn probe_count<L: Packed>(
    Bits(count): &Bits<L, 16>,
    depth: usize,
    full: L,
    probe: &mut impl LaneProbe<L>,
) {
    let width = depth.ilog2() + 1;
    probe.signal("fifo_count", width, Format::Decimal, &count[..count.len().min(width as usize)]);
    probe.bit("fifo_full", full);
}

/// Gives a waveform the four links of a switch, whose wires have these names.
pub fn probe_links<L: Packed, const N: usize>(
    [valid, data, ready]: [&str; 3],
    [inputs, outputs]: [&Inputs<L, N>; 2],
    width: usize,
    probe: &mut impl LaneProbe<L>,
) {
    for (side, forward, back) in [("in", inputs, outputs), ("out", outputs, inputs)] {
        for port in 0..2 {
            probe.bit(format_args!("{side}_{port}_{valid}"), forward.valid[port]);
            probe_packet(format_args!("{side}_{port}_{data}"), Some(&forward.data[port]), width, probe);
            probe.bit(format_args!("{side}_{port}_{ready}"), back.ready[port]);
        }
    }
}

/// A packet, with parity just above its data. None is zero.
#[inline]
fn probe_packet<L: Packed, const N: usize>(
    name: impl Display,
    packet: Option<&Bits<L, N>>,
    width: usize,
    probe: &mut impl LaneProbe<L>,
) {
    let bits = width as u32 + 1;
    match packet {
        None => probe.signal(name, bits, Format::Hex, &[]),
        Some(packet) if width + 1 == N => probe.signal(name, bits, Format::Hex, &packet.0),
        Some(&Bits(mut wires)) => {
            wires[width] = wires[N - 1];
            probe.signal(name, bits, Format::Hex, &wires[..=width]);
        }
    }
}
