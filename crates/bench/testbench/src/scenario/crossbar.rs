//! The keys that choose and shape a programmed crossbar.

use multiplus_crossbar::{Config, MAX_LEVELS, MAX_RADIX};

use crate::Error;
use crate::input::fields::Table;

/// The keys of a `[fabric]` table that only a crossbar has.
const KEYS: [&str; 2] = ["radix", "request_cycles"];

/// Whether `fabric.topology` is a crossbar. If it is not, no key of one may be given.
pub(super) fn is_chosen(fabric: Table<'_>) -> Result<bool, Error> {
    if fabric.read("topology", |field| field.choice(&[("n-cube", false), ("crossbar", true)]))? == Some(true)
    {
        return Ok(true);
    }
    fabric.without(&KEYS, "it is for `topology = \"crossbar\"`, and this network is an n-cube")?;
    Ok(false)
}

/// The crossbar of a bare fabric with this many `ports`, if it is one.
pub(super) fn read(root: Table<'_>, ports: usize) -> Result<Option<Config>, Error> {
    let fabric = root.table("fabric")?;
    if !is_chosen(fabric)? {
        return Ok(None);
    }
    fabric
        .without(&["fifo_depth", "switching"], "a crossbar has no buffers, and always sets up a circuit")?;
    if let Some(fault) = root.tables("fault")?.first() {
        return Err(
            fault.error("a fault cannot apply: it lies on a link of an n-cube, and this is a crossbar")
        );
    }
    let least = 1 << ports.ilog2().div_ceil(MAX_LEVELS as u32);
    let config = fabric.read("radix", |field| {
        field.whole().and_then(|radix| Config::new(ports, radix)).ok_or_else(|| {
            field.must_be(format_args!(
                "a power of two from {least} to {MAX_RADIX}, for {ports} ports to fit in {MAX_LEVELS} levels"
            ))
        })
    })?;
    let config = config.or(Config::new(ports, MAX_RADIX));
    let cycles = fabric.integer("request_cycles", 1..=u8::MAX)?;
    Ok(config.map(|config| config.with_request_cycles(cycles.unwrap_or(config.request_cycles()))))
}
