//! The requests and acknowledgements of a network that reserves paths.

use multiplus_fabric::RequestState;
use multiplus_message::Packet;
use multiplus_route::Link;

use crate::{Checked, Names, Network, require, violation};

/// How far a link's reservation has come, as of the last cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Stage {
    #[default]
    Free,
    Requested(Packet),
    Held,
}

#[derive(Clone, Copy, Debug, Default)]
struct Shadow {
    stage: Stage,
    /// The output that its receiver has reserved for it.
    output: Option<u8>,
    /// The input of its sender that waited while the other was granted it.
    passed_over: Option<u8>,
}

#[derive(Debug)]
pub(crate) struct ReservationWatch {
    names: Names,
    shadows: Vec<Shadow>,
    /// The links whose request is not yet acknowledged.
    pending: Vec<Link>,
    seen: Vec<(Link, RequestState)>,
}

impl ReservationWatch {
    pub fn new(names: Names) -> Self {
        let shadows = vec![Shadow::default(); names.cube.links()];
        Self { names, shadows, pending: Vec::new(), seen: Vec::new() }
    }

    fn shadow(&mut self, link: Link) -> &mut Shadow {
        &mut self.shadows[self.names.cube.link_number(link)]
    }

    /// Checks a packet that crosses `link`. Returns the output that is reserved for it.
    pub fn cross(&mut self, link: Link) -> Checked<Option<u8>> {
        let Shadow { stage, output, .. } = *self.shadow(link);
        require!(
            stage == Stage::Held,
            PathReserved,
            self.names.receiver(link),
            "a packet crosses {link} before its path is reserved"
        );
        Ok(output)
    }

    /// Notes that a message's last packet has crossed `link`.
    pub fn release(&mut self, link: Link) {
        let shadow = self.shadow(link);
        (shadow.stage, shadow.output) = (Stage::Free, None);
    }

    /// Call it once in a cycle, after [`cross`](Self::cross) and before [`release`](Self::release).
    pub fn observe(&mut self, network: &impl Network) -> Checked {
        let mut seen = std::mem::take(&mut self.seen);
        network.visit_reservations(&mut |link, state| seen.push((link, state)));
        // Every wire answers those of the last cycle, so all are checked before any is noted.
        for &(link, RequestState { request, ack }) in &seen {
            match (request, self.shadow(link).stage) {
                (Some(route), Stage::Free | Stage::Held) if link.level > 0 => self.grant(link, route)?,
                _ if ack => self.check_ack(link)?,
                _ => {}
            }
        }
        while let Some(link) = self.pending.pop() {
            // A source's request is its route packet, which `link-hold` covers and a fault can hide.
            let stage = network.reservation(link).request.map_or(Stage::Free, Stage::Requested);
            require!(
                std::mem::take(&mut self.shadow(link).stage) == stage || link.level == 0,
                RequestAck,
                self.names.sender(link),
                "{link} dropped or changed its request before the acknowledgement"
            );
        }
        for (link, RequestState { request, ack }) in seen.drain(..) {
            match request {
                _ if ack => self.shadow(link).stage = Stage::Held,
                Some(route) if self.shadow(link).stage == Stage::Free => {
                    self.shadow(link).stage = Stage::Requested(route);
                    self.pending.push(link);
                }
                _ => {}
            }
        }
        self.seen = seen;
        Ok(())
    }

    /// Checks a request that has just begun on the output of a switch.
    fn grant(&mut self, link: Link, route: Packet) -> Checked {
        let (names, Some((switch, output))) = (self.names, link.sender()) else { return Ok(()) };
        let block = || names.switch(switch);
        require!(
            self.shadow(link).stage == Stage::Free,
            PathReserved,
            block(),
            "{link} is reserved again before its message has left"
        );
        let asked = [0, 1].map(|input| match *self.shadow(switch.input(input)) {
            Shadow { stage: Stage::Requested(route), output: None, .. } => {
                (usize::from(route.data() & 1) == output).then(|| names.cube.shifted(route, input))
            }
            _ => None,
        });
        let input = asked.iter().position(|&asked| asked == Some(route)).ok_or_else(|| {
            let route = names.packet(route);
            violation!(RequestAck, block(), "{link} makes the request {route}, which no input asked for")
        })?;
        let rival = asked[1 - input].map(|_| 1 - input as u8);
        let passed_over = std::mem::replace(&mut self.shadow(link).passed_over, rival);
        require!(
            rival.is_none() || passed_over != rival,
            SwitchFairness,
            block(),
            "{} is granted {link} twice while its rival waits",
            switch.input(input)
        );
        self.shadow(switch.input(input)).output = Some(output as u8);
        Ok(())
    }

    fn check_ack(&mut self, link: Link) -> Checked {
        let Shadow { stage, output, .. } = *self.shadow(link);
        let is_due = match output {
            Some(output) => {
                stage != Stage::Held
                    && self.shadow(link.receiver().0.output(output.into())).stage == Stage::Held
            }
            None => link.level == self.names.cube.stages() && matches!(stage, Stage::Requested(_)),
        };
        require!(
            is_due,
            RequestAck,
            self.names.receiver(link),
            "{link} is acknowledged, but no request of its own has come back from the destination"
        );
        Ok(())
    }
}
