//! The keys of an `[application]` table, which names a program that comes with the model.

use std::ops::RangeInclusive;

use multiplus_machine::MasterId;
use multiplus_messaging::applications::{self, Problem, gauss, ping_pong, placement, sor, sort};
use multiplus_messaging::deck::Thresholds;
use multiplus_messaging::pvm::{Config, Design};
use multiplus_program::driver::Program;

use super::machine::{MachinePlan, read_node};
use super::software::Team;
use crate::Error;
use crate::input::fields::Table;

const KEYS: [&str; 8] =
    ["name", "tasks", "nodes", "size", "iterations", "design", "allocation_cycles", "class"];
const ITERATIONS: RangeInclusive<usize> = 1..=1000;

#[derive(Clone, Copy, PartialEq)]
enum Name {
    Sor,
    BubbleSort,
    Gauss,
    Placement,
    PingPong,
}

const NAMES: [(&str, Name); 5] = [
    ("sor", Name::Sor),
    ("bubble-sort", Name::BubbleSort),
    ("gauss", Name::Gauss),
    ("placement", Name::Placement),
    ("ping-pong", Name::PingPong),
];

/// Adds the application to the plan's software.
pub(super) fn read(table: Table<'_>, plan: &mut MachinePlan) -> Result<(), Error> {
    let name = table.only("[application]", &KEYS)?.need("name")?.choice(&NAMES)?;
    let nodes = read_nodes(table, name, plan)?;
    let problem = read_problem(table, name, nodes.len())?;
    let (program, phases): (_, &[&str]) = match name {
        Name::PingPong => (read_ping_pong(table, problem)?, &ping_pong::PHASES),
        _ => (read_pvm(table, name, problem)?, &applications::PHASES),
    };
    plan.software.leads_with_dma = name == Name::PingPong;
    plan.software.teams.push(Team::new(nodes, program));
    plan.software.phases.extend(phases.iter().map(|&phase| phase.into()));
    Ok(())
}

fn read_nodes(table: Table<'_>, name: Name, plan: &MachinePlan) -> Result<Vec<usize>, Error> {
    let is_free = |node: usize| !plan.has_program(MasterId::node(node));
    if name == Name::PingPong {
        table.without(&["tasks"], "a ping-pong has two; `nodes` chooses them")?;
    }
    let nodes = if let Some(field) = table.get("nodes") {
        table.without(&["tasks"], "`nodes` gives their number")?;
        let mut nodes = Vec::new();
        field.list(|item| {
            let node = read_node(item, &plan.config)?;
            if nodes.contains(&node) {
                return Err(item.error(format_args!("node {node} is listed twice")));
            }
            if !is_free(node) {
                return Err(item.error(format_args!("node {node} has a program already")));
            }
            nodes.push(node);
            Ok(())
        })?;
        nodes
    } else {
        let mut free: Vec<usize> = plan.config.nodes().filter(|&node| is_free(node)).collect();
        if name == Name::PingPong && free.len() > 2 {
            free.drain(1..free.len() - 1);
        } else if let Some(field) = table.get("tasks") {
            let most = free.len();
            let tasks = field.whole().filter(|tasks| (1..=most).contains(tasks));
            free.truncate(
                tasks
                    .ok_or_else(|| field.must_be(format_args!("from 1 to {most}, one on each free node")))?,
            );
        }
        free
    };
    match (name, nodes.len()) {
        (Name::PingPong, 2) => Ok(nodes),
        (Name::PingPong, count) => {
            Err(table.error(format_args!("a ping-pong needs 2 nodes, and has {count}")))
        }
        (_, 0) => Err(table.error("every node has a program already")),
        _ => Ok(nodes),
    }
}

fn read_problem(table: Table<'_>, name: Name, tasks: usize) -> Result<Problem, Error> {
    let (default, sizes) = match name {
        Name::Sor => (32, sor::layout(tasks).0..=1024),
        Name::BubbleSort => (512, 1..=16_384),
        // A greater determinant could overflow.
        Name::Gauss => (24, 1..=256),
        Name::Placement => (16, 2..=1024),
        Name::PingPong => (1024, 0..=ping_pong::MOST_BYTES),
    };
    let (least, most) = (*sizes.start(), *sizes.end());
    if matches!(name, Name::BubbleSort | Name::Gauss) {
        table.without(&["iterations"], "this application's size sets its steps")?;
    }
    let size = table.read("size", |field| {
        let size = field.whole().filter(|size| sizes.contains(size));
        let why = if name == Name::Sor { format!(" with {tasks} tasks") } else { String::new() };
        size.ok_or_else(|| field.must_be(format_args!("from {least} to {most}{why}")))
    })?;
    let iterations = table.integer("iterations", ITERATIONS)?.unwrap_or(2);
    Ok(Problem { size: size.unwrap_or(least.max(default)), iterations })
}

fn read_pvm(table: Table<'_>, name: Name, problem: Problem) -> Result<Program, Error> {
    table.without(&["class"], "it is for the ping-pong")?;
    let design =
        table.integer("design", 1..=Design::all().len())?.map_or(Design::Shared, |n| Design::all()[n - 1]);
    let mut config = Config::from(design);
    config.allocation_cycles =
        table.integer("allocation_cycles", 0..=1_000_000)?.unwrap_or(config.allocation_cycles);
    Ok(Program::new(async move |node| match name {
        Name::Sor => sor::run(&node, config, problem).await,
        Name::BubbleSort => sort::run(&node, config, problem).await,
        Name::Gauss => gauss::run(&node, config, problem).await,
        _ => placement::run(&node, config, problem).await,
    }))
}

fn read_ping_pong(table: Table<'_>, problem: Problem) -> Result<Program, Error> {
    table.without(&["design", "allocation_cycles"], "it is for the PM-PVM applications")?;
    let classes = [
        ("auto", Some(Thresholds::default())),
        ("small", Some(Thresholds::new(u32::MAX, u32::MAX))),
        ("medium", Some(Thresholds::new(0, u32::MAX))),
        ("large", Some(Thresholds::new(0, 0))),
        ("raw", None),
    ];
    let thresholds = table.read("class", |field| field.choice(&classes))?.unwrap_or(classes[0].1);
    Ok(Program::new(async move |node| ping_pong::run(&node, thresholds, problem).await))
}
