//! Cycles of links and buffers that wait on each other.
//!
//! A blocked link waits on one other, so the search is a walk. Every cycle passes through a stalled
//! interface, because the switches alone have none. Only a buffer that two outputs share has a second way out.

use std::collections::BTreeSet;

use multiplus_machine::{BusId, Machine};
use multiplus_route::Link;

use crate::{Checked, Concern, Names, violation};

/// Checks whether the stalled receiver of `start` waits, in the end, on itself.
pub fn search(machine: &Machine, start: BusId, names: Names) -> Checked {
    let first = Link { level: 0, line: start.cluster };
    // A walk that misses `first` for this long has entered a cycle that another search finds.
    let longest = (names.cube.stages() + 1) * machine.config().clusters;
    let walk = || std::iter::successors(Some(first), |&link| awaited(machine, start, link));
    let Some(length) = walk().skip(1).take(longest).position(|link| link == first) else { return Ok(()) };
    if has_way_out(machine, start, first) {
        return Ok(());
    }
    let mut detail = String::from("these wait on each other, each on the next:");
    for link in walk().take(length + 1) {
        let holds = match machine.network(start.side).switching() {
            _ if link.level == 0 => "receive memory full, and no room for a reply",
            switching if switching.reserves() => "output reserved",
            switching if switching.waits_for_room() => "no room for a message",
            _ if machine.config().variant.is_some() => "no room in the next buffer",
            _ => "FIFO full",
        };
        detail += &format!("\n  {}: {holds}; blocked on {link}", names.sender(link));
    }
    let mut violation = violation!(NoDeadlock, start.interface_path(), "{detail}");
    violation.concerns.extend(walk().take(length + 1).map(|link| Concern::Link(start.side, link)));
    Err(violation)
}

/// Whether any link that `first` waits on, however remotely, is not blocked.
fn has_way_out(machine: &Machine, bus: BusId, first: Link) -> bool {
    let (mut seen, mut due) = (BTreeSet::from([first]), vec![first]);
    while let Some(link) = due.pop() {
        let Some(next) = awaited(machine, bus, link) else { return true };
        let others = machine.network(bus.side).all_awaited(link).into_iter().flatten();
        due.extend(others.chain([next]).filter(|&link| seen.insert(link)));
    }
    false
}

/// The link that must move before `link` can, if it is blocked.
fn awaited(machine: &Machine, bus: BusId, link: Link) -> Option<Link> {
    let network = machine.network(bus.side);
    if link.level < network.cube().stages() {
        return network.awaited(link);
    }
    let interface = (link.line < machine.config().clusters)
        .then(|| machine.interface(BusId { cluster: link.line, ..bus }))?;
    (network.sent(link).valid && interface.waits_on_its_link()).then_some(Link { level: 0, line: link.line })
}
