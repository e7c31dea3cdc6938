//! The wires on which a fabric reserves paths, and what a blocked link waits for.

use multiplus_message::Packet;
use multiplus_route::Link;
use multiplus_rtl::ones;

use crate::layout::Place;
use crate::wires::{READY, VALID};
use crate::{Fabric, LinkState};

/// The reservation wires of one link in one cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RequestState {
    /// The route packet of the request that the sender makes, if it makes one.
    pub request: Option<Packet>,
    /// The receiver says that the rest of the path is reserved.
    pub ack: bool,
}

impl Fabric {
    /// A link's reservation wires, which are low unless the strategy reserves. At level 0 the request
    /// is the route packet that the source offers.
    pub fn reservation(&self, link: Link) -> RequestState {
        let Some(wires) = self.words.reservations() else { return RequestState::default() };
        let LinkState { mut valid, mut packet, ready: ack } = wires.link(self.layout.place(link));
        if link.level == 0 {
            let (switch, input) = link.receiver();
            let (word, lane) = self.layout.lane_of(switch);
            LinkState { valid, packet, .. } = self.received(link);
            valid = valid && !self.words.is_acknowledged(word, lane, input);
        }
        RequestState { request: valid.then_some(packet), ack }
    }

    /// Visits each link that has a request or an acknowledgement.
    pub fn visit_reservations(&self, mut visit: impl FnMut(Link, RequestState)) {
        let Some(wires) = self.words.reservations() else { return };
        for row in 0..self.layout.switch_rows() + self.layout.rows_per_stage {
            let requests = if row < self.layout.rows_per_stage { &self.wires } else { wires };
            for port in 0..2 {
                for lane in ones(requests.row(VALID, port, row) | wires.row(READY, port, row)) {
                    let link = self.layout.link(Place { row, port, lane });
                    let state = self.reservation(link);
                    if state != RequestState::default() {
                        visit(link, state);
                    }
                }
            }
        }
    }

    /// If the packet or request on a link into a switch cannot move until something moves on one of
    /// that switch's outputs: the link of that output. Of [two](Self::all_awaited), the first.
    pub fn awaited(&self, link: Link) -> Option<Link> {
        if self.variant().is_some() {
            return self.all_awaited(link).into_iter().flatten().next();
        }
        let (switch, input) = (link.level < self.cube().stages()).then(|| link.receiver())?;
        let owned = self.owned_output(switch, input);
        if let Some(route) = self.reservation(link).request {
            let output = switch.output(owned.unwrap_or(usize::from(route.data() & 1)));
            // Its own request must be acknowledged there, or else its rival's message must leave.
            let is_busy = self.reservation(output).request.is_some() || self.sent(output).valid;
            return is_busy.then_some(output);
        }
        // A flipped route bit decides the output as the switch sees it, not as it was sent.
        let packet = self.sent(link).valid.then(|| self.received(link).packet)?;
        let output = owned.unwrap_or(usize::from(packet.data() & 1));
        self.is_full(switch, output).then_some(switch.output(output))
    }

    /// The same, where a buffer that both outputs share gets room when either moves.
    pub fn all_awaited(&self, link: Link) -> [Option<Link>; 2] {
        if self.variant().is_none() {
            return [self.awaited(link), None];
        }
        let is_offered = link.level < self.cube().stages() && self.sent(link).valid;
        [0, 1].map(|output| {
            let (switch, input) = is_offered.then(|| link.receiver())?;
            self.standing(switch, input, output)?.awaits.then_some(switch.output(output))
        })
    }
}
