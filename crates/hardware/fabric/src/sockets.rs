//! Switches that have been replaced. Their lanes stay empty, and their pins are wired one by one.

use multiplus_route::{Link, SwitchId};
use multiplus_rtl::{Cycle, Edge, NEVER, Replacement, Socket, Sockets};
use multiplus_switch::{SwitchInputs, SwitchOutputs};

use crate::{Fabric, LinkState};

impl Fabric {
    /// Gives the place of a switch to another block, before the first tick and after any
    /// [`use_vectors`](Self::use_vectors).
    ///
    /// # Panics
    /// If its strategy reserves paths, for which the block has no pins.
    pub fn replace(&mut self, switch: SwitchId, block: Replacement<SwitchInputs, SwitchOutputs>) {
        assert!(!self.switching().reserves(), "a replaced switch has no wires for reservations");
        let (word, lane) = self.layout.lane_of(switch);
        self.words.wiring_mut(word).present.0[lane / 64] &= !(1 << (lane % 64));
        self.sockets.fit(self.cube().switch_number(switch), block);
        self.stirred = true;
    }

    /// The switches that have been replaced. A place is a [number](multiplus_route::Cube::switch_number).
    #[inline]
    pub fn sockets(&self) -> &Sockets<SwitchInputs, SwitchOutputs> {
        &self.sockets
    }

    /// A switch whose outputs do not come to rest in this cycle, as they are part of a loop.
    pub fn unsettled(&self) -> Option<SwitchId> {
        self.unsettled
    }

    /// Tells replaced switches the time, after idle cycles have been passed over.
    #[inline]
    pub fn skip_to(&mut self, cycle: Cycle) {
        self.now = cycle;
    }

    pub(crate) fn tick_sockets(&mut self) {
        self.sockets.iter_mut().for_each(|socket| _ = socket.tick(Edge::at(self.now)));
    }

    #[inline(never)]
    pub(crate) fn settle_sockets(&mut self) {
        let mut sockets = std::mem::take(&mut self.sockets);
        // A word drives all its lanes, so it may have cleared what a socket drives.
        sockets.iter().for_each(|socket| self.drive_pins(socket));
        // `valid` ripples forwards and `ready` back, so passes in each direction take turns.
        for pass in 0..4 * self.cube().stages() + 8 {
            self.unsettled = None;
            match pass % 2 {
                0 => sockets.iter_mut().for_each(|socket| self.settle_socket(socket)),
                _ => sockets.iter_mut().rev().for_each(|socket| self.settle_socket(socket)),
            }
            if self.unsettled.is_none() {
                break;
            }
        }
        // A fabric has no alarms: it stays awake for a block that waits for one.
        for socket in sockets.iter().filter(|socket| socket.next_event(self.now, NEVER) != NEVER) {
            self.schedule.wake(self.layout.lane_of(self.cube().switch(socket.place())).0);
        }
        self.sockets = sockets;
    }

    fn settle_socket(&mut self, socket: &mut Socket<SwitchInputs, SwitchOutputs>) {
        let switch = self.cube().switch(socket.place());
        let offered = [0, 1].map(|port| self.received(switch.input(port)));
        let inputs = SwitchInputs {
            in_valid: offered.map(|link| link.valid),
            in_data: offered.map(|link| link.packet),
            out_ready: [0, 1].map(|port| self.sent(switch.output(port)).ready),
        };
        if socket.settle(inputs) {
            self.drive_pins(socket);
            [0, 1]
                .into_iter()
                .flat_map(|port| [switch.input(port), switch.output(port)])
                .for_each(|link| self.wake_ends(link));
            self.unsettled = Some(switch);
        }
    }

    fn drive_pins(&mut self, socket: &Socket<SwitchInputs, SwitchOutputs>) {
        let (switch, pins) = (self.cube().switch(socket.place()), socket.pins().1);
        for port in [0, 1] {
            let (valid, packet) = (pins.out_valid[port], pins.out_data[port]);
            self.drive(switch.input(port), |link| LinkState { ready: pins.in_ready[port], ..link });
            self.drive(switch.output(port), |link| LinkState { valid, packet, ..link });
        }
    }

    /// Changes what a link's drivers give, beneath any disturbance.
    fn drive(&mut self, link: Link, change: impl FnOnce(LinkState) -> LinkState) {
        let place = self.layout.place(link);
        let old = self.wires.link(place);
        let new = match self.disturbed.iter_mut().find(|disturbed| disturbed.link == link) {
            Some(disturbed) => {
                disturbed.driven = change(disturbed.driven);
                disturbed.disturbance.apply(disturbed.driven)
            }
            None => change(old),
        };
        if new != old {
            self.wires.set_link(place, new);
        }
    }
}
