//! The full names of a design's signals.

use std::ops::ControlFlow;

use multiplus_rtl::{Design, Format, Probe, Signal};

/// The outermost scope. Names may be given with or without it.
pub const TOP: &str = "multiplus";

/// The signals that every waveform has: `clk`, any `network_clk`, and `cycle`.
pub(crate) fn clocks(design: &dyn Design) -> impl Iterator<Item = Signal> {
    let names = ["clk", "network_clk"].into_iter().take(1 + usize::from(design.clock_phase().1 > 1));
    let signals = names.map(|name| (name, 1, Format::Binary)).chain([("cycle", 64, Format::Decimal)]);
    signals.map(|(name, width, format)| Signal { name: format!("{TOP}.{name}"), width, format })
}

pub(crate) fn describe<'a>(
    design: &dyn Design,
    block: usize,
    path: &'a str,
    probe: &'a mut Probe,
) -> impl Iterator<Item = Signal> + 'a {
    probe.clear();
    design.probe(block, probe);
    probe.signals().iter().map(move |signal| Signal { name: [TOP, path, &signal.name].join("."), ..*signal })
}

/// Visits every signal of a design under its full name, the clocks first, until `visit` breaks.
pub fn visit_signals<B>(
    design: &dyn Design,
    mut visit: impl FnMut(Signal) -> ControlFlow<B>,
) -> ControlFlow<B> {
    clocks(design).try_for_each(&mut visit)?;
    let mut probe = Probe::describing();
    (0..design.blocks()).try_for_each(|block| {
        let (path, mut layers) = (design.path(block), design.rows().into_iter().chain([design]));
        layers.try_for_each(|layer| describe(layer, block, &path, &mut probe).try_for_each(&mut visit))
    })
}
