//! A machine, and what its masters do.

use std::ops::Range;

use multiplus_fabric::LONGEST_MESSAGE;
use multiplus_input::{Error, quoted, suggest};
use multiplus_interface::{CLOCK_RATIOS, WhenFull};
use multiplus_machine::{Config, MasterId};
use multiplus_message::NODES_PER_CLUSTER;

use super::catalogue::Catalogue;
use super::memory::Preload;
use super::software::Software;
use super::{fabric, op};
use crate::action::{Action, OpKind, Script, Step};
use crate::description::{self, Description, Hex, Machine, Master};
use crate::reading::place::{Checked, Place};
use crate::traffic::{Room, Workload, fitted_node};

/// A machine, and what its masters do.
#[derive(Debug)]
pub struct MachinePlan {
    /// The hardware.
    pub config: Config,
    /// The lists of ops, in the scenario's order.
    pub programs: Vec<(MasterId, Script)>,
    /// The async programs.
    pub software: Software,
    /// For every master that has no program.
    pub traffic: Option<Workload>,
    /// What its memories hold at the start.
    pub preloads: Vec<Preload>,
    /// Those of the labelled reads.
    pub labels: Vec<String>,
    /// Each is some labelled reads, with values that they must not all give.
    pub forbidden: Vec<Vec<(usize, Vec<u8>)>>,
}

impl MachinePlan {
    pub(super) fn new(
        given: &Description,
        machine: &Machine,
        root: Place<'_>,
        software: &Software,
        seed: u64,
        catalogue: &dyn Catalogue,
    ) -> Checked<Self> {
        let (config, software) = (config(given, machine, root, seed, catalogue)?, software.clone());
        let mut plan = Self {
            config,
            software,
            programs: Vec::new(),
            traffic: None,
            preloads: Preload::all(given, root, &config)?,
            labels: Vec::new(),
            forbidden: Vec::new(),
        };
        for (master, at) in given.master.iter().flatten().zip(root.key("master").items()) {
            let master = master_id(master, at, &config)?;
            if plan.has_program(master) {
                return Err(at.error(format_args!("master {master} has a program already")));
            }
            let steps = at.key("ops").items().map(|at| op::step(&at.decode()?, at, &mut plan.labels));
            plan.programs.push((master, steps.collect::<Checked<_>>()?));
        }
        if let Some(given) = &given.application {
            let free = config.nodes().filter(|&node| !plan.has_program(MasterId::node(node))).collect();
            plan.software.join(catalogue.application(given, root.key("application"), &config, free)?);
        }
        let listed = plan.programs.iter().map(|(master, _)| *master).collect();
        plan.software.check(&config, listed).map_err(|cause| Error::new(&root.source.name, cause))?;
        let sizes: Vec<usize> =
            plan.actions().filter_map(|(_, action)| action.label.and(Some(action.size))).collect();
        for at in root.key("expect.forbid").items() {
            plan.forbidden.push(forbidden(at, &plan.labels, &sizes)?);
        }
        if let Some(traffic) = &given.traffic {
            let may_fail = given.fault.as_ref().is_some_and(|faults| !faults.is_empty()) || plan.may_drop();
            let room = Room {
                config: &config,
                has_program: &|master| plan.has_program(master),
                used: plan.used(),
                may_fail,
            };
            plan.traffic = Some(Workload::new(traffic, root.key("traffic"), room, seed)?);
        }
        Ok(plan)
    }

    /// Every op of every list but the waits.
    pub fn actions(&self) -> impl Iterator<Item = (MasterId, Action)> {
        self.programs.iter().flat_map(|(master, script)| {
            script
                .steps()
                .filter_map(|step| if let Step::Act(action) = step { Some((*master, action)) } else { None })
        })
    }

    /// Whether a master has a list of ops or an async program, and so no random traffic.
    pub fn has_program(&self, master: MasterId) -> bool {
        self.programs.iter().any(|(other, _)| *other == master)
            || master.as_node().is_some_and(|node| self.software.nodes().any(|other| other == node))
    }

    pub(super) fn polls(&self) -> bool {
        self.actions().any(|(_, action)| action.kind == OpKind::Poll)
            || self.traffic.as_ref().is_some_and(Workload::polls)
    }

    /// Whether a receive memory can drop a transaction without any fault.
    fn may_drop(&self) -> bool {
        let interface = self.config.interface();
        interface.when_full == WhenFull::Drop && interface.receive_slots < interface.senders()
    }

    /// The offsets that programs use, by node.
    fn used(&self) -> Vec<Vec<Range<usize>>> {
        let mut used = vec![self.software.reserved(); self.config.clusters * NODES_PER_CLUSTER];
        for (_, action) in self.actions() {
            for address in [action.address, action.target] {
                let start = address.offset() as usize;
                used.get_mut(address.node())
                    .into_iter()
                    .for_each(|ranges| ranges.push(start..start + action.size));
            }
        }
        used
    }
}

fn config(
    given: &Description,
    machine: &Machine,
    root: Place<'_>,
    seed: u64,
    catalogue: &dyn Catalogue,
) -> Checked<Config> {
    let mut config = Config::new(machine.clusters.0 as usize);
    config.nodes_per_cluster =
        machine.nodes_per_cluster.map_or(config.nodes_per_cluster, |nodes| nodes.0 as usize);
    config.io_per_cluster = machine.io_per_cluster.map_or(config.io_per_cluster, |count| count.0 as usize);

    let (fabric, at) = (given.fabric.clone().unwrap_or_default(), root.key("fabric"));
    at.without(
        &["ports", "messages"],
        &[],
        "it is for a bare fabric, and this scenario has a [machine] table",
    )?;
    if !fabric::is_cube(&fabric, at)? {
        let cause = "a machine's networks are n-cubes: a crossbar is a bare fabric, with `ports` and no [machine] table";
        return Err(at.key("topology").error(cause));
    }
    config.fifo_depth = fabric::depth(&fabric, at, config.cube())?;
    config.variant = fabric::variant(&fabric, at, config.fifo_depth, catalogue)?;
    config.switching = fabric::switching(&fabric, at, config.cube(), config.fifo_depth, LONGEST_MESSAGE)?;
    if let Some(ratio) = fabric.clock_ratio {
        let ratio = CLOCK_RATIOS.into_iter().find(|&own| u64::from(own) == ratio);
        config.clock_ratio = ratio.ok_or_else(|| at.key("clock_ratio").must_be("1, 2 or 4"))?;
    }

    let (bus, timing) = (given.bus.clone().unwrap_or_default(), &mut config.timing);
    config.jitter = (bus.jitter == Some(true)).then_some(seed);
    if bus.synchronous == Some(true) {
        let keys: &[&str] =
            if config.jitter.is_some() { &["sync_stages", "jitter"] } else { &["sync_stages"] };
        root.key("bus").not_both(keys, &["synchronous"], "a synchronous bus has no synchronisers")?;
        timing.sync_stages = 0;
    }
    timing.sync_stages = bus.sync_stages.map_or(timing.sync_stages, |stages| stages.0 as usize);
    timing.retry_wait = bus.retry_wait.map_or(timing.retry_wait, |cycles| cycles.0);
    timing.watchdog = bus.watchdog.map_or(timing.watchdog, |cycles| cycles.0);

    let interface = given.interface.clone().unwrap_or_default();
    config.timeout = interface.timeout.map(|cycles| cycles.0);
    config.receive_slots = interface.receive_slots.map(|slots| slots.0 as usize);
    config.when_full = if interface.when_full == Some(description::WhenFull::Stall) {
        WhenFull::Stall
    } else {
        WhenFull::Drop
    };
    config.dma_blocks = interface.dma_blocks.map_or(config.dma_blocks, |blocks| blocks.0 as u8);
    config.reply_buffers = interface.reply_buffers.map_or(config.reply_buffers, |buffers| buffers.0 as u8);
    Ok(config)
}

fn master_id(given: &Master, at: Place<'_>, config: &Config) -> Checked<MasterId> {
    match (given.node, given.cluster, given.io, config.io_per_cluster) {
        (Some(node), ..) => {
            at.not_both(
                &["cluster", "io"],
                &["node"],
                "a master is a `node`, or else a `cluster` and an `io`",
            )?;
            fitted_node(at.key("node"), node, config).map(MasterId::node)
        }
        (_, Some(_), Some(_), 0) => Err(at.key("io").error("this machine has no I/O processors")),
        (_, Some(cluster), Some(io), count) => Ok(MasterId::io(
            at.key("cluster").within(cluster, 0..=config.clusters - 1)?,
            at.key("io").within(io, 0..=count - 1)?,
        )),
        _ => Err(at.error("a master needs a `node`, or else a `cluster` and an `io`")),
    }
}

/// `sizes` are those of the labelled reads.
fn forbidden(table: Place<'_>, labels: &[String], sizes: &[usize]) -> Checked<Vec<(usize, Vec<u8>)>> {
    let value =
        |at: Place<'_>| {
            let (name, Hex(bytes)) = (at.name(), at.decode()?);
            let Some(label) = labels.iter().position(|label| label == name) else {
                let hint = suggest(name, labels.iter().map(String::as_str));
                return Err(at.error(format_args!("no read has the label {}; {hint}", quoted(name))));
            };
            match sizes[label] {
                size if size == bytes.len() => Ok((label, bytes)),
                size => Err(at
                    .error(format_args!("the read `{name}` has {size} bytes, so it could never give these"))),
            }
        };
    let mut values = table.children().map(value).collect::<Checked<Vec<_>>>()?;
    values.sort_by_key(|&(label, _)| &labels[label]);
    if values.is_empty() {
        Err(table.error("a forbidden outcome needs at least one label"))
    } else {
        Ok(values)
    }
}
