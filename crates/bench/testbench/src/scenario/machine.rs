//! The keys of a machine scenario.

use std::collections::BTreeMap;
use std::path::Path;

use multiplus_fabric::LONGEST_MESSAGE;
use multiplus_interface::{CLOCK_RATIOS, MAX_DMA_BLOCKS, MAX_RECEIVE_SLOTS, MAX_REPLY_BUFFERS, WhenFull};
use multiplus_machine::{Config, MasterId};
use multiplus_message::{MAX_CLUSTERS, NODES_PER_CLUSTER};
use multiplus_rtl::MAX_SYNC_STAGES;

use super::MAX_CYCLE;
use super::fabric::{read_depth, read_switching};
use super::op::{Action, OpKind, Step};
use super::software::Software;
use crate::Error;
use crate::error::{quoted, suggest};
use crate::input::fields::{Field, Table};
use crate::traffic::workload::Workload;

/// Values of labelled reads that must not all occur.
pub(crate) type Forbidden = Vec<(usize, Vec<u8>)>;

#[derive(Debug)]
pub(crate) struct MachinePlan {
    pub config: Config,
    /// In the scenario's order.
    pub programs: Vec<(MasterId, Vec<Step>)>,
    pub software: Software,
    /// For every master that has no program.
    pub traffic: Option<Workload>,
    pub labels: Vec<String>,
    pub forbidden: Vec<Forbidden>,
}

impl MachinePlan {
    pub fn read(root: Table<'_>, seed: u64, folder: &Path) -> Result<Self, Error> {
        let config = read_config(root, seed)?;
        let mut plan = Self {
            config,
            programs: Vec::new(),
            software: root.source().software.clone(),
            traffic: None,
            labels: Vec::new(),
            forbidden: Vec::new(),
        };
        for table in root.tables("master")? {
            let master = read_master(table.only("[[master]]", &["node", "cluster", "io", "ops"])?, &config)?;
            if plan.has_program(master) {
                return Err(table.error(format_args!("master {master} has a program already")));
            }
            let steps = table.need("ops")?.items().map(|op| Step::read(op.table()?, &mut plan.labels));
            plan.programs.push((master, steps.collect::<Result<_, _>>()?));
        }
        root.read("application", |field| super::application::read(field.table()?, &mut plan))?;
        plan.software
            .check(&config, &plan.programs)
            .map_err(|cause| Error::new(&root.source().name, cause))?;
        let sizes = plan.actions().filter_map(|(_, action)| Some((action.label?, action.size))).collect();
        for table in root.table("expect")?.tables("forbid")? {
            plan.forbidden.push(read_forbidden(table, &plan.labels, &sizes)?);
        }
        let may_fail = !root.tables("fault")?.is_empty() || plan.may_drop();
        plan.traffic =
            root.read("traffic", |field| Workload::read(field.table()?, &plan, may_fail, seed, folder))?;
        Ok(plan)
    }

    /// Every op of every program but the waits.
    pub fn actions(&self) -> impl Iterator<Item = (MasterId, &Action)> {
        self.programs.iter().flat_map(|(master, steps)| {
            steps
                .iter()
                .filter_map(|step| if let Step::Act(action) = step { Some((*master, action)) } else { None })
        })
    }

    /// Whether a master has a list of ops or an async program, and so no random traffic.
    pub fn has_program(&self, master: MasterId) -> bool {
        self.programs.iter().any(|(other, _)| *other == master)
            || master.as_node().is_some_and(|node| self.software.nodes().any(|other| other == node))
    }

    pub fn polls(&self) -> bool {
        self.actions().any(|(_, action)| action.kind == OpKind::Poll)
            || self.traffic.as_ref().is_some_and(Workload::polls)
    }

    /// Whether a receive memory can drop a transaction without any fault.
    fn may_drop(&self) -> bool {
        let interface = self.config.interface();
        interface.when_full == WhenFull::Drop && interface.receive_slots < interface.senders()
    }
}

fn read_config(root: Table<'_>, seed: u64) -> Result<Config, Error> {
    let machine =
        root.table("machine")?.only("[machine]", &["clusters", "nodes_per_cluster", "io_per_cluster"])?;
    let mut config = Config::new(machine.need("clusters")?.integer(1..=MAX_CLUSTERS)?);
    config.nodes_per_cluster =
        machine.integer("nodes_per_cluster", 1..=NODES_PER_CLUSTER)?.unwrap_or(config.nodes_per_cluster);
    config.io_per_cluster = machine.integer("io_per_cluster", 0..=2)?.unwrap_or(config.io_per_cluster);

    let fabric = root.table("fabric")?;
    fabric.without(
        &["ports", "messages"],
        "it is for a bare fabric, and this scenario has a [machine] table",
    )?;
    if super::crossbar::is_chosen(fabric)? {
        let cause = "a machine's networks are n-cubes: a crossbar is a bare fabric, with `ports` and no [machine] table";
        return Err(fabric.need("topology")?.error(cause));
    }
    fabric.only("[fabric]", &["fifo_depth", "clock_ratio", "switching", "topology"])?;
    config.fifo_depth = read_depth(fabric, config.cube())?;
    config.switching = read_switching(fabric, config.cube(), config.fifo_depth, LONGEST_MESSAGE)?;
    config.clock_ratio = fabric.read("clock_ratio", read_clock_ratio)?.unwrap_or(config.clock_ratio);

    let bus = root
        .table("bus")?
        .only("[bus]", &["synchronous", "sync_stages", "jitter", "retry_wait", "watchdog"])?;
    let timing = &mut config.timing;
    if bus.read("synchronous", Field::boolean)?.unwrap_or(false) {
        let has_jitter = bus.read("jitter", Field::boolean)? == Some(true);
        let keys: &[&str] = if has_jitter { &["sync_stages", "jitter"] } else { &["sync_stages"] };
        bus.without(keys, "a synchronous bus has no synchronisers")?;
        timing.sync_stages = 0;
    }
    timing.sync_stages = bus.integer("sync_stages", 1..=MAX_SYNC_STAGES)?.unwrap_or(timing.sync_stages);
    timing.retry_wait = bus.integer("retry_wait", 1..=1_000_000)?.unwrap_or(timing.retry_wait);
    timing.watchdog = bus.integer("watchdog", 32..=1_000_000)?.unwrap_or(timing.watchdog);
    config.jitter = bus.read("jitter", Field::boolean)?.unwrap_or(false).then_some(seed);

    let interface = root
        .table("interface")?
        .only("[interface]", &["timeout", "receive_slots", "when_full", "dma_blocks", "reply_buffers"])?;
    config.timeout = interface.integer("timeout", 1..=MAX_CYCLE)?;
    config.receive_slots = interface.integer("receive_slots", 1..=MAX_RECEIVE_SLOTS)?;
    let choices = [("drop", WhenFull::Drop), ("stall", WhenFull::Stall)];
    config.when_full = interface.read("when_full", |field| field.choice(&choices))?.unwrap_or_default();
    config.dma_blocks = interface.integer("dma_blocks", 1..=MAX_DMA_BLOCKS)?.unwrap_or(config.dma_blocks);
    config.reply_buffers =
        interface.integer("reply_buffers", 1..=MAX_REPLY_BUFFERS)?.unwrap_or(config.reply_buffers);
    Ok(config)
}

fn read_clock_ratio(field: Field<'_>) -> Result<u8, Error> {
    let ratio = field.integer(1..=4).ok().filter(|ratio| CLOCK_RATIOS.contains(ratio));
    ratio.ok_or_else(|| field.must_be("1, 2 or 4"))
}

/// A node that the machine has.
pub(crate) fn read_node(field: Field<'_>, config: &Config) -> Result<usize, Error> {
    let node = field.integer(0..=config.clusters * NODES_PER_CLUSTER - 1)?;
    match config.has(MasterId::node(node)) {
        true => Ok(node),
        false => Err(field.error(format_args!(
            "there is no node {node}: only the first {} of each 8 are fitted",
            config.nodes_per_cluster
        ))),
    }
}

/// The node or I/O processor that logs call `name`, such as `17` or `io3.1`.
pub(crate) fn parse_master(name: &str) -> Option<MasterId> {
    let number = |digits: &str, count| digits.parse().ok().filter(|number| *number < count);
    match name.strip_prefix("io").and_then(|rest| rest.split_once('.')) {
        Some((cluster, io)) => Some(MasterId::io(number(cluster, MAX_CLUSTERS)?, number(io, 2)?)),
        None => number(name, MAX_CLUSTERS * NODES_PER_CLUSTER).map(MasterId::node),
    }
}

fn read_master(table: Table<'_>, config: &Config) -> Result<MasterId, Error> {
    if let Some(node) = table.get("node") {
        table.without(&["cluster", "io"], "a master is a `node`, or else a `cluster` and an `io`")?;
        return Ok(MasterId::node(read_node(node, config)?));
    }
    let (Some(cluster), Some(io)) = (table.get("cluster"), table.get("io")) else {
        return Err(table.error("a master needs a `node`, or else a `cluster` and an `io`"));
    };
    let last =
        config.io_per_cluster.checked_sub(1).ok_or_else(|| io.error("this machine has no I/O processors"))?;
    Ok(MasterId::io(cluster.integer(0..=config.clusters - 1)?, io.integer(0..=last)?))
}

fn read_forbidden(
    table: Table<'_>,
    labels: &[String],
    sizes: &BTreeMap<usize, usize>,
) -> Result<Forbidden, Error> {
    let value = |(key, field): (&str, Field<'_>)| {
        let label = labels.iter().position(|label| label == key).ok_or_else(|| {
            field.error(format_args!(
                "no read has the label {}; {}",
                quoted(key),
                suggest(key, labels.iter().map(String::as_str))
            ))
        })?;
        let bytes = field.hex()?;
        match bytes.len() == sizes[&label] {
            true => Ok((label, bytes)),
            false => Err(field.error(format_args!(
                "the read `{key}` has {} bytes, so it could never give these",
                sizes[&label]
            ))),
        }
    };
    let forbidden: Forbidden = table.fields().map(value).collect::<Result<_, _>>()?;
    if forbidden.is_empty() {
        Err(table.error("a forbidden outcome needs at least one label"))
    } else {
        Ok(forbidden)
    }
}
