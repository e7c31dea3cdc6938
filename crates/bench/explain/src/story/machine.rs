//! The way of a machine's accesses.

use multiplus_bus::DMA_MODULE;
use multiplus_check::Names;
use multiplus_machine::{BusId, MasterId, Side};
use multiplus_route::Hop;
use multiplus_rtl::NEVER;
use multiplus_scenario::plan::MachinePlan;
use multiplus_scenario::traffic::Period;
use multiplus_scenario::{Action, OpKind, Outcome};

use super::sheet::{Lead, ROOMY_STAGES, Story};

const BUS_WIRES: &[&str] = &["request", "grant", "address_strobe", "data_strobe", "ack", "ad", "status"];

impl Story {
    pub(super) fn tell_machine(&mut self, plan: &MachinePlan, seed: u64) {
        let mut actions: Vec<(MasterId, Action)> = plan.actions().take(1024).collect();
        let is_local = |master: MasterId, action: &Action| action.target.cluster() == master.cluster();
        if let Some(traffic) = &plan.traffic {
            // Of the masters' first accesses, a short remote read that is first on its bus.
            let first = |master: MasterId| {
                let mut feed = traffic.feed(master, seed, traffic.period().map_or(NEVER, Period::shortest));
                (feed.due != NEVER).then(|| (master, traffic.take(master, &mut feed).0))
            };
            let firsts = plan.config.masters().filter(|&master| !plan.has_program(master)).filter_map(first);
            actions.extend(firsts.min_by_key(|(master, action)| {
                (is_local(*master, action), action.kind, master.module(), action.size)
            }));
        }
        // What fails or goes furthest has most to show, and a program's data are often set up by writes.
        actions.sort_by_key(|(master, action)| {
            let must_fail = action.status.is_some_and(|status| status != Outcome::Ok);
            (!must_fail, is_local(*master, action), !matches!(action.kind, OpKind::Dma | OpKind::Fetch))
        });
        actions.iter().for_each(|(master, action)| self.tell_op(plan, *master, action));
    }

    pub(super) fn tell_op(&mut self, plan: &MachinePlan, master: MasterId, action: &Action) {
        let (side, how) = match action.kind {
            OpKind::Dma => (Side::Instruction, " by DMA"),
            OpKind::Fetch => (Side::Instruction, " by fetch"),
            _ => (Side::Data, ""),
        };
        let thread = format!("master {master} to node {}{how}", action.target.node());
        if self.begin(thread, Lead::Op(master, action.kind, action.target)) {
            self.tell_access(plan, master, side, action);
        }
    }

    pub(super) fn tell_access(&mut self, plan: &MachinePlan, master: MasterId, side: Side, action: &Action) {
        let [near, far] = [master.cluster(), action.target.cluster()].map(|cluster| BusId { cluster, side });
        let (node, is_dma) = (action.target.node(), action.kind == OpKind::Dma);
        let names = Names { cube: plan.config.cube(), machine: Some((side, plan.config.clusters)) };
        let is_remote = far != near && far.cluster < plan.config.clusters;
        let processor = format!("{}.processor", master.path());
        let memory = format!("{}.memory", MasterId::node(node).path());
        let port = format!("{}_port.", side.name());
        if !is_dma && master.as_node() == Some(node) {
            self.open(format!("Node {node} and its own memory"));
            self.add(&processor, "", &["state", "word", "status"]);
            return self.add(&memory, "node_port.", &["state", "commit", "commit_data"]);
        }

        let module = if is_dma { DMA_MODULE } else { master.module() };
        self.open(format!("Master {master}, on the {} bus of cluster {}", side.name(), near.cluster));
        let is_roomy = !is_remote || names.cube.stages() <= ROOMY_STAGES;
        self.add(&processor, "", if is_roomy { &["status"] } else { &[] });
        if is_dma {
            let dma = MasterId::new(near.cluster, DMA_MODULE).path();
            self.add(&dma, "", &["state", "source", "destination", "remaining"]);
            (1..plan.config.dma_blocks)
                .for_each(|channel| self.add(&dma, &format!("channel_{channel}."), &["state"]));
        } else {
            self.add(&format!("{}.{}_master", master.path(), side.name()), "", &["state"]);
        }
        self.add(&near.path(), "", &["transaction"]);
        // An access that stays on its bus is all handshakes, and leaves room for them.
        (if is_remote { Self::add_wires } else { Self::add })(self, &near.path(), "", BUS_WIRES);
        if !is_remote {
            self.open(format!("Memory of node {node}"));
            return self.add(&memory, &port, &["state", "commit", "commit_data"]);
        }

        let slot = format!("slot_{module}.");
        self.open(format!("Interface {} sends", near.cluster));
        self.add(&near.interface_path(), &slot, if is_roomy { &["state", "epoch"] } else { &["state"] });
        self.add_link(&near.interface_path(), "tx", &["message", "field"]);
        self.tell_path(names, "Out", near, far);
        self.open(format!("Interface {} and node {node} answer", far.cluster));
        self.add(&far.interface_path(), "", &["server.state"]);
        self.add(&far.path(), "", &["transaction"]);
        self.add_wires(&far.path(), "", BUS_WIRES);
        self.add(&memory, &port, &["commit"]);
        self.add_link(&far.interface_path(), "tx", &["message", "field"]);
        self.tell_path(names, "Back", far, near);
        self.open(format!("Interface {} takes the reply", near.cluster));
        self.add_link(&near.interface_path(), "rx", &["message"]);
        self.add(&near.interface_path(), "", &["deserialiser.state"]);
        // The master of a read comes back for its data; any other is told by a line of its own.
        self.add(
            &near.interface_path(),
            "",
            if is_dma || action.kind == OpKind::Write { &["done"] } else { &[] },
        );
    }

    /// A row for each switch.
    pub(super) fn tell_path(&mut self, names: Names, way: &str, from: BusId, to: BusId) {
        self.open(format!("{way} through the network, {} to {}", from.cluster, to.cluster));
        for Hop { switch, output, .. } in names.cube.path(from.cluster, to.cluster) {
            self.add_link(&names.switch(switch), &format!("out_{output}"), &["message"]);
        }
    }
}
