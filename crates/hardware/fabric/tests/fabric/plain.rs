//! The reference: single switches, wired link by link, that never sleep.

use multiplus_fabric::{Disturbance, Fabric, LinkState, RequestState, Switching};
use multiplus_message::Packet;
use multiplus_route::{Cube, Link, SwitchId};
use multiplus_rtl::{Bits, OneLane, Probe};
use multiplus_switch::{GatedSwitch, Inputs, Switch};

/// One switch, of either kind.
pub enum One {
    Wormhole(Box<Switch<bool, 16>>),
    Gated(Box<GatedSwitch<bool, 16>>),
}

macro_rules! either {
    ($one:expr, $switch:ident => $value:expr) => {
        match $one {
            One::Wormhole($switch) => $value,
            One::Gated($switch) => $value,
        }
    };
}

impl One {
    pub fn full(&self, output: usize) -> bool {
        either!(self, switch => switch.full(output))
    }

    pub fn owns(&self, input: usize, output: usize) -> bool {
        either!(self, switch => switch.owns(input, output))
    }
}

pub struct Plain {
    cube: Cube,
    /// By stage, then index.
    pub switches: Vec<(SwitchId, One)>,
    pub offers: Vec<Option<Packet>>,
    pub accepts: Vec<bool>,
    /// By link number.
    pub disturbances: Vec<Disturbance>,
    reserves: bool,
    /// The register beside each sink.
    sink_acks: Vec<bool>,
}

impl Plain {
    /// A network at reset with the parameters of `fabric`.
    pub fn like(fabric: &Fabric) -> Self {
        let (cube, depth) = (fabric.cube(), fabric.depth());
        let width = cube.packet_width() as usize;
        let one = || match fabric.switching() {
            Switching::Wormhole => One::Wormhole(Switch::new(depth, width).into()),
            other => One::Gated(GatedSwitch::new(other, fabric.longest(), depth, width).into()),
        };
        let ids = (0..cube.stages())
            .flat_map(|stage| (0..cube.ports() / 2).map(move |index| SwitchId { stage, index }));
        Self {
            cube,
            switches: ids.map(|id| (id, one())).collect(),
            offers: vec![None; cube.ports()],
            accepts: vec![true; cube.ports()],
            disturbances: vec![Disturbance::default(); cube.links()],
            reserves: fabric.switching().reserves(),
            sink_acks: vec![false; cube.ports()],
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
            for (port, ready) in either!(switch, switch => switch.ready()).into_iter().enumerate() {
                driven[self.cube.link_number(id.input(port))].ready = ready;
                let output = &mut driven[self.cube.link_number(id.output(port))];
                (output.valid, output.packet) = either!(switch, switch => (switch.valid(port), Packet::from_raw(switch.data(port).lane(0) as u16)));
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

    /// The reservation wires of each link, by number.
    pub fn reservations(&self, wires: &[[LinkState; 2]]) -> Vec<RequestState> {
        let mut links = vec![RequestState::default(); self.cube.links()];
        for (id, switch) in self.switches.iter().filter(|_| self.reserves) {
            let One::Gated(switch) = switch else { unreachable!() };
            for port in 0..2 {
                let [input, output] =
                    [id.input(port), id.output(port)].map(|link| self.cube.link_number(link));
                links[input].ack = switch.ack()[port];
                links[output].request =
                    switch.request(port).then(|| Packet::from_raw(switch.route(port).lane(0) as u16));
                if id.stage == 0 && wires[input][1].valid && !switch.acknowledged()[port] {
                    links[input].request = Some(wires[input][1].packet);
                }
            }
        }
        for (port, &ack) in self.sink_acks.iter().enumerate() {
            links[self.cube.link_number(self.cube.exit(port))].ack = ack;
        }
        links
    }

    /// The signals of a switch that follow the ports of its packets.
    pub fn probe(&self, block: usize, reservations: &[RequestState], probe: &mut Probe) {
        match &self.switches[block] {
            (_, One::Wormhole(switch)) => switch.probe(0, probe),
            (id, One::Gated(switch)) => {
                switch.probe_lanes(&requests(self.cube, *id, reservations), &mut OneLane(0, probe))
            }
        }
    }

    pub fn tick(&mut self, wires: &[[LinkState; 2]], reservations: &[RequestState]) {
        let ends = |link: Link| wires[self.cube.link_number(link)];
        for (id, switch) in &mut self.switches {
            let received = [0, 1].map(|port| ends(id.input(port))[1]);
            let inputs = Inputs {
                valid: received.map(|link| link.valid),
                data: received.map(|link| Bits::splat(link.packet.raw().into())),
                ready: [0, 1].map(|port| ends(id.output(port))[0].ready),
            };
            match switch {
                One::Wormhole(switch) => switch.clock(&inputs),
                One::Gated(switch) => switch.clock(&inputs, &requests(self.cube, *id, reservations)),
            };
        }
        for (port, ack) in self.sink_acks.iter_mut().enumerate() {
            *ack = !*ack && reservations[self.cube.link_number(self.cube.exit(port))].request.is_some();
        }
    }
}

/// The reservation wires into a switch.
fn requests(cube: Cube, id: SwitchId, reservations: &[RequestState]) -> Inputs<bool, 16> {
    let routes = [0, 1].map(|port| reservations[cube.link_number(id.input(port))].request);
    Inputs {
        valid: routes.map(|route| route.is_some()),
        data: routes.map(|route| Bits::splat(route.unwrap_or_default().raw().into())),
        ready: [0, 1].map(|port| reservations[cube.link_number(id.output(port))].ack),
    }
}
