//! A network's wires.

use std::borrow::Borrow;

use multiplus_fabric::{Fabric, LinkState, PortBits, PortValues, RequestState};
use multiplus_route::Link;

/// The wires that monitors read. Their own tests tamper with a [`Fabric`]'s through this.
pub trait Network {
    /// The fabric whose sources and sinks these are.
    fn fabric(&self) -> &Fabric;

    /// The sinks of a group that take a packet, and the packets.
    #[inline(always)]
    fn leaving(&self, group: usize) -> (PortBits, impl Borrow<PortValues>) {
        self.fabric().leaving(group)
    }

    /// As [`Fabric::reservation`].
    fn reservation(&self, link: Link) -> RequestState {
        self.fabric().reservation(link)
    }

    /// As [`Fabric::visit_reservations`].
    fn visit_reservations(&self, visit: &mut dyn FnMut(Link, RequestState)) {
        self.fabric().visit_reservations(visit);
    }

    /// As [`Fabric::visit_valid_links`].
    fn visit_valid_links(&self, visit: &mut dyn FnMut(Link));
    /// As [`Fabric::sent`].
    fn sent(&self, link: Link) -> LinkState;
    /// As [`Fabric::received`].
    fn received(&self, link: Link) -> LinkState;
}

impl Network for Fabric {
    #[inline(always)]
    fn fabric(&self) -> &Fabric {
        self
    }

    fn visit_valid_links(&self, visit: &mut dyn FnMut(Link)) {
        self.visit_valid_links(visit);
    }

    #[inline]
    fn sent(&self, link: Link) -> LinkState {
        self.sent(link)
    }

    #[inline]
    fn received(&self, link: Link) -> LinkState {
        self.received(link)
    }
}
