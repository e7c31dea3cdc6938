//! The keys that shape a programmed crossbar.

use multiplus_crossbar::{Config, MAX_LEVELS, MAX_RADIX};
use multiplus_scenario::description::Fabric;
use multiplus_scenario::{Checked, Place};

/// The crossbar of a bare fabric with this many `ports`.
pub(crate) fn config(given: &Fabric, root: Place<'_>, ports: usize) -> Checked<Config> {
    let (at, because) = (root.key("fabric"), "a crossbar has no buffers, and always sets up a circuit");
    at.without(&["fifo_depth", "buffers", "switching"], &["topology"], because)?;
    if root.key("fault").items().next().is_some() {
        root.without(
            &["fault"],
            &["fabric.topology"],
            "it lies on a link of an n-cube, and this is a crossbar",
        )?;
    }
    let config = Config::new(ports, given.radix.unwrap_or(MAX_RADIX)).ok_or_else(|| {
        let least = 1 << ports.ilog2().div_ceil(MAX_LEVELS as u32);
        at.key("radix").must_be(format_args!(
            "a power of two from {least} to {MAX_RADIX}, for {ports} ports to fit in {MAX_LEVELS} levels"
        ))
    })?;
    Ok(given.request_cycles.map_or(config, |cycles| config.with_request_cycles(cycles.0 as u8)))
}
