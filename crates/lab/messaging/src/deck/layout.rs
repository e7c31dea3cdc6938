//! Where the library keeps things in each node's memory.

use std::ops::Range;

use crate::{LIBRARY, MIB};

/// The program writes it when it has work for the dispatcher.
pub(super) const BELL: u32 = LIBRARY.start;
/// Four bytes for each receiver: how many buffers of each pool it has posted again.
pub(super) const TOKENS: Range<u32> = BELL + 128..BELL + 128 + 4096;
/// The dispatcher writes it when it has news for the program.
pub(super) const NEWS: u32 = TOKENS.end;
pub(super) const BARRIER: u32 = NEWS + 128;
pub(super) const EVENTS: u32 = BELL + MIB;
pub(super) const SEND_BUFFERS: u32 = BELL + 3 * MIB;
pub(super) const RECEIVE_BUFFERS: u32 = BELL + 4 * MIB;
/// Small and medium messages wait here until they are retrieved.
pub(super) const STORE: Range<u32> = BELL + 22 * MIB..LIBRARY.end;
