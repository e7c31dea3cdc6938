//! The formats of packets, headers and address words.

mod header;
mod packet;
mod word;
