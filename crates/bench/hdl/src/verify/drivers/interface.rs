//! The bus and the network around an interface.

use std::collections::VecDeque;

use multiplus_bus::INTERFACE_MODULE;
use multiplus_compare::Levels;
use multiplus_interface::{Config, Inputs, Outputs};
use multiplus_message::{Packet, SizeCode, Tag};
use multiplus_rtl::{Cycle, mix};

use super::cluster::Cluster;
use super::driver::Driver;
use super::link::{Outgoing, Receiver, Sender};
use super::peer;
use crate::verify::step::{Access, Quirk, Step, Transaction};

/// The cycles between two replies to one transaction, in which an interface shows what it made of the first.
const APART: Cycle = 12;
/// An interface that neither sends nor asks for the bus for so long, beyond its pause, has served all that it kept.
const SERVED: Cycle = 200;
/// The place of `rx_data` among the levels, from the end.
const RX_DATA: usize = 2;

#[derive(Debug)]
struct Reply {
    due: Cycle,
    /// The module and the serial number of the access that it is for.
    access: (usize, u64),
    tag: Tag,
    message: Outgoing,
}

#[derive(Debug)]
pub(super) struct Surroundings {
    config: Config,
    cluster: Cluster,
    inputs: Inputs,
    noise: u64,
    tx: Receiver,
    /// The packets of the message that is leaving, and each member's serial number as it was first offered.
    leaving: Vec<Packet>,
    serials: Option<[u64; INTERFACE_MODULE]>,
    rx: Sender,
    /// The module of the reply on `rx`. It begins no access meanwhile, as it would be moot whether that awaits the reply.
    held: Option<usize>,
    replies: VecDeque<Reply>,
    transactions: VecDeque<Transaction>,
    was_reply: bool,
    /// The transactions that may be in the receive memory.
    unanswered: usize,
    quiet: Cycle,
}

impl Surroundings {
    pub fn new(config: Config) -> Self {
        let (inputs, noise, tx, leaving, serials, rx) = Default::default();
        let (held, replies, transactions, was_reply, unanswered, quiet) = Default::default();
        let cluster = Cluster::new(config.timing);
        Self {
            config,
            cluster,
            inputs,
            noise,
            tx,
            leaving,
            serials,
            rx,
            held,
            replies,
            transactions,
            was_reply,
            unanswered,
            quiet,
        }
    }

    /// Gives the idle link a reply that is due or a transaction, in turn.
    fn choose(&mut self, now: Cycle) {
        // One bit of epoch cannot tell a stale reply from a new one. That is a limit of the protocol, and no test of a design.
        self.replies.retain(|Reply { access: (module, serial), tag, .. }| {
            let member = &self.cluster.members[*module];
            member.serial == *serial || member.epoch != tag.epoch
        });
        let reply = self.replies.iter().position(|reply| reply.due <= now);
        let has_room =
            |next: &Transaction| self.unanswered < self.config.receive_slots || next.quirk == Quirk::Pushy;
        let has_transaction = self.transactions.front().is_some_and(has_room);
        let reply = reply
            .filter(|_| !(has_transaction && self.was_reply))
            .and_then(|place| self.replies.remove(place));
        (self.held, self.was_reply) = (reply.as_ref().map(|reply| reply.access.0), reply.is_some());
        if let Some(Reply { access, message, .. }) = reply {
            let later = self.replies.iter_mut().filter(|other| other.access == access);
            later.for_each(|other| other.due = now + message.packets.len() as Cycle + APART);
            self.rx.push(message);
        } else if let Some(transaction) = has_transaction.then(|| self.transactions.pop_front()).flatten() {
            let message = peer::transaction(&self.config, &transaction);
            self.unanswered += usize::from(message.packets[0].is_intact() && message.packets[3].is_intact());
            self.rx.push(message);
        }
    }

    /// Takes a packet from the interface.
    fn receive(&mut self, now: Cycle, packet: Packet) {
        self.leaving.push(packet);
        let [_, first, second, tag, ..] = self.leaving[..] else { return };
        if self.leaving.len() < SizeCode::vote(first.byte(), second.byte()).packets() {
            return;
        }
        let (packets, tag) = (std::mem::take(&mut self.leaving), Tag::from_byte(tag.byte()));
        let (module, serials) = (usize::from(tag.module), self.serials.take().unwrap_or_default());
        if !tag.kind.is_transaction() {
            self.unanswered = self.unanswered.saturating_sub(1);
        } else if let Some(member) = self.cluster.members.get(module) {
            // That of an access which has timed out gets a plain reply, late.
            let access =
                member.access().filter(|_| member.serial == serials[module]).cloned().unwrap_or_default();
            let (due, whose) = (now + Cycle::from(access.delay), (module, serials[module]));
            let replies = peer::replies(&self.config, &packets, &access).into_iter();
            self.replies.extend(replies.map(|(tag, message)| Reply { due, access: whose, tag, message }));
        }
    }

    fn write(&self, levels: &mut [u64]) {
        self.inputs.write(levels, 8);
        if self.inputs.rx.is_none() {
            levels[levels.len() - RX_DATA] = self.noise;
        }
    }
}

impl Driver for Surroundings {
    fn take(&mut self, step: &Step) {
        match step {
            Step::Access(access) => self.cluster.push(Access::clone(access)),
            Step::Arrive(transaction) => self.transactions.push_back(transaction.clone()),
            &Step::Receive { output, pace } => self.tx.set_pace(pace, output),
            &Step::Stall { cycles, .. } => self.tx.stall(cycles),
            _ => {}
        }
    }

    fn drive(&mut self, now: Cycle, levels: &mut [u64]) {
        if self.rx.is_idle() {
            self.choose(now);
        }
        self.inputs = Inputs { tx_ready: self.tx.is_ready(), rx: self.rx.offer(), ..self.cluster.inputs() };
        self.noise = mix(now) % 512;
        self.write(levels);
    }

    /// The shared lines show it what it drives itself.
    fn echo(&mut self, levels: &mut [u64]) -> bool {
        self.cluster.drive(&Outputs::read(levels, 8));
        let (Inputs { slave, master, .. }, last) = (self.cluster.inputs(), self.inputs);
        self.inputs = Inputs { slave, master, ..last };
        self.write(levels);
        (slave.ad, master.status) != (last.slave.ad, last.master.status)
    }

    fn clock(&mut self, now: Cycle, levels: &[u64]) -> bool {
        let Outputs { master, tx, rx_ready, .. } = Outputs::read(levels, 8);
        if tx.is_some() && self.serials.is_none() {
            self.serials = Some(self.cluster.members.each_ref().map(|member| member.serial));
        }
        let sent = tx.filter(|_| self.tx.is_ready());
        self.tx.clock(tx.is_some());
        sent.into_iter().for_each(|packet| self.receive(now, packet));
        self.quiet =
            if tx.is_some() || master.request || self.inputs.rx.is_some() { 0 } else { self.quiet + 1 };
        if self.quiet > SERVED + self.config.timing.retry_wait && self.rx.is_idle() {
            self.unanswered = 0;
        }
        self.rx.clock(rx_ready) | self.cluster.clock(now, self.held) | sent.is_some()
    }

    fn is_idle(&self) -> bool {
        let is_network_idle = self.rx.is_idle() && self.replies.is_empty() && self.transactions.is_empty();
        is_network_idle && self.unanswered == 0 && self.cluster.is_idle()
    }
}
