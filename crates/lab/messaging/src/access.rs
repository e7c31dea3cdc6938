//! Accesses that outlast parity errors and time-outs.
//!
//! What has timed out may still be performed. Transactions to one cluster on one network are served
//! in order, so once the repeat is confirmed, nothing of the earlier attempts can land.

use std::ops::Range;

use multiplus_message::{Address, MAX_BURST};
use multiplus_program::{AccessError, Node};

/// How many failures in a row are taken for a fault that will not pass.
const ATTEMPTS: u32 = 100;
pub(crate) const BURST: u32 = MAX_BURST as u32;

/// An offset in the memory of a member of the node's team.
pub(crate) fn at(node: &Node, rank: usize, offset: u32) -> Address {
    Address::new(node.team()[rank], offset)
}

/// Counts a failure, and gives it back if another attempt is of no use.
fn tolerate(error: AccessError, failures: &mut u32) -> Result<(), AccessError> {
    *failures += 1;
    if matches!(error, AccessError::Bus(_)) || *failures == ATTEMPTS { Err(error) } else { Ok(()) }
}

/// A range cut at each multiple of 128, as places within it.
fn chunks(address: Address, size: usize) -> impl Iterator<Item = Range<usize>> {
    let chunk = move |start: usize| {
        let room = MAX_BURST - address.plus(start).offset() as usize % MAX_BURST;
        (start < size).then(|| start..size.min(start + room))
    };
    std::iter::successors(chunk(0), move |last| chunk(last.end))
}

pub(crate) async fn write(node: &Node, address: Address, bytes: &[u8]) -> Result<(), AccessError> {
    for chunk in chunks(address, bytes.len()) {
        let mut failures = 0;
        while let Err(error) = node.write(address.plus(chunk.start), &bytes[chunk.clone()]).await {
            tolerate(error, &mut failures)?;
        }
    }
    Ok(())
}

/// Reads each chunk in the one smallest burst that covers it.
pub(crate) async fn read(node: &Node, address: Address, bytes: &mut [u8]) -> Result<(), AccessError> {
    for chunk in chunks(address, bytes.len()) {
        let first = address.plus(chunk.start);
        let differing = first.offset() ^ address.plus(chunk.end - 1).offset();
        let size = (differing as usize + 1).next_power_of_two();
        let (mut burst, mut failures) = ([0; MAX_BURST], 0);
        while let Err(error) = node.read(first.aligned(size), &mut burst[..size]).await {
            tolerate(error, &mut failures)?;
        }
        bytes[chunk.clone()].copy_from_slice(&burst[first.offset() as usize % size..][..chunk.len()]);
    }
    Ok(())
}

pub(crate) async fn read_array<const N: usize>(
    node: &Node,
    address: Address,
) -> Result<[u8; N], AccessError> {
    let mut bytes = [0; N];
    read(node, address, &mut bytes).await?;
    Ok(bytes)
}

/// `size` with its last part grown to a power of two, which moves as one burst and not as several.
pub(crate) fn padded(size: u32) -> u32 {
    match size % BURST {
        0 => size,
        rest => size - rest + rest.next_power_of_two(),
    }
}

/// Copies with the processor, a burst at a time.
pub(crate) async fn copy(node: &Node, from: Address, to: Address, size: u32) -> Result<(), AccessError> {
    let mut burst = [0; MAX_BURST];
    for chunk in chunks(to, size as usize) {
        read(node, from.plus(chunk.start), &mut burst[..chunk.len()]).await?;
        write(node, to.plus(chunk.start), &burst[..chunk.len()]).await?;
    }
    Ok(())
}

/// Copies by DMA, and returns how many attempts failed. A status does not tell which blocks have
/// landed, so the whole piece is sent again. Pieces halve at each failure, for a noisy link would
/// never let a long one through, and double at each success.
pub(crate) async fn dma(node: &Node, from: Address, to: Address, size: u32) -> Result<u64, AccessError> {
    let (mut done, mut piece, mut failures, mut repeats) = (0, size, 0, 0);
    while done < size {
        piece = piece.min(size - done);
        match node.dma(from.plus(done as usize), to.plus(done as usize), piece).await {
            Ok(()) => (done, piece, failures) = (done + piece, 2 * piece, 0),
            Err(error) => {
                tolerate(error, &mut failures)?;
                (piece, repeats) = ((piece / 2).next_multiple_of(BURST).max(BURST), repeats + 1);
            }
        }
    }
    Ok(repeats)
}

/// Four big-endian numbers, which is the form of every header.
pub(crate) fn encode(fields: [u32; 4]) -> [u8; 16] {
    std::array::from_fn(|index| fields[index / 4].to_be_bytes()[index % 4])
}

pub(crate) fn decode(bytes: &[u8]) -> [u32; 4] {
    std::array::from_fn(|index| u32::from_be_bytes(bytes.as_chunks().0[index]))
}
