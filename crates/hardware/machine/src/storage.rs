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

impl Store for Storage {
    #[inline]
    fn perform(&mut self, transfer: Transfer) -> u64 {
        let Transfer { word, beat, data } = transfer;
        let index = word.address().offset() / 8 + u32::from(beat);
        let (page, index) = (index / PAGE_WORDS as u32, index as usize % PAGE_WORDS);
        let lanes = word.lanes();
        if word.is_read() {
            self.pages.get(&page).map_or(0, |page| page[index])
        } else {
            let stored = &mut self.pages.entry(page).or_insert_with(|| Box::new([0; PAGE_WORDS]))[index];
            *stored = *stored & !lanes | data & lanes;
            *stored
        }
    }
}
