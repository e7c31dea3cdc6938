//! A message goes from rank 0 to rank 1 and back. Filling and checking it are not timed.

use multiplus_program::{Failure, Node};
use multiplus_rtl::CYCLE_NS;

use super::{Problem, check, noise};
use crate::MIB;
use crate::access::{at, dma, read, write};
use crate::deck::{self, Mailbox, Port, Thresholds};

/// What it marks.
pub const PHASES: [&str; 5] = ["fill", "post", "retrieve", "check", "exit"];
/// The longest message.
pub const MOST_BYTES: usize = 4 * MIB as usize;

const OUT: u32 = 0;
const IN: u32 = MOST_BYTES as u32;
/// How many raw transfers have landed.
const FLAG: u32 = 2 * IN;

enum Way<'a> {
    Mailbox(&'a Port),
    /// A DMA straight into the other's buffer, and a write that tells it so.
    Raw {
        retransmissions: u64,
    },
}

impl Way<'_> {
    async fn send(&mut self, node: &Node, from: u32, size: u32, round: u64) -> Result<(), Failure> {
        node.phase("post");
        let other = 1 - node.rank();
        match self {
            Self::Mailbox(port) => port.post(other, Mailbox::default(), from..from + size).await,
            Self::Raw { retransmissions } => {
                *retransmissions += dma(node, node.own(from), at(node, other, IN), size).await?;
                Ok(write(node, at(node, other, FLAG), &round.to_be_bytes()).await?)
            }
        }
    }

    /// Returns the size that came.
    async fn receive(&self, node: &Node, size: u32, round: u64) -> Result<u32, Failure> {
        node.phase("retrieve");
        match self {
            Self::Mailbox(port) => Ok(port.retrieve(Mailbox::default(), IN..IN + size).await?.size),
            Self::Raw { .. } => Ok(node.wait_until(FLAG, |landed| landed == round).await.map(|_| size)?),
        }
    }
}

/// Sends `size` bytes there and back `iterations` times. Without thresholds it uses raw DMA.
pub async fn run(node: &Node, thresholds: Option<Thresholds>, problem: Problem) -> Result<(), Failure> {
    let Some(thresholds) = thresholds else {
        let mut way = Way::Raw { retransmissions: 0 };
        play(node, &mut way, problem).await?;
        if let Way::Raw { retransmissions } = way {
            node.record("retransmissions", retransmissions as f64);
        }
        return Ok(());
    };
    deck::run(node, thresholds, async |port| {
        play(node, &mut Way::Mailbox(port), problem).await?;
        port.flush().await;
        node.record("retransmissions", port.retransmissions() as f64);
        Ok(())
    })
    .await
}

async fn play(node: &Node, way: &mut Way<'_>, Problem { size, iterations }: Problem) -> Result<(), Failure> {
    let mut cycles = 0;
    for round in 1..=iterations as u64 {
        if node.rank() == 1 {
            let size = way.receive(node, size as u32, round).await?;
            way.send(node, IN, size, round).await?;
            continue;
        }
        node.phase("fill");
        let ping: Vec<u8> = (0..size).map(|index| noise(node.seed() ^ round << 32, index) as u8).collect();
        write(node, node.own(OUT), &ping).await?;
        let start = node.now();
        way.send(node, OUT, size as u32, round).await?;
        let mut pong = vec![0; way.receive(node, size as u32, round).await? as usize];
        cycles += node.now() - start;
        node.phase("check");
        read(node, node.own(IN), &mut pong).await?;
        check("byte", &pong, &ping)?;
    }
    if node.rank() == 0 {
        let latency = cycles as f64 / (2 * iterations) as f64;
        node.record("latency", latency);
        node.record("megabytes_per_second", size as f64 * 1e3 / (latency * CYCLE_NS as f64));
    }
    node.phase("exit");
    Ok(())
}
