//! A system's blocks, by name.

use multiplus_rtl::{Design, Probe};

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
        block.checked_sub(self.config().nodes()).map(|block| (block / PARTS.len(), block % PARTS.len()))
    }

    fn block(&self, crossbar: usize, part: usize) -> usize {
        self.config().nodes() + crossbar * PARTS.len() + part
    }
}

/// The top crossbar's `up` has no signals.
impl Design for Crossbar {
    fn blocks(&self) -> usize {
        self.block(self.config().crossbars(), 0)
    }

    fn path(&self, block: usize) -> String {
        match self.part(block) {
            Some((index, part)) => format!("{}.{}", self.nets.crossbars[index], PARTS[part]),
            None => Member::node(block).to_string(),
        }
    }

    fn probe(&self, block: usize, probe: &mut Probe) {
        let (nets, config) = (&self.nets, self.config());
        match self.part(block) {
            None => self.nodes.probe(block, nets, probe),
            Some((index, BUS)) => self.buses.probe(index, nets, probe),
            Some((index, MANAGER)) => self.managers.probe(index, nets, probe),
            Some((index, _)) if nets.crossbars[index].level == config.levels() => {}
            Some((index, _)) => {
                for (path, lines) in nets.channels[config.nodes() + index].iter().enumerate() {
                    probe.scope(format_args!("path_{path}"), |probe| {
                        lines.probe_narrowed(config.packet_width(), probe)
                    });
                }
            }
        }
    }

    fn visit_active(&self, visit: &mut dyn FnMut(usize)) {
        self.nodes.active().for_each(&mut *visit);
        self.buses.active().for_each(|index| visit(self.block(index, BUS)));
        self.managers.active().for_each(|index| visit(self.block(index, MANAGER)));
        for member in self.nets.driven.iter().flatten().map(|channel| channel.member) {
            visit(if member.level == 0 { member.index } else { self.block(self.nets.index(member), UP) });
        }
    }
}
