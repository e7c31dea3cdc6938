//! The signals that tell a scenario's story, top to bottom.
//!
//! The story follows a few accesses or messages along their paths, and shows each fault's link.

use std::collections::HashSet;

use multiplus_bus::DMA_MODULE;
use multiplus_machine::{BusId, MasterId, Side};
use multiplus_route::{Hop, Link};
use multiplus_wave::{Group, Selection, SelectionError};

use crate::monitor::network::Names;
use crate::scenario::Hardware;
use crate::scenario::fabric::{FabricPlan, Load, Message};
use crate::scenario::fault::Target;
use crate::scenario::machine::MachinePlan;
use crate::scenario::op::Action;
use crate::traffic::random::Random;
use crate::{OpKind, Scenario, Testbench};

/// How many accesses or messages, with different paths, a story follows.
const THREADS: usize = 4;
const FAULTS: usize = 8;

/// The signals that tell a scenario's story.
#[derive(Clone, Debug, Default)]
pub struct Story {
    groups: Vec<Group>,
    /// The blocks that those signals belong to.
    blocks: HashSet<String>,
    threads: Vec<String>,
}

impl Story {
    /// The story of a scenario.
    pub fn of(scenario: &Scenario) -> Self {
        let (mut story, plan) = (Self::default(), &scenario.plan);
        let (cube, clusters) = match &plan.hardware {
            Hardware::Machine(machine) => {
                story.tell_machine(machine, plan.seed);
                (machine.config.cube(), Some(machine.config.clusters))
            }
            Hardware::Fabric(fabric) => {
                story.tell_fabric(fabric, plan.seed);
                (fabric.cube, None)
            }
        };
        let told = story.groups.len();
        for (index, fault) in plan.faults.iter().enumerate().take(FAULTS) {
            story.open(format!("Fault {index}: {fault}"));
            story.add("testbench", &format!("fault_{index}."), &["armed", "hits"]);
            story.add("testbench", "", &["violation"]);
            match fault.target {
                Target::Memory(node, _) => story.add(
                    &format!("{}.memory", MasterId::node(node).path()),
                    "",
                    &["wait_states", "dead"],
                ),
                Target::Link(site, _) => site.link().into_iter().for_each(|(side, link)| {
                    story.add_ends(Names { cube, machine: clusters.map(|clusters| (side, clusters)) }, link);
                }),
            }
        }
        story.groups.rotate_left(told);
        story
    }

    /// Its groups of signals, top to bottom.
    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// What it follows.
    pub fn subject(&self) -> String {
        if self.threads.is_empty() { "an idle run".into() } else { self.threads.join(", ") }
    }

    /// Every signal of the blocks in the story, but the deep slots of FIFOs.
    pub fn selection(&self, bench: &Testbench) -> Result<Selection, SelectionError> {
        let is_deep = |name: &str| {
            name.rsplit_once(".fifo_")
                .is_some_and(|(_, slot)| slot.parse().is_ok_and(|slot: usize| slot >= 4))
        };
        Selection::choose(
            bench,
            |path| path == "testbench" || self.blocks.contains(path),
            |name| !is_deep(name),
        )
    }

    /// Begins a group. Those of the first thread are unfolded.
    fn open(&mut self, title: String) {
        let open = self.threads.len() <= 1 || title.starts_with("Fault");
        self.groups.push(Group { title, signals: Vec::new(), open });
    }

    fn add(&mut self, block: &str, prefix: &str, signals: &[&str]) {
        self.blocks.insert(block.into());
        if let Some(group) = self.groups.last_mut() {
            group.signals.extend(signals.iter().map(|signal| format!("{block}.{prefix}{signal}")));
        }
    }

    fn add_link(&mut self, block: &str, port: &str) {
        self.add(block, &format!("{port}_"), &["valid", "data", "ready"]);
    }

    /// Both ends of a link, as far as they have signals.
    fn add_ends(&mut self, names: Names, link: Link) {
        let has_interface = names.machine.is_some_and(|(_, clusters)| link.line < clusters);
        match link.sender() {
            Some((_, port)) => self.add_link(&names.sender(link), &format!("out_{port}")),
            None if has_interface => self.add_link(&names.sender(link), "tx"),
            None => {}
        }
        if link.level < names.cube.stages() {
            self.add_link(&names.receiver(link), &format!("in_{}", link.receiver().1));
        } else if has_interface {
            self.add_link(&names.receiver(link), "rx");
        }
    }

    /// Begins a thread, unless there are enough or it has been told.
    fn begin(&mut self, thread: String) -> bool {
        let is_new = self.threads.len() < THREADS && !self.threads.contains(&thread);
        self.threads.extend(is_new.then_some(thread));
        is_new
    }

    fn tell_fabric(&mut self, plan: &FabricPlan, seed: u64) {
        let messages: Vec<Message> = match &plan.load {
            Load::Listed(messages) => messages.iter().take(64).copied().collect(),
            Load::Random(traffic) => (0..plan.cube.ports())
                .find_map(|port| traffic.next(port, 0, &mut Random::new(seed, port)))
                .into_iter()
                .collect(),
        };
        let names = Names { cube: plan.cube, machine: None };
        for Message { from, to, .. } in messages {
            if !self.begin(format!("port {from} to port {to}")) {
                continue;
            }
            for Hop { switch, input, output } in plan.cube.path(from.into(), to.into()) {
                let block = names.switch(switch);
                self.groups.push(Group {
                    title: format!("{from} to {to}: stage {}, switch {}", switch.stage, switch.index),
                    signals: Vec::new(),
                    open: true,
                });
                self.add_link(&block, &format!("in_{input}"));
                self.add(&block, &format!("output_{output}."), &["state", "owner", "fifo_count"]);
                if switch.stage + 1 == plan.cube.stages() {
                    self.add_link(&block, &format!("out_{output}"));
                }
            }
        }
    }

    fn tell_machine(&mut self, plan: &MachinePlan, seed: u64) {
        let mut actions: Vec<(MasterId, Action)> =
            plan.actions().take(1024).map(|(master, action)| (master, action.clone())).collect();
        let unprogrammed =
            plan.config.masters().find(|master| plan.programs.iter().all(|(other, _)| other != master));
        if let (Some(traffic), Some(master)) = (&plan.traffic, unprogrammed) {
            let mut random = Random::new(seed, master.index());
            let first = (0..traffic.accesses.min(64)).map(|_| (master, traffic.next(master, &mut random)));
            actions.extend(first.min_by_key(|(_, action)| action.target.cluster() == master.cluster()));
        }
        // What goes furthest has most to show, and a program's data are often set up by writes.
        actions.sort_by_key(|(master, action)| {
            (action.target.cluster() == master.cluster(), !matches!(action.kind, OpKind::Dma | OpKind::Fetch))
        });
        for (master, action) in actions {
            let side = if matches!(action.kind, OpKind::Fetch | OpKind::Dma) {
                Side::Instruction
            } else {
                Side::Data
            };
            let how = if action.kind == OpKind::Dma { "DMA" } else { side.name() };
            if self.begin(format!("master {master} to node {} ({how})", action.target.node())) {
                self.tell_access(plan, master, side, &action);
            }
        }
    }

    fn tell_access(&mut self, plan: &MachinePlan, master: MasterId, side: Side, action: &Action) {
        let (near, far) =
            (BusId { cluster: master.cluster(), side }, BusId { cluster: action.target.cluster(), side });
        let memory = format!("{}.memory", MasterId::node(action.target.node()).path());
        self.open(format!("Master {master}"));
        self.add(&format!("{}.processor", master.path()), "", &["state", "word", "status"]);
        let module = if action.kind == OpKind::Dma {
            self.add(
                &MasterId::new(near.cluster, DMA_MODULE).path(),
                "",
                &["state", "source", "destination", "remaining", "master.state"],
            );
            DMA_MODULE
        } else if master.as_node() == Some(action.target.node()) {
            return self.add(&memory, "node_port.", &["state", "commit", "commit_data"]);
        } else {
            self.add(&format!("{}.{}_master", master.path(), side.name()), "", &["state"]);
            master.module()
        };
        self.tell_bus(near);
        let is_remote = far != near && far.cluster < plan.config.clusters;
        let names = Names { cube: plan.config.cube(), machine: Some((side, plan.config.clusters)) };
        if is_remote {
            self.open(format!("Interface {} sends", near.cluster));
            self.add(
                &near.interface_path(),
                "",
                &[
                    &format!("slot_{module}.state"),
                    &format!("slot_{module}.epoch"),
                    "serialiser.state",
                    "tx_data",
                ],
            );
            self.tell_path(names, "Out", near, far);
            self.open(format!("Interface {} serves", far.cluster));
            self.add(&far.interface_path(), "", &["deserialiser.state", "server.state"]);
            self.tell_bus(far);
        }
        if plan.config.has(MasterId::node(action.target.node())) {
            self.open(format!("Memory {}", action.target.node()));
            self.add(&memory, &format!("{}_port.", side.name()), &["state", "commit"]);
        }
        if is_remote {
            self.open(format!("Interface {} replies", far.cluster));
            self.add(&far.interface_path(), "", &["serialiser.kind", "tx_data"]);
            self.tell_path(names, "Back", far, near);
            self.open(format!("Interface {} has the reply", near.cluster));
            self.add(&near.interface_path(), "", &["deserialiser.state", "deserialiser.arrived", "done"]);
        }
    }

    fn tell_bus(&mut self, bus: BusId) {
        self.open(format!("Cluster {}, {} bus", bus.cluster, bus.side.name()));
        self.add(
            &bus.path(),
            "",
            &["request", "grant", "address_strobe", "data_strobe", "ack", "ad", "status"],
        );
    }

    fn tell_path(&mut self, names: Names, way: &str, from: BusId, to: BusId) {
        self.open(format!("{way}: {} stages from {} to {}", names.cube.stages(), from.cluster, to.cluster));
        for Hop { switch, output, .. } in names.cube.path(from.cluster, to.cluster) {
            self.add(&names.switch(switch), &format!("out_{output}_"), &["valid", "data"]);
        }
    }
}
