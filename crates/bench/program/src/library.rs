//! What the libraries tell a node about themselves, so that a program's mistakes can be named.
//!
//! It is not for users, and may change in any release. None of it takes a cycle.

use std::ops::Range;

use crate::Node;
use crate::processor::Finally;

/// Sets offsets of the node's memory aside for the rest of the run.
///
/// Whatever was there before has left its counts behind, and they would pass for new ones. So
/// offsets that have been set aside already are an error, which names both owners.
pub fn reserve(node: &Node, owner: &'static str, offsets: Range<u32>) -> Result<(), String> {
    let mut processor = node.processor().borrow_mut();
    if let Some((earlier, taken)) = processor.reservation(&offsets) {
        return Err(format!(
            "{owner} needs offsets {offsets:#x?}, but {earlier} has had {taken:#x?}; memory serves one, once"
        ));
    }
    processor.reservations.push((owner, offsets));
    Ok(())
}

/// Says what the program waits for until the result is dropped, in case that never comes.
#[must_use]
pub fn waiting_for(node: &Node, what: String) -> impl Sized + use<> {
    let (node, number) = (node.clone(), node.processor().borrow_mut().next_number());
    node.processor().borrow_mut().purposes.push((number, what));
    Finally(move || node.processor().borrow_mut().purposes.retain(|(other, _)| *other != number))
}
