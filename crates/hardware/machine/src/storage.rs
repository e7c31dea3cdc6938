//! A node's 64 MiB, allocated as it is written.

use multiplus_bus::Transfer;
use rustc_hash::FxHashMap;

const PAGE_WORDS: usize = 64;

/// Big-endian 64-bit words that start as zeros.
#[derive(Clone, Debug, Default)]
pub(crate) struct Storage {
    pages: FxHashMap<u32, Box<[u64; PAGE_WORDS]>>,
}

impl Storage {
    /// Performs one beat. Returns it with the data read or written, and zero on unused lines.
    #[inline]
    pub fn perform(&mut self, transfer: Transfer) -> Transfer {
        let Transfer { word, beat, data } = transfer;
        let index = word.address().offset() / 8 + u32::from(beat);
        let (page, index) = (index / PAGE_WORDS as u32, index as usize % PAGE_WORDS);
        let lanes = word.lanes();
        let stored = if word.is_read() {
            self.pages.get(&page).map_or(0, |page| page[index])
        } else {
            let stored = &mut self.pages.entry(page).or_insert_with(|| Box::new([0; PAGE_WORDS]))[index];
            *stored = *stored & !lanes | data & lanes;
            *stored
        };
        Transfer { data: stored & lanes, ..transfer }
    }
}
