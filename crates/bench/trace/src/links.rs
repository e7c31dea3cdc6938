//! One end of a link in a run, and which of the run's messages it sees.

use multiplus_check::network::Sighting;
use multiplus_fabric::Fabric;
use multiplus_machine::{BusId, Side};
use multiplus_message::{Packet, Tag};
use multiplus_route::Link;
use multiplus_testbench::Testbench;
use multiplus_wave::rows::{Label, LinkRow};
use rustc_hash::FxHashMap;

#[derive(Clone, Debug)]
pub(crate) struct End {
    /// What its block calls it: `in_0`, or `tx`.
    pub port: &'static str,
    pub side: Side,
    link: Link,
    is_sender: bool,
    pub is_traced: bool,
    pub row: LinkRow,
    /// The serial number of the last message that it has seen between each two ports.
    last: FxHashMap<[usize; 2], u32>,
}

impl End {
    pub fn new(bench: &Testbench, port: &'static str, side: Side, link: Link) -> Self {
        let (is_sender, row) =
            (port == "tx" || port.starts_with("out"), LinkRow::new(bench.machine().is_some()));
        Self { port, side, link, is_sender, is_traced: false, row, last: FxHashMap::default() }
    }

    /// Takes this cycle's pins, and says whether its row has changed.
    #[inline]
    pub fn observe(&mut self, bench: &Testbench, fabric: &Fabric) -> bool {
        let Self { side, link, .. } = *self;
        if !self.is_traced || self.row.is_idle() && !fabric.may_be_valid(link) {
            return false;
        }
        let (pins, before) =
            (if self.is_sender { fabric.sent(link) } else { fabric.received(link) }, self.row.values());
        let identify = |route| identify(bench, side, link, route, &mut self.last).unwrap_or_default();
        self.row.observe(pins.valid.then_some(pins.packet), pins.ready, identify);
        self.row.values() != before
    }
}

/// The network's monitor has seen each message enter, and so knows its number and its type before its tag comes by.
fn identify(
    bench: &Testbench,
    side: Side,
    link: Link,
    route: Packet,
    last: &mut FxHashMap<[usize; 2], u32>,
) -> Option<Label> {
    let ends = bench.plan().cube().ends(link, route);
    let after = last.get(&ends).copied();
    let Some((machine, monitors)) = bench.machine().zip(bench.monitors()) else {
        let Sighting { id, origin, .. } = bench.fabric_monitor()?.sighting(link, ends, after)?;
        last.insert(ends, id.serial);
        return Some(Label {
            number: Some(origin.number),
            kind: None,
            ends: Some([origin.from.into(), origin.to.into()]),
        });
    };
    let Sighting { id, sent, .. } = monitors.networks[side as usize].sighting(link, ends, after)?;
    last.insert(ends, id.serial);
    let sender = Some(BusId { cluster: id.source.into(), side })
        .filter(|bus| bus.cluster < machine.config().clusters)?;
    let entering =
        || machine.interface(sender).outgoing_header().map(|header| (header.peer.into(), header.tag));
    let (to, tag) = sent.map(|(to, tag)| (to, Tag::from_byte(tag))).or_else(entering).unzip();
    Some(Label {
        number: Some(id.serial),
        kind: tag.map(|tag| tag.kind),
        ends: Some([sender.cluster, to.unwrap_or(ends[1])]),
    })
}
