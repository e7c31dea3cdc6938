//! The signals that tell a scenario's story, top to bottom.
//!
//! The story follows a few accesses or messages along their paths, and shows each fault's link.

mod crossbar;
mod programs;
mod violation;

use std::collections::HashSet;
use std::ops::Range;

use multiplus_bus::DMA_MODULE;
use multiplus_machine::{BusId, MasterId, Side};
use multiplus_message::Address;
use multiplus_route::{Hop, Link};
use multiplus_rtl::{Cycle, NEVER};
use multiplus_wave::{Group, Selection, SelectionError};

use crate::monitor::network::Names;
use crate::scenario::fabric::{FabricPlan, Load};
use crate::scenario::fault::Target;
use crate::scenario::machine::MachinePlan;
use crate::scenario::messages::Message;
use crate::scenario::op::Action;
use crate::scenario::{Hardware, Plan};
use crate::traffic::injection::Period;
use crate::traffic::random::Random;
use crate::{Completion, Delivery, OpKind, Outcome, Scenario, Testbench};

/// How many accesses or messages, with different paths, a story follows.
const THREADS: usize = 4;
const FAULTS: usize = 8;
/// A path of more stages than this fits on a screen only if the buses are told briefly.
const ROOMY_STAGES: usize = 3;

/// What the first thread follows.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Lead {
    Op(MasterId, OpKind, Address),
    Message { from: usize, to: usize },
    Run,
}

/// The signals that tell a scenario's story.
#[derive(Clone, Debug, Default)]
pub struct Story {
    groups: Vec<Group>,
    /// The blocks that those signals belong to.
    blocks: HashSet<String>,
    threads: Vec<String>,
    lead: Option<Lead>,
}

impl Story {
    /// The story of a scenario.
    pub fn of(scenario: &Scenario) -> Self {
        let (mut story, plan) = (Self::default(), &scenario.plan);
        match &plan.hardware {
            Hardware::Machine(machine) => {
                story.tell_programs(machine);
                story.tell_machine(machine, plan.seed);
            }
            Hardware::Fabric(fabric) => story.tell_fabric(fabric, plan.seed),
        }
        story.with_faults(plan)
    }

    /// The story of one op of a scenario.
    pub(crate) fn of_op(scenario: &Scenario, op: &Completion) -> Self {
        let mut story = Self::default();
        if let Hardware::Machine(machine) = &scenario.plan.hardware {
            story.tell_op(
                machine,
                op.master,
                &Action { target: op.target, ..Action::new(op.op, op.address, op.size) },
            );
        }
        story.with_faults(&scenario.plan)
    }

    /// The story of one message of a scenario.
    pub(crate) fn of_message(scenario: &Scenario, message: &Delivery) -> Self {
        let mut story = Self::default();
        if let Hardware::Fabric(fabric) = &scenario.plan.hardware {
            story.tell_messages(fabric, [(message.from, message.reached.unwrap_or(message.to))]);
            story.lead = Some(Lead::Message { from: message.from, to: message.to });
        }
        story.with_faults(&scenario.plan)
    }

    /// Puts each fault's link or memory at the top.
    fn with_faults(mut self, plan: &Plan) -> Self {
        let (cube, clusters) = match &plan.hardware {
            Hardware::Machine(machine) => (machine.config.cube(), Some(machine.config.clusters)),
            Hardware::Fabric(fabric) => (fabric.cube, None),
        };
        let told = self.groups.len();
        for (index, fault) in plan.faults.iter().enumerate().take(FAULTS) {
            self.groups.push(Group { title: format!("Fault: {fault}"), signals: Vec::new(), fold: None });
            self.add("testbench", &format!("fault_{index}."), &["hits"]);
            match fault.target {
                Target::Memory(node, _) => {
                    self.add(&format!("{}.memory", MasterId::node(node).path()), "", &["wait_states", "dead"])
                }
                Target::Link(site, _) => site.link().into_iter().for_each(|(side, link)| {
                    self.add_ends(Names { cube, machine: clusters.map(|clusters| (side, clusters)) }, link);
                }),
            }
        }
        self.groups.rotate_left(told);
        self
    }

    /// Its groups of signals, top to bottom.
    pub fn groups(&self) -> &[Group] {
        &self.groups
    }

    /// What it follows.
    pub fn subject(&self) -> String {
        if self.threads.is_empty() { "an idle run".into() } else { self.threads.join(", ") }
    }

    /// The cycles that the op or message of its first thread took, if such a one ends in this cycle.
    #[inline]
    pub fn lead_cycles(&self, bench: &Testbench) -> Option<Range<Cycle>> {
        let ops = bench.completions().iter().map(|op| (Lead::Op(op.master, op.op, op.target), op.start));
        let messages =
            bench.deliveries().iter().map(|one| (Lead::Message { from: one.from, to: one.to }, one.injected));
        let run = bench.is_done().then_some((Lead::Run, 0));
        let (_, start) = ops.chain(messages).chain(run).find(|(lead, _)| Some(*lead) == self.lead)?;
        Some(start..bench.cycle() + 1)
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

    /// Begins a group of an access. Those of later threads are folded away.
    fn open(&mut self, title: String) {
        let fold = self.threads[1..].last().map(|thread| format!("Also {thread}"));
        self.groups.push(Group { title, signals: Vec::new(), fold });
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

    /// A link as it is sent and as it is received, as far as its ends have signals.
    fn add_ends(&mut self, names: Names, link: Link) {
        let has_interface = names.machine.is_some_and(|(_, clusters)| link.line < clusters);
        match link.sender() {
            Some((_, port)) => self.add(&names.sender(link), &format!("out_{port}_"), &["data", "ready"]),
            None if has_interface => self.add(&names.sender(link), "tx_", &["data", "ready"]),
            None => {}
        }
        if link.level < names.cube.stages() {
            self.add(&names.receiver(link), &format!("in_{}_", link.receiver().1), &["valid", "data"]);
        } else if has_interface {
            self.add(&names.receiver(link), "rx_", &["valid", "data"]);
        }
    }

    /// Begins a thread, unless there are enough or it has been told.
    fn begin(&mut self, thread: String, lead: Lead) -> bool {
        let is_new = self.threads.len() < THREADS && !self.threads.contains(&thread);
        self.threads.extend(is_new.then_some(thread));
        self.lead.get_or_insert(lead);
        is_new
    }

    fn tell_fabric(&mut self, plan: &FabricPlan, seed: u64) {
        let end = plan.load.period().map_or(NEVER, Period::shortest);
        let messages: Vec<Message> = match &plan.load {
            Load::Listed(messages) => messages.starting_at(0).take(64).collect(),
            Load::Random(traffic) => (0..plan.cube.ports())
                .filter_map(|port| traffic.next(port, 0, None, end, &mut Random::new(seed, port)))
                // Not one of the first, which find the fabric empty.
                .take(16)
                .max_by_key(|message| message.at())
                .into_iter()
                .collect(),
        };
        self.tell_messages(plan, messages.iter().map(|message| (message.from.into(), message.to.into())));
    }

    fn tell_messages(&mut self, plan: &FabricPlan, ends: impl IntoIterator<Item = (usize, usize)>) {
        let names = Names { cube: plan.cube, machine: None };
        let is_roomy = plan.cube.stages() <= 2 * ROOMY_STAGES;
        let mut told = HashSet::new();
        for (from, to) in ends {
            if !self.begin(format!("port {from} to port {to}"), Lead::Message { from, to }) {
                continue;
            }
            if let Some(config) = plan.crossbar {
                self.tell_circuit(config, from, to, &mut told);
                continue;
            }
            for Hop { switch, input, output } in plan.cube.path(from, to) {
                let (block, start) = (names.switch(switch), self.groups.len());
                let title = format!("{from} to {to}: stage {}, switch {}", switch.stage, switch.index);
                self.groups.push(Group { title, signals: Vec::new(), fold: None });
                if is_roomy {
                    self.add_link(&block, &format!("in_{input}"));
                    self.add(&block, &format!("output_{output}."), &["state", "owner", "fifo_count"]);
                } else {
                    self.add(
                        &block,
                        "",
                        &[&format!("in_{input}_data"), &format!("output_{output}.fifo_count")],
                    );
                }
                let gates = [
                    (plan.switching.reserves(), "reservation_state"),
                    (is_roomy && plan.switching.stores(), "whole"),
                    (is_roomy && plan.switching.waits_for_room(), "room"),
                ];
                for (_, gate) in gates.into_iter().filter(|(is_shown, _)| *is_shown) {
                    self.add(&block, &format!("output_{output}."), &[gate]);
                }
                if switch.stage + 1 == plan.cube.stages() {
                    self.add_link(&block, &format!("out_{output}"));
                }
                // Where paths join, what they share is shown once.
                self.groups[start].signals.retain(|signal| told.insert(signal.clone()));
            }
        }
    }

    fn tell_machine(&mut self, plan: &MachinePlan, seed: u64) {
        let mut actions: Vec<(MasterId, Action)> =
            plan.actions().take(1024).map(|(master, action)| (master, action.clone())).collect();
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

    fn tell_op(&mut self, plan: &MachinePlan, master: MasterId, action: &Action) {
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

    fn tell_access(&mut self, plan: &MachinePlan, master: MasterId, side: Side, action: &Action) {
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
        self.add(&near.path(), "", if is_remote { &[] } else { &["request", "grant"] });
        self.add(&near.path(), "", &["address_strobe", "data_strobe", "ack", "ad", "status"]);
        if !is_remote {
            self.open(format!("Memory of node {node}"));
            return self.add(&memory, &port, &["state", "commit", "commit_data"]);
        }

        let slot = format!("slot_{module}.");
        self.open(format!("Interface {} sends", near.cluster));
        self.add(&near.interface_path(), &slot, if is_roomy { &["state", "epoch"] } else { &["state"] });
        self.add(&near.interface_path(), "", &["tx_data"]);
        self.tell_path(names, "Out", near, far);
        self.open(format!("Interface {} and node {node} answer", far.cluster));
        self.add(&far.interface_path(), "", &["server.state"]);
        self.add(&far.path(), "", &["address_strobe", "data_strobe", "ack", "ad"]);
        self.add(&memory, &port, &["commit"]);
        self.add(&far.interface_path(), "", &["tx_data"]);
        self.tell_path(names, "Back", far, near);
        self.open(format!("Interface {} takes the reply", near.cluster));
        self.add(&near.interface_path(), "", &["deserialiser.state"]);
        // The master of a read comes back for its data; any other is told by a line of its own.
        self.add(
            &near.interface_path(),
            "",
            if is_dma || action.kind == OpKind::Write { &["done"] } else { &[] },
        );
    }

    /// A row for each switch. Odd parity keeps a packet from ever reading as the zero of an idle link.
    fn tell_path(&mut self, names: Names, way: &str, from: BusId, to: BusId) {
        self.open(format!("{way} through the network, {} to {}", from.cluster, to.cluster));
        for Hop { switch, output, .. } in names.cube.path(from.cluster, to.cluster) {
            self.add(&names.switch(switch), "", &[&format!("out_{output}_data")]);
        }
    }
}
