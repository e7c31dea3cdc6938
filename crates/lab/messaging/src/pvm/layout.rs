//! Where the library keeps things in each node's memory.

use std::ops::Range;

use crate::{LIBRARY, MIB};

pub(super) const LOCK: u32 = LIBRARY.start;
/// At task 0, under the lock: how many tasks have been spawned.
pub(super) const SPAWNED: u32 = LOCK + 0x1000;
/// A word for each receiver: how far it has freed the copies that this task sent it.
pub(super) const FREED: u32 = LOCK + 0x2000;
/// At task 0, under the lock.
pub(super) const GROUPS: u32 = LOCK + 0x1_0000;
pub(super) const NOTICES: u32 = LOCK + MIB;
pub(super) const COPIES: Range<u32> = LOCK + 4 * MIB..LOCK + 20 * MIB;
pub(super) const HEAP: Range<u32> = COPIES.end..LIBRARY.end;
