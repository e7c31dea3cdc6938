//! The reference: single switches, wired link by link, that never sleep.

use multiplus_fabric::{Disturbance, LinkState};
use multiplus_message::Packet;
use multiplus_route::{Cube, Link, SwitchId};
use multiplus_rtl::Bits;
use multiplus_switch::{Inputs, Switch};

pub struct Plain {
    cube: Cube,
    /// By stage, then index.
    pub switches: Vec<(SwitchId, Switch<bool, 16>)>,
    pub offers: Vec<Option<Packet>>,
    pub accepts: Vec<bool>,
    /// By link number.
    pub disturbances: Vec<Disturbance>,
}

impl Plain {
    pub fn new(cube: Cube, depth: usize) -> Self {
        let ids = (0..cube.stages())
            .flat_map(|stage| (0..cube.ports() / 2).map(move |index| SwitchId { stage, index }));
        Self {
            cube,
            switches: ids.map(|id| (id, Switch::new(depth, cube.packet_width() as usize))).collect(),
            offers: vec![None; cube.ports()],
            accepts: vec![true; cube.ports()],
            disturbances: vec![Disturbance::default(); cube.links()],
        }
    }

    /// Each link by number, at its sending end and at its receiving end.
    pub fn wires(&self) -> Vec<[LinkState; 2]> {
        let mut driven = vec![LinkState::default(); self.cube.links()];
        for port in 0..self.cube.ports() {
            (driven[port].valid, driven[port].packet) =
                (self.offers[port].is_some(), self.offers[port].unwrap_or_default());
            driven[self.cube.link_number(self.cube.exit(port))].ready = self.accepts[port];
        }
        for (id, switch) in &self.switches {
            for (port, ready) in switch.ready().into_iter().enumerate() {
                driven[self.cube.link_number(id.input(port))].ready = ready;
                let output = &mut driven[self.cube.link_number(id.output(port))];
                (output.valid, output.packet) =
                    (switch.valid(port), Packet::from_raw(switch.data(port).lane(0) as u16));
            }
        }
        let ends = |(driven, Disturbance { flips, valid, ready }): (LinkState, Disturbance)| {
            let packet = Packet::from_raw(driven.packet.raw() ^ flips.raw());
            [
                LinkState { ready: ready.unwrap_or(driven.ready), ..driven },
                LinkState { valid: valid.unwrap_or(driven.valid), packet, ..driven },
            ]
        };
        driven.into_iter().zip(self.disturbances.iter().copied()).map(ends).collect()
    }

    pub fn tick(&mut self, wires: &[[LinkState; 2]]) {
        let ends = |link: Link| wires[self.cube.link_number(link)];
        for (id, switch) in &mut self.switches {
            let received = [0, 1].map(|port| ends(id.input(port))[1]);
            switch.clock(&Inputs {
                valid: received.map(|link| link.valid),
                data: received.map(|link| Bits::splat(link.packet.raw().into())),
                ready: [0, 1].map(|port| ends(id.output(port))[0].ready),
            });
        }
    }
}
