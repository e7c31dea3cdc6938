//! How much each link, FIFO, bus and interface is used.

use std::ops::Range;

use multiplus_rtl::Cycle;

/// A link, and the FIFO that drives it; or, if buffers are on inputs, the one that it feeds. Shares are of the network's cycles.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LinkUsage {
    /// How many stages lie before it. Level 0 comes from the sources.
    pub level: usize,
    /// Its label.
    pub line: usize,
    /// The share in which a packet crosses it.
    pub used: f64,
    /// The share in which a packet is offered and not taken.
    pub stalled: f64,
    /// The packets in its FIFO, on average.
    pub fifo_mean: f64,
    /// The most that were.
    pub fifo_max: usize,
}

/// The links of one network.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NetworkUsage {
    /// Its place in a waveform's hierarchy.
    pub name: String,
    /// Its ports.
    pub ports: usize,
    /// The levels whose links have a FIFO.
    pub fifo_levels: Range<usize>,
    /// Level by level, and within a level by line.
    pub links: Vec<LinkUsage>,
}

/// A bus. Shares are of all cycles.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BusUsage {
    /// Its place in a waveform's hierarchy.
    pub name: String,
    /// The share of cycles in which it is granted.
    pub used: f64,
    /// The part of that in which a member or the DMA controller has it, and is not refused.
    pub useful: f64,
    /// The part in which one has it, and gets Relinquish&Retry.
    pub refused: f64,
    /// The part in which the interface has it, for other clusters.
    pub serving: f64,
    /// How many tenures were useful or refused.
    pub tenures: u64,
    /// How many were refused.
    pub refusals: u64,
    /// The masters that ask for it and do not have it, on average.
    pub waiting: f64,
    /// The interface on it. One that has been replaced shows nothing.
    pub interface: InterfaceUsage,
}

/// The queues of a network interface.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct InterfaceUsage {
    /// Its place in a waveform's hierarchy.
    pub name: String,
    /// The transactions in its receive memory, with the one that is being served, on average.
    pub received_mean: f64,
    /// The most that were.
    pub received_max: usize,
    /// The transactions that wait for its link, and the replies that wait for it or are on it, on average.
    pub outgoing_mean: f64,
    /// The most that did.
    pub outgoing_max: usize,
}

/// The use of each link, FIFO and bus in a run. It displays as a summary.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Usage {
    /// The cycles watched: those after any given warm-up in which a load is offered, or else all.
    pub window: Range<Cycle>,
    /// A bare fabric's one, or a machine's data and instruction networks.
    pub networks: Vec<NetworkUsage>,
    /// Cluster by cluster, the data bus first.
    pub buses: Vec<BusUsage>,
}

/// The mean of a figure, and the first item with the most of it.
pub(crate) fn spread<T>(items: &[T], figure: impl Fn(&T) -> f64) -> (f64, &T) {
    let most =
        items.iter().fold(&items[0], |most, item| if figure(item) > figure(most) { item } else { most });
    (items.iter().map(figure).sum::<f64>() / items.len() as f64, most)
}
