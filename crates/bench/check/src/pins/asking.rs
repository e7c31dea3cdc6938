//! The accesses that a cluster's masters ask of an interface: each gets its message, and its outcome.

use multiplus_bus::{DMA_MODULE, MODULES, Status, Transfer};
use multiplus_interface::Config;
use multiplus_message::{Burst, Kind, MAX_BURST, Packet, Tag, Word};
use multiplus_rtl::{Cycle, Named};

use super::judge::Judge;
use super::transfers::{Message, packets};
use crate::{Checked, Rule};

/// The cycles within which a message that an interface has begun is on its pins, if the link is idle.
const IN_THE_WORKS: Cycle = 16;
/// The most accesses that are remembered after their time-outs, from one message to the next.
const MOST_ABANDONED: usize = 256;

/// A remote access of one of the cluster's masters, from its first attempt to its outcome.
#[derive(Clone, Debug)]
pub(super) struct Asked<T> {
    word: Word,
    epoch: bool,
    since: Cycle,
    /// When the interface first answered it, by which time its timer runs.
    answered: Option<Cycle>,
    /// Since when its outcome has been due, as [`Asking::due_outcomes`] found.
    due: Option<Cycle>,
    /// What it writes; or, once the reply is there, what it reads.
    data: Burst,
    /// The interface has all of it.
    is_stored: bool,
    is_sent: bool,
    /// The message that is leaving began before it did.
    is_behind_message: bool,
    /// A message was leaving at each attempt so far. If that was its module's last, the attempt did not count.
    may_be_refused: bool,
    reply: Option<(Status, T)>,
    /// A reply to an earlier access of its module has come meanwhile.
    has_met_late_reply: bool,
    note: T,
}

impl<T> Asked<T> {
    fn kind(&self) -> Kind {
        match self.word.is_read() {
            true => Kind::Read,
            false if self.word.module() >= DMA_MODULE => Kind::Dma,
            false => Kind::Write,
        }
    }

    fn message(&self) -> Vec<Packet> {
        let tag = Tag { kind: self.kind(), epoch: self.epoch, module: self.word.module() as u8 };
        let data = if self.word.is_read() { &[] } else { &self.data[..self.word.bytes()] };
        packets(
            self.word.address().cluster(),
            tag,
            self.word.bytes(),
            &[&self.word.0.to_be_bytes(), data].concat(),
        )
    }
}

#[derive(Clone, Copy)]
pub(super) struct Moment {
    pub now: Cycle,
    /// Whether a message is leaving the interface.
    pub is_sending: bool,
    /// Whether one has been at any time since the master's address phase.
    pub was_sending: bool,
}

#[derive(Debug)]
pub(super) struct Asking<T> {
    config: Config,
    /// By module.
    asked: [Option<Asked<T>>; MODULES],
    epochs: [bool; MODULES],
    /// Those that timed out unsent. An interface may have buffers behind its pins, in which their messages have begun.
    abandoned: Vec<Asked<T>>,
    /// How many of them have timed out since a message last left.
    stuck: usize,
    was_sending: bool,
    /// Since when no message has been leaving, and no access has timed out.
    idle_since: Cycle,
    /// The module and the note of each reply whose outcome a master has got.
    pub accepted: Vec<(usize, T)>,
}

impl<T: Copy> Asking<T> {
    pub fn new(config: Config) -> Self {
        let (asked, epochs, abandoned, accepted) = Default::default();
        Self { config, asked, epochs, abandoned, stuck: 0, was_sending: false, idle_since: 0, accepted }
    }

    pub fn is_clear(&self) -> bool {
        self.asked.iter().all(Option::is_none)
    }

    /// Whether an access waits for its message to leave.
    pub fn has_unsent(&self) -> bool {
        self.asked
            .iter()
            .flatten()
            .any(|asked| asked.is_stored && !asked.is_sent && asked.due.is_none() && !asked.may_be_refused)
    }

    /// Notes whose reply or time-out has come, and returns the modules of the posted writes among them.
    pub fn due_outcomes(&mut self, now: Cycle) -> u16 {
        let mut posted = 0;
        for asked in self.asked.iter_mut().flatten() {
            let has_expired = asked.answered.is_some_and(|cycle| now - cycle >= self.config.timeout);
            if has_expired || asked.reply.is_some() {
                asked.due.get_or_insert(now);
                posted |= u16::from(asked.is_stored && !asked.word.is_read()) << asked.word.module();
            }
        }
        posted
    }

    /// A master addresses the interface, perhaps not for the first time.
    pub fn ask(&mut self, now: Cycle, word: Word, note_of: impl FnOnce(usize) -> T) {
        let asked = &mut self.asked[word.module()];
        if asked.as_ref().is_none_or(|asked| asked.word != word) {
            *asked = Some(Asked {
                word,
                epoch: self.epochs[word.module()],
                since: now,
                answered: None,
                due: None,
                data: [0; MAX_BURST],
                is_stored: word.is_read(),
                is_sent: false,
                is_behind_message: self.was_sending,
                may_be_refused: true,
                reply: None,
                has_met_late_reply: false,
                note: note_of(word.module()),
            });
        }
    }

    /// The interface answers one beat of a master's attempt.
    pub fn answer(
        &mut self,
        moment: Moment,
        transfer: Transfer,
        status: Status,
        judge: &mut Judge,
    ) -> Checked {
        let Transfer { word, beat, data } = transfer;
        let (module, is_last) = (word.module(), word.is_last(beat));
        if module >= self.config.slots() || word.address().cluster() >= self.config.clusters {
            self.asked[module] = None;
            let detail = format_args!(
                "it answers {status:?} to an access of {}, which it must refuse",
                word.address()
            );
            let checked = judge.require(status == Status::BusError, Rule::AccessOutcome, detail);
            return checked
                .map_err(|violation| violation.on_pin("status", Status::BusError.name(), status.name()));
        }
        let Some(asked) = &mut self.asked[module] else { return Ok(()) };
        asked.answered.get_or_insert(moment.now);
        asked.may_be_refused &= word.is_read() && moment.was_sending;
        match (word.is_read(), status) {
            (_, Status::Retry) => {
                let late = asked.due.map_or(0, |due| moment.now - due);
                let detail =
                    format_args!("it turns module {module} away {late} cycles after its reply or time-out");
                let checked = judge.require(late <= judge.terms().patience, Rule::InterfaceProgress, detail);
                return checked.map_err(|violation| violation.on_pin("status", "the outcome", status.name()));
            }
            (false, Status::Ok | Status::ViaNetwork) if is_last == (status == Status::ViaNetwork) => {
                word.store(&mut asked.data, beat, data);
                asked.is_stored = is_last;
                return Ok(());
            }
            (true, Status::Ok) if matches!(asked.reply, Some((Status::Ok, _))) => {
                let (due, got) = (word.load(&asked.data, beat), data & word.lanes());
                let detail = format_args!(
                    "beat {beat} of module {module}'s read is {got:#018x}, but its reply has {due:#018x}"
                );
                judge.require(got == due, Rule::AccessOutcome, detail).map_err(|violation| {
                    violation.on_pin("ad", format_args!("{due:#018x}"), format_args!("{got:#018x}"))
                })?;
                if !is_last {
                    return Ok(());
                }
            }
            _ => {}
        }
        self.conclude(moment, module, status, judge)
    }

    /// A master gets its outcome.
    pub fn conclude(
        &mut self,
        Moment { now, .. }: Moment,
        module: usize,
        status: Status,
        judge: &Judge,
    ) -> Checked {
        let Some(asked) = self.asked[module].take() else {
            return Err(judge
                .blame(
                    Rule::AccessOutcome,
                    format_args!("it gives an outcome to module {module}, which has no access"),
                )
                .on_pin(format_args!("done[{module}]"), 0, 1));
        };
        let (waited, timeout) = (now - asked.since, self.config.timeout);
        let (rule, why) = match asked.reply {
            _ if status == Status::Timeout && waited >= timeout => {
                self.epochs[module] ^= true;
                // While the link is dead, the oldest are those that may have begun.
                let is_kept = self.stuck < MOST_ABANDONED && asked.is_stored && !asked.is_sent;
                self.stuck += usize::from(is_kept);
                self.abandoned.extend(is_kept.then_some(asked));
                self.idle_since = now;
                return Ok(());
            }
            _ if status == Status::Timeout => {
                (Rule::AccessOutcome, format!("after {waited} cycles of {timeout}"))
            }
            Some((due, note)) if due == status => {
                self.accepted.push((module, note));
                return Ok(());
            }
            Some((due, _)) => (Rule::AccessOutcome, format!("but its reply says {due:?}")),
            None if asked.has_met_late_reply => {
                (Rule::NoLateReply, "after a reply that was not to it".into())
            }
            None => (Rule::AccessOutcome, "before any reply".into()),
        };
        let address = asked.word.address();
        let is_posted = asked.is_stored && !asked.word.is_read();
        let due = match asked.reply {
            Some((due, _)) => due.name(),
            None if asked.word.is_read() => Status::Retry.name(),
            None => "no outcome yet",
        };
        Err(judge
            .blame(rule, format_args!("it ends module {module}'s access of {address} with {status:?}, {why}"))
            .on_pin(if is_posted { "done_statuses" } else { "status" }, due, status.name()))
    }

    /// Forgets the accesses that have timed out, once the link has been idle for long enough that none can be on its way.
    pub fn follow_link(&mut self, Moment { now, is_sending, .. }: Moment) {
        // The cycles that were passed over were like the last.
        self.idle_since =
            if std::mem::replace(&mut self.was_sending, is_sending) { now } else { self.idle_since };
        if now - self.idle_since > IN_THE_WORKS {
            self.abandoned.clear();
            self.stuck = 0;
        }
    }

    /// A message has left.
    pub fn end_message(&mut self) {
        self.stuck = 0;
        self.abandoned.drain(..self.abandoned.len().saturating_sub(MOST_ABANDONED));
        self.asked.iter_mut().flatten().for_each(|asked| asked.is_behind_message = false);
    }

    /// The access that a transaction is for, and the packets that it must have.
    pub fn transaction_for(&mut self, message: &Message, judge: &mut Judge) -> Checked<(T, Vec<Packet>)> {
        let module = message.tag().module;
        let is_it = |asked: &Asked<T>| !asked.is_sent && asked.message() == message.0;
        let present = self.asked[usize::from(module)].as_mut();
        let is_present = present.as_deref().is_some_and(|asked| !asked.is_behind_message && is_it(asked));
        // Of two that are alike, the older may have been cancelled.
        let asked = self.abandoned.iter_mut().rfind(|asked| !is_present && is_it(asked)).or(present);
        let Some(asked) = asked.filter(|asked| asked.is_stored) else {
            let detail = format_args!("it sends a transaction that module {module} is not waiting on");
            return Err(judge.blame(Rule::OnePending, detail).on_pin("tx_valid", 0, 1));
        };
        let detail = format_args!("it sends a second message for the access of module {module}");
        let checked = judge.require(!std::mem::replace(&mut asked.is_sent, true), Rule::RepeatSilent, detail);
        checked.map_err(|violation| violation.on_pin("tx_valid", 0, 1))?;
        Ok((asked.note, asked.message()))
    }

    /// A reply arrives, with a sound header.
    pub fn receive(&mut self, source: usize, message: &Message, note: T) {
        let (tag, body) = (message.tag(), message.body());
        let Some(asked) = self.asked[usize::from(tag.module)].as_mut().filter(|asked| asked.reply.is_none())
        else {
            return;
        };
        let status = match tag.kind {
            Kind::Refused => Status::BusError,
            kind if kind == Kind::Damaged || !message.has_sound_body() => Status::ParityError,
            _ => Status::Ok,
        };
        let is_awaited = asked.is_sent
            && (source, tag.epoch) == (asked.word.address().cluster(), asked.epoch)
            && [asked.kind().reply(), Kind::Damaged, Kind::Refused].contains(&tag.kind)
            && message.0.len() == tag.kind.packets(asked.word.bytes());
        if is_awaited {
            asked.data[..body.len()].copy_from_slice(&body);
            asked.reply = Some((status, note));
        }
        asked.has_met_late_reply |= !is_awaited;
    }
}
