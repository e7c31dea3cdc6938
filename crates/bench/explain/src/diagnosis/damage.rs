//! The packets that links have changed, in the messages that a violation concerns.

use multiplus_check::network::NetworkWatch;
use multiplus_check::transactions::Errand;
use multiplus_check::{Attempt, Concern, MessageId, Names, Violation};
use multiplus_fabric::Fabric;
use multiplus_machine::Side;
use multiplus_route::Link;
use multiplus_rtl::{Cycle, Named};
use multiplus_scenario::traffic::Message;
use multiplus_testbench::{Next, Observer, Testbench};
use multiplus_wave::rows::Field;
use serde::Serialize;

/// One packet that has left a link otherwise than it entered.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Change {
    pub cycle: Cycle,
    pub link: String,
    pub sender: String,
    pub receiver: String,
    pub packet: u8,
    pub field: &'static str,
    pub expected: String,
    pub actual: String,
    pub causes: Vec<String>,
}

/// A message that has such packets.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Damaged {
    #[serde(skip)]
    id: (Side, MessageId),
    #[serde(skip)]
    is_concerned: bool,
    pub message: String,
    pub from: usize,
    pub to: usize,
    /// The port that has taken it.
    pub reached: Option<usize>,
    pub sender: String,
    pub path: Vec<String>,
    pub changes: Vec<Change>,
}

/// What a network's monitor knows of a message.
trait Origin: Copy + Default {
    fn describe(&self, id: MessageId) -> String;
    fn destination(&self) -> usize;
    fn has_preamble(&self) -> bool;
    fn is_for(&self, attempt: &Attempt) -> bool;
}

impl Origin for Message {
    fn describe(&self, _: MessageId) -> String {
        format!("m{}, of {} packets from cycle {}", self.number, self.packets(), self.at())
    }

    fn destination(&self) -> usize {
        self.to.into()
    }

    fn has_preamble(&self) -> bool {
        false
    }

    fn is_for(&self, _: &Attempt) -> bool {
        false
    }
}

impl Origin for Errand {
    fn describe(&self, id: MessageId) -> String {
        format!("m{}, {} the {}", id.serial, if self.is_reply { "the reply to" } else { "for" }, self.access)
    }

    fn destination(&self) -> usize {
        if self.is_reply { self.access.master.cluster() } else { self.access.word.address().cluster() }
    }

    fn has_preamble(&self) -> bool {
        !self.is_reply
    }

    /// A DMA's blocks are accesses of the controller, and not of the member that asked for it.
    fn is_for(&self, attempt: &Attempt) -> bool {
        let (own, is_dma) = (self.access.master, attempt.side == Side::Instruction && !attempt.is_read);
        let is_block = is_dma && own.cluster() == attempt.master.cluster() && !self.access.word.is_read();
        self.access.start >= attempt.start && (own == attempt.master || is_block)
    }
}

pub(super) struct DamageWatch<'a> {
    violation: &'a Violation,
    all: Vec<Damaged>,
    /// The message that the network's monitor blames.
    suspect: Option<(Side, MessageId)>,
}

impl<'a> DamageWatch<'a> {
    pub fn new(violation: &'a Violation) -> Self {
        Self { violation, all: Vec::new(), suspect: None }
    }

    pub fn finish(mut self) -> Vec<Damaged> {
        let is_about_a_message = matches!(self.violation.rule.group(), "link" | "network");
        match self
            .suspect
            .filter(|&suspect| is_about_a_message && self.all.iter().any(|own| own.id == suspect))
        {
            Some(suspect) => self.all.retain(|own| own.id == suspect),
            None => self.all.retain(|own| own.is_concerned),
        }
        self.all
    }

    fn look<T: Origin>(&mut self, bench: &Testbench, fabric: &Fabric, watch: &NetworkWatch<T>) {
        let (Some(tracker), names, side) = (&watch.tracker, watch.names, watch.names.side()) else { return };
        fabric.visit_valid_links(|link| {
            let (sent, received) = (fabric.sent(link), fabric.received(link));
            let is_changed = sent.crosses() && sent.packet != received.packet;
            let Some((id, packet)) = is_changed.then(|| tracker.shown(link)).flatten() else { return };
            let arrived =
                watch.arrivals.iter().find(|arrival| arrival.id == id).map(|arrival| &arrival.origin);
            let Some(origin) = arrived.or(watch.origin_of(id)).filter(|_| self.has_way_from(side, id)) else {
                return;
            };
            let change = Change {
                cycle: bench.cycle(),
                link: link.to_string(),
                sender: sender(names, link),
                receiver: receiver(names, link),
                packet,
                field: Field::at(packet.into(), origin.has_preamble()).name(),
                expected: names.packet(sent.packet).to_string(),
                actual: names.packet(received.packet).to_string(),
                causes: causes(bench, side, link),
            };
            let place = self.all.iter().rposition(|own| own.id == (side, id)).unwrap_or_else(|| {
                self.all.push(self.describe(names, id, origin, None));
                self.all.len() - 1
            });
            self.all[place].changes.push(change);
        });
        // Only now is it known where it went; and what it was for, if a replaced interface sent it.
        for arrival in &watch.arrivals {
            if let Some(place) = self.all.iter().rposition(|own| own.id == (side, arrival.id)) {
                let changes = std::mem::take(&mut self.all[place].changes);
                self.all[place] = Damaged {
                    changes,
                    ..self.describe(names, arrival.id, &arrival.origin, Some(arrival.port))
                };
            }
        }
        if bench.is_done() && self.suspect.is_none_or(|_| self.violation.block.contains(side.name())) {
            self.suspect = watch.suspect().map(|id| (side, id));
        }
    }

    fn has_way_from(&self, network: Side, id: MessageId) -> bool {
        let is_its = |concern: &Concern| matches!(*concern, Concern::Way { side, from, .. } if (side, from) == (network, id.source.into()));
        self.violation.concerns.iter().any(is_its)
    }

    fn describe(&self, names: Names, id: MessageId, origin: &impl Origin, reached: Option<usize>) -> Damaged {
        let (from, to) = (usize::from(id.source), origin.destination());
        let is_its = |concern: &Concern| match *concern {
            Concern::Access(attempt) => origin.is_for(&attempt),
            Concern::Way { to: own, .. } => names.machine.is_none() && own == to,
            _ => false,
        };
        Damaged {
            id: (names.side(), id),
            is_concerned: self.violation.concerns.iter().any(is_its),
            message: origin.describe(id),
            from,
            to,
            reached,
            sender: sender(names, Link { level: 0, line: from }),
            path: names.cube.path(from, reached.unwrap_or(to)).map(|hop| names.switch(hop.switch)).collect(),
            changes: Vec::new(),
        }
    }
}

/// A bare fabric's sources are no blocks, so `names` would give the switch beside one.
fn sender(names: Names, link: Link) -> String {
    match names.machine {
        None if link.level == 0 => format!("the source of port {}", link.line),
        _ => names.sender(link),
    }
}

/// Likewise its sinks.
fn receiver(names: Names, link: Link) -> String {
    match names.machine {
        None if link.level == names.cube.stages() => format!("the sink of port {}", link.line),
        _ => names.receiver(link),
    }
}

fn causes(bench: &Testbench, side: Side, link: Link) -> Vec<String> {
    let plan = bench.plan();
    match bench.faults_on(side, link) {
        [] => {
            let on_data = plan.forces.iter().filter(|force| force.signal.ends_with("_data"));
            on_data
                .filter(|force| force.cycles.contains(&bench.cycle()))
                .map(|force| format!("the force {force}"))
                .collect()
        }
        faults => faults.iter().map(|&fault| format!("fault {fault} ({})", plan.faults[fault])).collect(),
    }
}

impl Observer for DamageWatch<'_> {
    fn observe(&mut self, bench: &Testbench) -> Next {
        if bench.cycle() >= self.violation.since.min(self.violation.lead_up()) {
            if let Some((fabric, watch)) = bench.fabric().zip(bench.fabric_monitor()) {
                self.look(bench, fabric, watch);
            }
            for (machine, monitors) in bench.machine().into_iter().zip(bench.monitors()) {
                Side::BOTH
                    .into_iter()
                    .zip(&monitors.networks)
                    .for_each(|(side, watch)| self.look(bench, machine.network(side), watch));
            }
        }
        Next::Change
    }
}
