//! Forces are laid over the lines once those have been driven, and lifted before they are driven again.

use multiplus_rtl::{Lanes, bit};

use super::buses::Buses;
use crate::{Force, MODULES, Masks, Status};

impl Buses {
    /// Holds these lines, by bus, in place of any that were held. It takes effect at the next [`settle`](Self::settle).
    pub fn force(&mut self, mut forces: Vec<(usize, Force)>) {
        self.lift_forces();
        forces.sort_by_key(|&(bus, _)| bus);
        let old = std::mem::replace(&mut self.forces.held, forces.clone());
        for (bus, _) in old.into_iter().chain(forces) {
            self.wake(bus / Masks::BUSES).moved.arbiters[bus % Masks::BUSES] |= 1;
        }
    }

    #[inline(always)]
    pub(super) fn lift_forces(&mut self) {
        if !self.forces.driven.is_empty() {
            self.lift();
        }
    }

    #[inline(always)]
    pub(super) fn lay_forces(&mut self) {
        if !self.forces.held.is_empty() && self.forces.driven.is_empty() {
            self.lay();
        }
    }

    #[cold]
    fn lift(&mut self) {
        for (bus, wires) in self.forces.driven.drain(..) {
            self.groups[bus / Masks::BUSES].backplanes.set_bus(bus % Masks::BUSES, &wires);
        }
    }

    #[cold]
    fn lay(&mut self) {
        for held in self.forces.held.chunk_by(|a, b| a.0 == b.0) {
            let (group, bus) = (&mut self.groups[held[0].0 / Masks::BUSES], held[0].0 % Masks::BUSES);
            let mut wires = group.backplanes.wires.bus(bus);
            self.forces.driven.push((held[0].0, wires));

            let masters = &group.datapaths.masters[bus * MODULES..];
            let slaves = &group.datapaths.slaves[bus * MODULES..];
            let (mut masters_ad, mut slaves_ad) = ([None; MODULES], [None; MODULES]);
            let mut statuses: [Status; MODULES] = std::array::from_fn(|slave| slaves[slave].status);
            let (mut ad, mut status) = (None, None);
            for &(_, force) in held {
                match force {
                    Force::Wires(line, mask, levels) => line.change(&mut wires, |own| mask.mux(levels, own)),
                    Force::Shared(line, false) => line.change(&mut wires, |_| 0),
                    Force::Shared(line, true) => {
                        let carrier = line.carrier(&wires);
                        line.change(&mut wires, |own| if own == 0 { carrier } else { own });
                    }
                    Force::MasterAd(module, level) => masters_ad[module] = Some(level),
                    Force::SlaveAd(slave, level) => slaves_ad[slave] = Some(level),
                    Force::SlaveStatus(slave, level) => statuses[slave] = level,
                    Force::Ad(level) => ad = Some(level),
                    Force::Status(level) => status = Some(level),
                }
            }
            let given = |lane: usize| {
                let master = masters_ad[lane].or(bit(wires.master_drive, lane).then(|| masters[lane].ad));
                let slave = slaves_ad[lane].or(bit(wires.slave_drive, lane).then(|| slaves[lane].ad));
                master.unwrap_or(0) | slave.unwrap_or(0)
            };
            let answer = statuses.get(wires.ack.trailing_zeros() as usize).copied();
            wires.ad = ad.unwrap_or((0..MODULES).fold(0, |ad, lane| ad | given(lane)));
            wires.status = status.or(answer).unwrap_or_default();
            group.backplanes.set_bus(bus, &wires);
        }
    }
}
