//! The network interface and the DMA controller, each alone.

mod accepting;
mod channels;
mod clocks;
mod config;
mod dma;
mod pinned;
mod pins;
mod receiving;
mod rig;
mod search;
mod serving;
mod sleeping;
mod slot;
mod sweep;
mod timers;
