//! What a scenario may name besides the paper's hardware.

use std::sync::Arc;

use multiplus_fabric::Variant;
use multiplus_machine::Config;

use super::software::Software;
use super::topology::Topology;
use crate::description::{Application, Buffers, Fabric};
use crate::reading::place::{Checked, Place};

/// Gives meaning to the keys that name other networks and ready programs. By default it refuses them.
pub trait Catalogue {
    /// The network of a bare fabric with these `ports`, whose `topology` is not the n-cube.
    fn topology(&self, _given: &Fabric, root: Place<'_>, _ports: usize) -> Checked<Arc<dyn Topology>> {
        Err(root.key("fabric.topology").error("only the `multiplus` crate's scenarios have other networks"))
    }

    /// The switch that has these `buffers`, which are not the paper's, with `depth` packets for each input.
    fn variant(&self, _buffers: Buffers, fabric: Place<'_>, _depth: usize) -> Checked<Variant> {
        Err(fabric.key("buffers").error("only the `multiplus` crate's scenarios have other buffers"))
    }

    /// The program of an `[application]` table, on some of the machine's `free` nodes.
    fn application(
        &self,
        _given: &Application,
        at: Place<'_>,
        _: &Config,
        _free: Vec<usize>,
    ) -> Checked<Software> {
        Err(at.error("only the `multiplus` crate's scenarios have applications"))
    }
}

/// The catalogue that adds nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Paper;

impl Catalogue for Paper {}
