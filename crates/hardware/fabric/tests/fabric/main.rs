//! The fabric alone.

mod delivery;
mod equivalence;
mod groups;
mod plain;
mod sockets;
mod strategies;
mod sweep;
mod traffic;
mod wires;
mod words;

use multiplus_fabric::Fabric;
use multiplus_route::Cube;

fn fabric(ports: usize, depth: usize) -> Fabric {
    Fabric::new(Cube::new(ports).unwrap(), depth)
}
