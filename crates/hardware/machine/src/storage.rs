//! A node's 64 MiB, allocated as it is written.

use multiplus_bus::Transfer;
use multiplus_rtl::Probe;
use rustc_hash::FxHashMap;

const PAGE_WORDS: usize = 64;

/// What lies behind the ports of a [`Memory`](crate::Memory): RAM, or the registers of a device.
pub trait Store {
    /// Performs one beat, and returns the data lines after it: for a read, what is read. The bus is
    /// big-endian, and the access uses only its word's [`lanes`](multiplus_message::Word::lanes).
    fn perform(&mut self, transfer: Transfer) -> u64;

    /// Gives a waveform any registers.
    fn probe(&self, _probe: &mut Probe) {}
}

/// Big-endian 64-bit words that start as zeros.
#[derive(Clone, Debug, Default)]
pub struct Storage {
    pages: FxHashMap<u32, Box<[u64; PAGE_WORDS]>>,
}

impl Storage {
    /// The word that has the byte at `offset`.
    #[inline]
    pub fn word(&self, offset: u32) -> u64 {
        let (page, index) = locate(offset / 8);
        self.pages.get(&page).map_or(0, |page| page[index])
    }

    /// Stores `bytes` from `offset` on.
    pub fn fill(&mut self, offset: u32, bytes: &[u8]) {
        for (offset, &byte) in (offset..).zip(bytes) {
            let (stored, shift) = (self.word_mut(offset / 8), 56 - 8 * (offset % 8));
            *stored = *stored & !(0xff << shift) | u64::from(byte) << shift;
        }
    }

    #[inline]
    fn word_mut(&mut self, word: u32) -> &mut u64 {
        let (page, index) = locate(word);
        &mut self.pages.entry(page).or_insert_with(|| Box::new([0; PAGE_WORDS]))[index]
    }
}

/// The page of a word, and its place in that.
#[inline]
fn locate(word: u32) -> (u32, usize) {
    (word / PAGE_WORDS as u32, word as usize % PAGE_WORDS)
}

impl Store for Storage {
    #[inline]
    fn perform(&mut self, transfer: Transfer) -> u64 {
        let Transfer { word, beat, data } = transfer;
        let index = word.address().offset() / 8 + u32::from(beat);
        let lanes = word.lanes();
        if word.is_read() {
            self.word(8 * index)
        } else {
            let stored = self.word_mut(index);
            *stored = *stored & !lanes | data & lanes;
            *stored
        }
    }
}
