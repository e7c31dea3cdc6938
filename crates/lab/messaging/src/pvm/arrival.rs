//! A message at its receiver.

use super::Design;
use super::store::DATA;

/// A message that has been received: `pvm_bufinfo`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Received {
    /// The task that sent it.
    pub from: usize,
    /// Its tag.
    pub tag: u32,
    /// Its size in bytes.
    pub size: usize,
}

/// What frees a message.
#[derive(Clone, Copy, Debug)]
pub(super) enum Hold {
    /// A reference to this block of its sender.
    Shared(u32),
    /// Room in this task's ring, up to this position.
    Copied(u64),
}

/// A message that has arrived, and how far it has been unpacked.
#[derive(Debug)]
pub(super) struct Message {
    pub from: usize,
    pub tag: u32,
    /// The bytes that are left.
    pub left: u32,
    pub hold: Hold,
    /// The offset of the next byte, how many follow it there, and the fragment after those.
    pub offset: u32,
    pub run: u32,
    pub next: u32,
}

impl Message {
    /// One that lies in a `block` of its sender.
    pub fn shared(design: Design, from: usize, tag: u32, size: u32, block: u32) -> Self {
        let run = if design == Design::Fragments { 0 } else { size };
        Self { from, tag, left: size, hold: Hold::Shared(block), offset: block + DATA, run, next: block }
    }

    /// One that lies in this task's ring, at `offset`, and takes its room up to `end`.
    pub fn copied(from: usize, tag: u32, size: u32, (offset, end): (u32, u64)) -> Self {
        Self { from, tag, left: size, hold: Hold::Copied(end), offset, run: size, next: 0 }
    }

    pub fn description(&self) -> Received {
        Received { from: self.from, tag: self.tag, size: self.left as usize }
    }
}
