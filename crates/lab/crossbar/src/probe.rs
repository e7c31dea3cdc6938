//! A system's blocks, by name.

use multiplus_rtl::{Design, Probe};

use crate::bus::Request;
use crate::{Crossbar, Member};

/// The blocks of each crossbar, which follow the nodes'.
const PARTS: [&str; 3] = ["bus", "manager", "up"];
const BUS: usize = 0;
const MANAGER: usize = 1;
/// Its channels to the level above.
const UP: usize = 2;

impl Crossbar {
    /// The crossbar that a block belongs to, and which part it is; none for a node.
    fn part(&self, block: usize) -> Option<(usize, usize)> {
        block.checked_sub(self.config.nodes()).map(|block| (block / PARTS.len(), block % PARTS.len()))
    }

    fn block(&self, crossbar: usize, part: usize) -> usize {
        self.config.nodes() + crossbar * PARTS.len() + part
    }
}

/// The top crossbar's `up` has no signals.
impl Design for Crossbar {
    fn blocks(&self) -> usize {
        self.block(self.config.crossbars(), 0)
    }

    fn path(&self, block: usize) -> String {
        match self.part(block) {
            Some((index, part)) => format!("{}.{}", self.managers.blocks[index].crossbar, PARTS[part]),
            None => Member::node(block).to_string(),
        }
    }

    fn probe(&self, block: usize, probe: &mut Probe) {
        let (wires, width) = (&self.wires, self.config.packet_width());
        let Some((index, part)) = self.part(block) else {
            return self.nodes.blocks[block].probe(
                &wires.node_inputs(block),
                &wires.channels[block],
                width,
                probe,
            );
        };
        let (bus, manager) = (&self.buses.blocks[index], &self.managers.blocks[index]);
        match part {
            BUS => {
                probe.mask("asking", self.config.radix(manager.crossbar.level) as u32, wires.asking[index]);
                Request::probe(wires.request_of(manager.crossbar, bus.owner()), "request", probe);
                bus.probe(probe);
            }
            MANAGER => manager.probe(probe),
            _ if manager.crossbar.level == self.config.levels() => {}
            _ => {
                for (path, lines) in wires.channels[self.config.number(manager.crossbar)].iter().enumerate() {
                    probe.scope(format_args!("path_{path}"), |probe| lines.probe(width, probe));
                }
            }
        }
    }

    fn visit_active(&self, visit: &mut dyn FnMut(usize)) {
        self.nodes.schedule.awake().iter().for_each(|&node| visit(node as usize));
        for (schedule, part) in [(&self.buses.schedule, BUS), (&self.managers.schedule, MANAGER)] {
            schedule.awake().iter().for_each(|&index| visit(self.block(index as usize, part)));
        }
        for member in self.driven.iter().flatten().map(|channel| channel.member) {
            visit(if member.level == 0 { member.index } else { self.block(self.wires.index(member), UP) });
        }
    }
}
