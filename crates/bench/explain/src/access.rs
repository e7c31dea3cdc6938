//! Following an op through a machine.
//!
//! While an access's messages are under way, they are what it waits on, whatever its master does.

use std::ops::Range;

use multiplus_bus::{DMA_MODULE, INTERFACE_MODULE, Status};
use multiplus_check::scoreboard::Access;
use multiplus_check::transactions::Errand;
use multiplus_interface::{SenderState, SlotState};
use multiplus_machine::{BusId, Machine, MasterId};
use multiplus_message::Word;
use multiplus_rtl::{Cycle, bit};
use multiplus_testbench::{Fate, Monitors, OpKind, Testbench};

use crate::Delay;
use crate::flight::{Flight, Scene};
use crate::sight::{Follower, Sight, Spot, Wording};
use crate::tenure::Tenure;

/// An interface has made use of a message within so many cycles of its last packet, or never will.
const UPTAKE: Cycle = 3;

fn describe_access(access: &Access) -> String {
    format!("the {} of master {}", if access.word.is_read() { "read" } else { "write" }, access.master)
}

fn describe(Errand { access, is_reply }: &Errand) -> String {
    format!("{}{}", if *is_reply { "the reply to " } else { "" }, describe_access(access))
}

struct Rig<'a> {
    machine: &'a Machine,
    monitors: &'a Monitors,
    wording: Wording,
}

/// One access of a processor or a DMA channel.
struct AccessFollower {
    access: Access,
    near: Tenure,
    far: Tenure,
    /// Its transaction and its reply.
    flights: [Option<Flight>; 2],
    /// The last cycle in which either was anywhere.
    last_seen: Cycle,
    /// Its transaction is in the far receive memory, behind others, of which there may be a thousand.
    is_queued: bool,
}

impl AccessFollower {
    fn new(access: Access) -> Self {
        Self {
            access,
            near: Tenure::default(),
            far: Tenure::default(),
            flights: [None; 2],
            last_seen: 0,
            is_queued: false,
        }
    }

    fn is(&self, other: &Access) -> bool {
        (other.master, other.start) == (self.access.master, self.access.start)
    }

    fn look(&mut self, rig: &Rig<'_>, refusals: &mut Vec<Range<Cycle>>) -> Sight {
        let Access { master, side, word, .. } = self.access;
        if !word.is_control() && master.as_node() == Some(word.address().node()) {
            return rig.wording.sight(Delay::Local, Spot::Memory(master), "its own memory, without a bus");
        }
        let near = BusId { cluster: master.cluster(), side };
        let on_bus = self.near.look(rig.machine, near, master.module(), rig.wording, refusals);
        let far = BusId { cluster: word.address().cluster(), side };
        let is_replaced = |id: &BusId| rig.machine.interface_sockets().get(id.index()).is_some();
        if let Some(replaced) =
            [near, far].into_iter().find(is_replaced).filter(|_| near != far && !word.is_control())
        {
            let what = "off its own bus, on a way through a replaced interface, which is not followed";
            return on_bus
                .unwrap_or_else(|| rig.wording.sight(Delay::Interface, Spot::Interface(replaced), what));
        }
        let slot = rig.machine.interface(near).slots()[master.module()].state();
        if matches!(slot, SlotState::Queued | SlotState::Sent) {
            return self.look_abroad(rig, near, far);
        }
        if slot == SlotState::Open
            && rig.machine.interface(near).sending() == (SenderState::Transaction, master.module())
        {
            let what = "refused while the message of its last access, which timed out, is still on the link";
            return rig.wording.sight(Delay::InterfaceQueue, Spot::Interface(near), what);
        }
        on_bus.unwrap_or_else(|| match self.near.answer {
            Some(Status::Retry) => {
                rig.wording.sight(Delay::Collection, Spot::Master(master), "pause after Relinquish&Retry")
            }
            Some(Status::ViaNetwork) => rig.wording.sight(
                Delay::Collection,
                Spot::Master(master),
                "the `done` line brings the outcome",
            ),
            _ if self.near.attempts == 0 => {
                rig.wording.sight(Delay::Local, Spot::Master(master), "the access goes to the bus master")
            }
            _ => rig.wording.sight(Delay::Local, Spot::Master(master), "the bus master gives the outcome"),
        })
    }

    fn look_abroad(&mut self, rig: &Rig<'_>, near: BusId, far: BusId) -> Sight {
        let (fabric, watch) = (rig.machine.network(near.side), &rig.monitors.networks[near.side as usize]);
        let (scene, now) = (Scene { fabric, watch, describe, wording: rig.wording }, rig.machine.now());
        for (leg, (from, to)) in [(near, far), (far, near)].into_iter().enumerate() {
            let (id, errand) = watch.entering(from.cluster);
            if self.flights[leg].is_none() && self.is(&errand.access) && errand.is_reply == (leg == 1) {
                self.flights[leg] = Some(Flight::new(id, to.cluster));
            }
        }
        let part = match &mut self.flights {
            [_, Some(flight)] | [Some(flight), None] if flight.arrived.is_none() => {
                let part = flight.look(&scene);
                Some(part.after(if self.flights[1].is_some() { "back: " } else { "out: " }))
            }
            [None, _] => Some(for_the_link(rig, &scene, near, "transaction")),
            [Some(_), None] => self.look_served(rig, &scene, far),
            [Some(_), Some(_)] => None,
        };
        self.last_seen = if part.is_some() { now } else { self.last_seen };
        part.unwrap_or_else(|| {
            let receiver = if self.flights[1].is_some() { near } else { far };
            let message = match self.flights.iter().flatten().last().and_then(|flight| flight.arrived) {
                Some((port, Fate::Misrouted)) => {
                    let what = format_args!(
                        "the message was misrouted to port {port} and dropped, and the timer runs"
                    );
                    return rig.wording.sight(Delay::Lost, Spot::Interface(near), what);
                }
                Some((_, Fate::Damaged)) => "the damaged message",
                _ => "the message",
            };
            match now - self.last_seen <= UPTAKE {
                true => rig.wording.sight(
                    Delay::Interface,
                    Spot::Interface(receiver),
                    format_args!("{message} is taken in"),
                ),
                false => rig.wording.sight(
                    Delay::Lost,
                    Spot::Interface(near),
                    format_args!("{message} was dropped, and the timer runs"),
                ),
            }
        })
    }

    /// Where the transaction is in the far interface, if it is there.
    fn look_served(&mut self, rig: &Rig<'_>, scene: &Scene<'_, Errand>, far: BusId) -> Option<Sight> {
        let (serving, answered) = rig.monitors.interface(far).queues();
        if answered.iter().any(|other| self.is(other)) {
            return Some(for_the_link(rig, scene, far, "reply"));
        }
        let is_first = serving.front().is_some_and(|other| self.is(other));
        self.is_queued = !is_first && (self.is_queued || serving.iter().rev().any(|other| self.is(other)));
        if self.is_queued {
            let part = rig.wording.sight(
                Delay::InterfaceQueue,
                Spot::Interface(far),
                "queued in the receive memory",
            );
            return Some(part.behind(|| serving.front().map(describe_access)));
        }
        if !is_first {
            return None;
        }
        let [_, served, replied] = rig.machine.interface(far).progress();
        let lacks_room = served.wrapping_sub(replied) >= rig.machine.config().reply_buffers.into();
        let part = |delay, what| rig.wording.sight(delay, Spot::Interface(far), what);
        Some(self.far.look(rig.machine, far, INTERFACE_MODULE, rig.wording, &mut Vec::new()).unwrap_or_else(
            || {
                match () {
                    () if self.far.attempts > 0 => part(Delay::Interface, "the reply is made"),
                    () if lacks_room => part(Delay::InterfaceQueue, "waits for a reply buffer")
                        .behind(|| scene.sending(far.cluster)),
                    () => part(Delay::Interface, "the message is taken in"),
                }
            },
        ))
    }
}

fn for_the_link(rig: &Rig<'_>, scene: &Scene<'_, Errand>, id: BusId, message: &str) -> Sight {
    let is_free = rig.machine.interface(id).sending().0 == SenderState::Idle;
    match is_free {
        true => rig.wording.sight(
            Delay::Interface,
            Spot::Interface(id),
            "the serialiser takes up its next message",
        ),
        false => rig
            .wording
            .sight(
                Delay::InterfaceQueue,
                Spot::Interface(id),
                format_args!("the {message} waits for the link"),
            )
            .behind(|| scene.sending(id.cluster)),
    }
}

/// Follows an op from when it is offered. A poll and a DMA make many accesses.
pub(crate) struct OpFollower {
    master: MasterId,
    kind: OpKind,
    start: Cycle,
    /// Each access that is pending for it: only a DMA has more than one.
    accesses: Vec<AccessFollower>,
    pub refusals: Vec<Range<Cycle>>,
}

impl OpFollower {
    pub fn new(master: MasterId, kind: OpKind, start: Cycle) -> Self {
        Self { master, kind, start, accesses: Vec::new(), refusals: Vec::new() }
    }

    /// Follows each of the `pending` accesses, as any may become the oldest. Gives the oldest, which
    /// is the one that the op waits on, and what it does.
    fn follow(&mut self, rig: &Rig<'_>, pending: &[&Access]) -> Option<(Word, Sight)> {
        self.accesses.retain(|follower| pending.iter().any(|access| follower.is(access)));
        for access in pending {
            if !self.accesses.iter().any(|follower| follower.is(access)) {
                self.accesses.push(AccessFollower::new(**access));
            }
        }
        let parts = self
            .accesses
            .iter_mut()
            .map(|follower| (follower.access.word, follower.look(rig, &mut self.refusals)));
        parts.reduce(|oldest, _| oldest)
    }
}

impl Follower for OpFollower {
    fn look(&mut self, bench: &Testbench, wording: Wording) -> Sight {
        let (machine, monitors) = bench.machine().zip(bench.monitors()).expect("only a machine has ops");
        let (master, rig) = (self.master, &Rig { machine, monitors, wording });
        let (scoreboard, controller) =
            (&rig.monitors.scoreboard, MasterId::new(master.cluster(), DMA_MODULE));
        if bench.cycle() < self.start {
            return rig.wording.sight(
                Delay::SourceQueue,
                Spot::Master(master),
                "its master is busy with earlier ops",
            );
        }
        let is_copying =
            self.kind == OpKind::Dma && bit(machine.dma(master.cluster()).busy(), master.module());
        let (part, purpose) = if is_copying {
            let channels = rig.machine.dma(master.cluster()).channels().iter();
            let at_work = channels.filter_map(|channel| Some((channel.access()?.0, channel.module())));
            let (own, others): (Vec<_>, Vec<_>) = at_work.partition(|&(member, _)| member == master.module());
            if let ([], [(member, _), ..]) = (&own[..], &others[..]) {
                let part = rig.wording.sight(
                    Delay::InterfaceQueue,
                    Spot::Master(controller),
                    "the controller copies for another",
                );
                return part.behind(|| Some(format!("master {}", MasterId::new(master.cluster(), *member))));
            }
            let pending: Vec<_> = own
                .iter()
                .filter_map(|&(_, module)| scoreboard.access_of(MasterId::new(master.cluster(), module)))
                .collect();
            let Some((word, part)) = self.follow(rig, &pending) else {
                return rig.wording.sight(
                    Delay::Local,
                    Spot::Master(controller),
                    "the controller turns to its next access",
                );
            };
            (part, if word.is_read() { "reading a block: " } else { "writing a block: " })
        } else {
            let Some((word, part)) = self.follow(rig, scoreboard.access_of(master).as_slice()) else {
                return rig.wording.sight(Delay::Local, Spot::Master(master), "between its accesses");
            };
            let purpose = if word.is_read() { "reading the status: " } else { "setting the descriptor: " };
            (part, if word.is_control() { purpose } else { "" })
        };
        part.after(purpose)
    }
}
