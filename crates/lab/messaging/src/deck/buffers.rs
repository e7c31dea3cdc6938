//! Where the send and receive buffers lie. A token is the right to fill one.

use std::ops::Range;

use super::layout::{RECEIVE_BUFFERS, SEND_BUFFERS};
use super::mailbox::Priority;

/// The most that one DMA moves, and so the longest that a dispatcher is deaf to events.
pub(super) const SEGMENT: u32 = 4096;
pub(super) const SEND_TOKENS: usize = 8;
/// For each sender and pool.
pub(super) const RECEIVE_TOKENS: u8 = 2;
const SIZES: [u32; 2] = [512, SEGMENT];
pub(super) const POOLS: usize = 2 * SIZES.len();

/// The offsets of a priority's send buffers.
pub(super) fn send_buffers(priority: Priority) -> Vec<u32> {
    let numbers: Range<usize> = priority as usize * SEND_TOKENS..(priority as usize + 1) * SEND_TOKENS;
    numbers.map(|number| SEND_BUFFERS + number as u32 * SEGMENT).collect()
}

/// The receive buffers of one size and priority. A receiver posts some for each sender.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pool(pub usize);

impl Pool {
    /// The one with the smallest buffers that hold a segment.
    pub fn of(priority: Priority, size: u32) -> Self {
        Self(priority as usize * SIZES.len() + SIZES.partition_point(|&room| room < size))
    }

    /// The offset of the buffer that a sender fills after `count` others of this pool.
    pub fn buffer(self, sender: usize, count: u8) -> u32 {
        let size = |pool: usize| SIZES[pool % SIZES.len()];
        let before = |pool: usize| (0..pool).map(size).sum::<u32>() * u32::from(RECEIVE_TOKENS);
        let first = RECEIVE_BUFFERS + sender as u32 * before(POOLS) + before(self.0);
        first + u32::from(count % RECEIVE_TOKENS) * size(self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_buffers_of_1024_senders_lie_apart_and_before_the_store() {
        let mut end = RECEIVE_BUFFERS;
        for sender in 0..1024 {
            for (priority, size) in
                [Priority::Low, Priority::High].into_iter().flat_map(|p| SIZES.map(|s| (p, s)))
            {
                for count in 0..RECEIVE_TOKENS {
                    assert_eq!(Pool::of(priority, size).buffer(sender, count), end);
                    end += size;
                }
            }
        }
        assert!(end <= crate::deck::layout::STORE.start);
    }
}
