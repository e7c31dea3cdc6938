//! What every memory must hold, byte by byte, given the order of its commits.

use multiplus_bus::Transfer;
use multiplus_message::Address;
use rustc_hash::FxHashMap;

const PAGE: usize = 512;

/// It shares no code with the memories that it checks.
#[derive(Debug, Default)]
pub struct ShadowMemory {
    pages: FxHashMap<u64, Box<[u8; PAGE]>>,
}

impl ShadowMemory {
    /// The `count` bytes from `address`, which lie within one aligned word.
    pub fn read(&self, address: Address, count: usize) -> &[u8] {
        let page = self.pages.get(&(address.bits() / PAGE as u64)).map_or(&[0; PAGE], |page| &**page);
        &page[address.offset() as usize % PAGE..][..count]
    }

    /// Follows a commit. If it is a read of other bytes than are held, says so, and holds those from now on.
    pub fn commit(&mut self, Transfer { word, beat, data }: Transfer) -> Result<(), String> {
        let (span, mut seen) = (word.span(beat), [0; 8]);
        word.store(&mut seen, 0, data);
        let (address, seen) = (word.address().plus(span.start), &seen[..span.len()]);
        let due = self.read(address, seen.len());
        if due == seen {
            return Ok(());
        }
        let misread = word
            .is_read()
            .then(|| format!("expected {} at {address}, but the memory gives {}", hex(due), hex(seen)));
        self.write(address, seen);
        misread.map_or(Ok(()), Err)
    }

    /// Takes any number of `bytes` that a memory has from the start.
    pub fn fill(&mut self, address: Address, bytes: &[u8]) {
        bytes.chunks(1).enumerate().for_each(|(place, byte)| self.write(address.plus(place), byte));
    }

    /// Replaces bytes within one aligned word.
    pub fn write(&mut self, address: Address, bytes: &[u8]) {
        let page = self.pages.entry(address.bits() / PAGE as u64).or_insert_with(|| Box::new([0; PAGE]));
        page[address.offset() as usize % PAGE..][..bytes.len()].copy_from_slice(bytes);
    }
}

pub(crate) fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}
