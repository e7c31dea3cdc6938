//! What every memory must hold, byte by byte, given the order of its commits.

use multiplus_message::Address;
use rustc_hash::FxHashMap;

const PAGE: usize = 512;

/// It shares no code with the memories that it checks.
#[derive(Debug, Default)]
pub(crate) struct ShadowMemory {
    pages: FxHashMap<u64, Box<[u8; PAGE]>>,
}

impl ShadowMemory {
    /// The `count` bytes from `address`, which lie within one aligned word.
    pub fn read(&self, address: Address, count: usize) -> &[u8] {
        let page = self.pages.get(&(address.bits() / PAGE as u64)).map_or(&[0; PAGE], |page| &**page);
        &page[address.offset() as usize % PAGE..][..count]
    }

    pub fn write(&mut self, address: Address, bytes: &[u8]) {
        let page = self.pages.entry(address.bits() / PAGE as u64).or_insert_with(|| Box::new([0; PAGE]));
        page[address.offset() as usize % PAGE..][..bytes.len()].copy_from_slice(bytes);
    }
}
