//! The transactions that an interface receives: each is performed once, and answered.

use std::collections::VecDeque;

use multiplus_bus::{INTERFACE_MODULE, Status, Transfer};
use multiplus_message::{Kind, PREAMBLE_PACKETS, Packet, Tag, Word};

use super::judge::Judge;
use super::transfers::{Message, packets};
use crate::{Checked, Rule};

/// A transaction that has arrived, and has had no reply.
#[derive(Debug)]
struct Received<T> {
    source: usize,
    tag: Tag,
    /// Its address word as the interface must make it, and its data; none if it is damaged.
    access: Option<(Word, Vec<u8>)>,
    /// The receive memory may have been full.
    may_be_dropped: bool,
    note: T,
}

/// An access that the interface has made as a master.
#[derive(Debug)]
struct Performed {
    word: Word,
    data: Vec<u8>,
}

#[derive(Debug)]
pub(super) struct Serving<T> {
    received: VecDeque<Received<T>>,
    performed: VecDeque<Performed>,
}

impl<T: Copy> Serving<T> {
    pub fn new() -> Self {
        Self { received: VecDeque::new(), performed: VecDeque::new() }
    }

    /// How many transactions may be in the receive memory.
    pub fn held(&self) -> usize {
        self.received.len()
    }

    /// Whether no reply is owed.
    pub fn is_clear(&self) -> bool {
        self.performed.is_empty() && self.received.iter().all(|one| one.may_be_dropped)
    }

    /// A transaction arrives, with a sound header.
    pub fn receive(&mut self, source: usize, message: &Message, may_be_dropped: bool, note: T) {
        let (tag, body) = (message.tag(), message.body());
        let access = body.split_first_chunk::<PREAMBLE_PACKETS>().and_then(|(word, data)| {
            let word = Word(u64::from_be_bytes(*word)).by(INTERFACE_MODULE);
            let agrees = word.is_read() == (tag.kind == Kind::Read)
                && message.0.len() == tag.kind.packets(word.bytes());
            (agrees && message.has_sound_body()).then(|| (word, data.to_vec()))
        });
        self.received.push_back(Received { source, tag, access, may_be_dropped, note });
    }

    /// The interface begins an access of its own.
    pub fn perform(&mut self, word: Word, judge: &mut Judge) -> Checked {
        let asked = self
            .received
            .iter()
            .filter(|one| one.access.as_ref().is_some_and(|(due, _)| *due == word))
            .count();
        let made = self.performed.iter().filter(|one| one.word == word).count();
        self.performed.push_back(Performed { word, data: Vec::new() });
        let (rule, why) = match asked {
            0 => (Rule::CommitOnce, "which no sound transaction asks for"),
            _ => (if word.is_read() { Rule::CommitOnce } else { Rule::WriteOnce }, "again"),
        };
        let checked =
            judge.require(made < asked, rule, format_args!("it makes the access {:#018x} {why}", word.0));
        checked.map_err(|violation| {
            let mut sound = self.received.iter().filter_map(|one| one.access.as_ref());
            match sound.nth(self.performed.len() - 1) {
                Some((due, _)) => {
                    violation.on_pin("ad", format_args!("{:#018x}", due.0), format_args!("{:#018x}", word.0))
                }
                None => violation.on_pin("address_strobe", 0, 1),
            }
        })
    }

    /// One beat of that access is answered.
    pub fn answered(&mut self, Transfer { word, beat, data }: Transfer, status: Status) {
        match (status, self.performed.back_mut()) {
            (Status::Ok, Some(performed)) => {
                performed.data.resize(word.span(beat).end, 0);
                word.store(&mut performed.data, beat, data);
            }
            // It will begin again.
            (Status::Retry, _) => _ = self.performed.pop_back(),
            _ => {}
        }
    }

    /// The transaction that a reply answers, the bytes performed for it, and the packets that it must have.
    pub fn reply_for(&mut self, message: &Message, judge: &Judge) -> Checked<(T, Vec<u8>, Vec<Packet>)> {
        let (to, Tag { kind, epoch, module }) = (usize::from(message.route().data()), message.tag());
        let performed = self.performed.front().map(|performed| performed.word);
        let is_it = |one: &Received<T>| {
            (one.source, one.tag.epoch, one.tag.module) == (to, epoch, module)
                && one.access.as_ref().map(|(word, _)| *word) == performed.filter(|_| kind != Kind::Damaged)
        };
        while self.received.front().is_some_and(|one| one.may_be_dropped && !is_it(one)) {
            self.received.pop_front();
        }
        let Some(Received { source, tag, access, note, .. }) = self.received.pop_front() else {
            let violation =
                judge.blame(Rule::OneReply, format_args!("it sends a reply that it does not owe"));
            return Err(violation.on_pin("tx_valid", 0, 1));
        };
        let reply = |kind, data: &[u8]| packets(source, Tag { kind, ..tag }, data.len(), data);
        let Some((word, written)) = access else {
            return Ok((note, Vec::new(), reply(Kind::Damaged, &[])));
        };
        let mut performed = self.performed.pop_front().filter(|done| done.word == word);
        let is_as_asked = |done: &Performed| word.is_read() || written.starts_with(&done.data);
        let Some(Performed { data, .. }) = performed.take_if(|done| is_as_asked(done)) else {
            let detail = format_args!(
                "it sends a reply, but has not performed its oldest transaction, {:#018x}, as asked",
                word.0
            );
            let violation = judge.blame(Rule::CommitOnce, detail);
            let differs = |done: Performed| {
                written.iter().zip(done.data).enumerate().find(|(_, (due, got))| *due != got)
            };
            return Err(match performed.and_then(differs) {
                Some((byte, (due, got))) => violation.on_pin(
                    "ad",
                    format_args!("{due:#04x} as byte {byte}"),
                    format_args!("{got:#04x}"),
                ),
                None => violation.on_pin("tx_valid", 0, 1),
            });
        };
        let due = match data.len() == word.bytes() {
            true => reply(tag.kind.reply(), if word.is_read() { &data } else { &[] }),
            false => reply(Kind::Refused, &[]),
        };
        Ok((note, data, due))
    }
}
