//! One interface: which access each of its messages, and each of its bus cycles, is for.

use std::collections::VecDeque;

use multiplus_bus::Transfer;
use multiplus_interface::{Config, Core, SenderState};
use multiplus_machine::{BusId, MasterId};

use crate::scoreboard::{Access, Scoreboard};
use crate::{Checked, require, violation};

/// What a message is for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Errand {
    /// The access.
    pub access: Access,
    /// Whether it is the reply, and not the transaction.
    pub is_reply: bool,
}

/// The outputs of an interface that its monitor reads.
#[derive(Clone, Copy, Debug, Default)]
pub struct InterfaceWires {
    /// What is on the outgoing link, and the module in its tag.
    pub sending: (SenderState, usize),
    /// Transactions stored so far.
    pub received: u16,
    /// Transactions answered so far.
    pub served: u16,
    /// The module whose slot takes a reply in this cycle.
    pub accepted: Option<usize>,
}

impl InterfaceWires {
    /// Those of the paper's interface, in this cycle.
    #[inline]
    pub fn of(interface: &Core) -> Self {
        let [received, served, _] = interface.progress();
        let accepted = interface.accepted_reply().map(|reply| reply.header.tag.module.into());
        Self { sending: interface.sending(), received, served, accepted }
    }
}

/// Follows the paper's interface by its counters, which costs far less than reading its pins.
#[derive(Clone, Debug, Default)]
#[repr(C)] // What every change reads comes first.
pub struct TransactionWatch {
    last: InterfaceWires,
    /// Received and not yet answered, oldest first.
    serving: VecDeque<Access>,
    /// Answered, with the reply not yet begun.
    answered: VecDeque<Access>,
    /// The message that last arrived, until the interface has made use of it.
    pub arrived: Option<Errand>,
}

impl TransactionWatch {
    /// With room for one cluster's transactions, as the receive memory starts with.
    pub fn new(config: &Config) -> Self {
        Self {
            serving: VecDeque::with_capacity(config.slots()),
            answered: VecDeque::with_capacity(config.reply_buffers.into()),
            ..Self::default()
        }
    }

    /// The transactions that it has yet to answer, and those whose replies have yet to begin.
    pub fn queues(&self) -> (&VecDeque<Access>, &VecDeque<Access>) {
        (&self.serving, &self.answered)
    }

    /// Whether the interface owes no reply.
    pub fn is_clear(&self) -> bool {
        self.serving.is_empty() && self.answered.is_empty()
    }

    /// Checks a transfer that `node` commits for this interface.
    pub fn commit(
        &mut self,
        id: BusId,
        node: usize,
        transfer: Transfer,
        scoreboard: &mut Scoreboard,
    ) -> Checked {
        let access = self.serving.front_mut().ok_or_else(|| {
            violation!(CommitOnce, id.interface_path(), "it makes an access with no transaction to serve")
        })?;
        access.commit(node, transfer, &mut scoreboard.shadow)
    }

    /// Returns what the message is for, if one begins in this cycle.
    #[inline]
    pub fn observe(
        &mut self,
        id: BusId,
        wires: InterfaceWires,
        scoreboard: &mut Scoreboard,
    ) -> Checked<Option<Errand>> {
        let last = std::mem::replace(&mut self.last, wires);
        if wires.received != last.received {
            let arrived = self.arrived.take().filter(|errand| !errand.is_reply);
            self.serving.push_back(
                arrived
                    .ok_or_else(|| {
                        violation!(
                            OneReply,
                            id.interface_path(),
                            "it stores a transaction that did not arrive"
                        )
                    })?
                    .access,
            );
        }
        if wires.served != last.served {
            self.answered.push_back(self.serving.pop_front().ok_or_else(|| {
                violation!(OneReply, id.interface_path(), "it answers with no transaction to serve")
            })?);
        }
        if let Some(module) = wires.accepted {
            self.accept(id, MasterId::new(id.cluster, module), scoreboard)?;
        }
        match (last.sending.0, wires.sending) {
            (SenderState::Idle, (SenderState::Transaction, module)) => {
                send(id, MasterId::new(id.cluster, module), scoreboard).map(Some)
            }
            (SenderState::Idle, (SenderState::Reply, _)) => {
                let access = self.answered.pop_front().ok_or_else(|| {
                    violation!(OneReply, id.interface_path(), "it sends a reply that it does not owe")
                })?;
                Ok(Some(Errand { access, is_reply: true }))
            }
            _ => Ok(None),
        }
    }

    fn accept(&mut self, id: BusId, master: MasterId, scoreboard: &mut Scoreboard) -> Checked {
        let reply = self.arrived.take().filter(|errand| errand.is_reply);
        let reply = reply
            .ok_or_else(|| {
                violation!(OneReply, id.interface_path(), "it accepts a reply that did not arrive")
            })?
            .access;
        scoreboard.accept(id, master, reply)
    }
}

fn send(id: BusId, master: MasterId, scoreboard: &mut Scoreboard) -> Checked<Errand> {
    let pending = scoreboard
        .pending(master)
        .filter(|pending| pending.access.is_remote() && pending.access.side == id.side);
    let pending = pending.ok_or_else(|| {
        violation!(
            OnePending,
            id.interface_path(),
            "it sends a transaction that master {master} is not waiting on"
        )
    })?;
    require!(
        !std::mem::replace(&mut pending.sent, true),
        RepeatSilent,
        id.interface_path(),
        "it sends a second message for the {}",
        pending.access
    );
    Ok(Errand { access: pending.access, is_reply: false })
}
