//! The accesses that a cluster's masters ask of an interface: each gets its message, and its outcome.

use multiplus_bus::{DMA_MODULE, MODULES, Status, Transfer};
use multiplus_interface::Config;
use multiplus_message::{Burst, Kind, MAX_BURST, Packet, Tag, Word};
use multiplus_rtl::Cycle;

use super::judge::Judge;
use super::transfers::{Message, packets};
use crate::{Checked, Rule};

/// A remote access of one of the cluster's masters, from its first attempt to its outcome.
#[derive(Clone, Debug)]
pub(super) struct Asked<T> {
    word: Word,
    epoch: bool,
    since: Cycle,
    /// What it writes; or, once the reply is there, what it reads.
    data: Burst,
    /// The interface has all of it.
    is_stored: bool,
    is_sent: bool,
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
}

#[derive(Debug)]
pub(super) struct Asking<T> {
    config: Config,
    /// By module.
    asked: [Option<Asked<T>>; MODULES],
    epochs: [bool; MODULES],
    /// Those that timed out while a message, which may be theirs, was leaving.
    pub abandoned: Vec<Asked<T>>,
    /// The module and the note of each reply whose outcome a master has got.
    pub accepted: Vec<(usize, T)>,
}

impl<T: Copy> Asking<T> {
    pub fn new(config: Config) -> Self {
        let (asked, epochs, abandoned, accepted) = Default::default();
        Self { config, asked, epochs, abandoned, accepted }
    }

    /// A master addresses the interface, perhaps not for the first time.
    pub fn ask(&mut self, now: Cycle, word: Word, note_of: impl FnOnce(usize) -> T) {
        let asked = &mut self.asked[word.module()];
        if asked.as_ref().is_none_or(|asked| asked.word != word) {
            *asked = Some(Asked {
                word,
                epoch: self.epochs[word.module()],
                since: now,
                data: [0; MAX_BURST],
                is_stored: word.is_read(),
                is_sent: false,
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
            return judge.require(status == Status::BusError, Rule::AccessOutcome, detail);
        }
        let Some(asked) = &mut self.asked[module] else { return Ok(()) };
        match (word.is_read(), status) {
            (_, Status::Retry) => return Ok(()),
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
                judge.require(got == due, Rule::AccessOutcome, detail)?;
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
        Moment { now, is_sending }: Moment,
        module: usize,
        status: Status,
        judge: &Judge,
    ) -> Checked {
        let Some(asked) = self.asked[module].take() else {
            return Err(judge.blame(
                Rule::AccessOutcome,
                format_args!("it gives an outcome to module {module}, which has no access"),
            ));
        };
        let (waited, timeout) = (now - asked.since, self.config.timeout);
        let (rule, why) = match asked.reply {
            _ if status == Status::Timeout && waited >= timeout => {
                self.epochs[module] ^= true;
                self.abandoned.extend(is_sending.then_some(asked));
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
        Err(judge.blame(
            rule,
            format_args!("it ends module {module}'s access of {address} with {status:?}, {why}"),
        ))
    }

    /// The access that a transaction is for, and the packets that it must have.
    pub fn transaction_for(
        &mut self,
        message: &Message,
        mut abandoned: Vec<Asked<T>>,
        judge: &mut Judge,
    ) -> Checked<(T, Vec<Packet>)> {
        let Tag { epoch, module, .. } = message.tag();
        let is_it = |asked: &&mut Asked<T>| {
            (asked.word.module(), asked.epoch) == (module.into(), epoch) && !asked.is_sent
        };
        let asked = abandoned.iter_mut().find(is_it).or(self.asked[usize::from(module)].as_mut());
        let Some(asked) = asked.filter(|asked| asked.is_stored) else {
            let detail = format_args!("it sends a transaction that module {module} is not waiting on");
            return Err(judge.blame(Rule::OnePending, detail));
        };
        let detail = format_args!("it sends a second message for the access of module {module}");
        judge.require(!std::mem::replace(&mut asked.is_sent, true), Rule::RepeatSilent, detail)?;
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
