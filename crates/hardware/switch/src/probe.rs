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
            self.probe_packet(format_args!("{side}_{port}_data"), Some(data), probe);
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
                    self.probe_fifo(fifo, probe);
                },
            );
        }
    }

    /// Four links whose wires have other drivers, or other names, than those of `probe_ports`.
    pub(crate) fn probe_links(
        &self,
        [valid, data, ready]: [&str; 3],
        inputs: &Inputs<L, N>,
        outputs: &Inputs<L, N>,
        probe: &mut impl LaneProbe<L>,
    ) {
        for (side, forward, back) in [("in", inputs, outputs), ("out", outputs, inputs)] {
            for port in 0..2 {
                probe.bit(format_args!("{side}_{port}_{valid}"), forward.valid[port]);
                self.probe_packet(format_args!("{side}_{port}_{data}"), Some(&forward.data[port]), probe);
                probe.bit(format_args!("{side}_{port}_{ready}"), back.ready[port]);
            }
        }
    }

    #[inline(always)]
    pub(crate) fn probe_fifo(&self, fifo: &LongFifo<L, N>, probe: &mut impl LaneProbe<L>) {
        probe.details(|probe| {
            let back = (probe.detail() == Detail::Full).then(|| fifo.back());
            let mut packets = fifo.front().copied().chain(back.into_iter().flatten());
            for place in 0..fifo.depth() {
                self.probe_packet(format_args!("fifo_{place}"), packets.next().as_ref(), probe);
            }
        });
        let Bits(count) = fifo.count();
        let width = fifo.depth().ilog2() + 1;
        probe.signal("fifo_count", width, Format::Decimal, &count[..count.len().min(width as usize)]);
        probe.bit("fifo_full", fifo.full());
    }

    /// A packet, with parity just above its data. None is zero.
    #[inline]
    fn probe_packet(&self, name: impl Display, packet: Option<&Bits<L, N>>, probe: &mut impl LaneProbe<L>) {
        let width = self.width as u32 + 1;
        match packet {
            None => probe.signal(name, width, Format::Hex, &[]),
            Some(packet) if self.width + 1 == N => probe.signal(name, width, Format::Hex, &packet.0),
            Some(&Bits(mut wires)) => {
                wires[self.width] = wires[N - 1];
                probe.signal(name, width, Format::Hex, &wires[..=self.width]);
            }
        }
    }
}
