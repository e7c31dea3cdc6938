//! The programs that come with the model, and that an `[application]` table names.

use multiplus_messaging::applications::{self, Problem, gauss, ping_pong, placement, sor, sort};
use multiplus_messaging::deck::Thresholds;
use multiplus_messaging::pvm::{Config, Design};
use multiplus_program::driver::Program;
use multiplus_scenario::description::{Application, ApplicationName as Name, Class};
use multiplus_scenario::plan::{Software, Team};
use multiplus_scenario::traffic::fitted_node;
use multiplus_scenario::{Checked, Place};

/// The application, on some of the `free` nodes.
pub(crate) fn software(
    given: &Application,
    at: Place<'_>,
    machine: &multiplus_machine::Config,
    free: Vec<usize>,
) -> Checked<Software> {
    let nodes = nodes(given, at, machine, free)?;
    let problem = problem(given, at, nodes.len())?;
    let (program, phases): (_, &[&str]) = match given.name {
        Name::PingPong => (ping_pong(given, at, problem)?, &ping_pong::PHASES),
        _ => (pvm(given, at, problem)?, &applications::PHASES),
    };
    let (teams, phases) =
        (vec![Team::new(nodes, program)], phases.iter().map(|&phase| phase.into()).collect());
    Ok(Software { teams, phases, leads_with_dma: given.name == Name::PingPong })
}

fn nodes(
    given: &Application,
    at: Place<'_>,
    machine: &multiplus_machine::Config,
    mut nodes: Vec<usize>,
) -> Checked<Vec<usize>> {
    if given.name == Name::PingPong {
        at.without(&["tasks"], &["name"], "a ping-pong has two; `nodes` chooses them")?;
    }
    if let Some(listed) = &given.nodes {
        at.not_both(&["tasks"], &["nodes"], "`nodes` gives their number")?;
        let free = std::mem::take(&mut nodes);
        at.key("nodes").each(listed, |at, node| match fitted_node(at, node, machine)? {
            node if nodes.contains(&node) => Err(at.error(format_args!("node {node} is listed twice"))),
            node if !free.contains(&node) => Err(at.error(format_args!("node {node} has a program already"))),
            node => {
                nodes.push(node);
                Ok(())
            }
        })?;
    } else if given.name == Name::PingPong && nodes.len() > 2 {
        nodes.drain(1..nodes.len() - 1);
    } else if let Some(tasks) = given.tasks {
        if !(1..=nodes.len()).contains(&tasks) {
            return Err(at
                .key("tasks")
                .must_be(format_args!("from 1 to {}, one on each free node", nodes.len())));
        }
        nodes.truncate(tasks);
    }
    match (given.name, nodes.len()) {
        (Name::PingPong, count) if count != 2 => {
            Err(at.error(format_args!("a ping-pong needs 2 nodes, and has {count}")))
        }
        (_, 0) => Err(at.error("every node has a program already")),
        _ => Ok(nodes),
    }
}

fn problem(given: &Application, at: Place<'_>, tasks: usize) -> Checked<Problem> {
    let (default, least, most) = match given.name {
        Name::Sor => (32, sor::layout(tasks).0, 1024),
        Name::BubbleSort => (512, 1, 16_384),
        // A greater determinant could overflow.
        Name::Gauss => (24, 1, 256),
        Name::Placement => (16, 2, 1024),
        Name::PingPong => (1024, 0, ping_pong::MOST_BYTES),
    };
    if matches!(given.name, Name::BubbleSort | Name::Gauss) {
        at.without(&["iterations"], &["name"], "this application's size sets its steps")?;
    }
    let size = given.size.unwrap_or(least.max(default));
    if !(least..=most).contains(&size) {
        let why = if given.name == Name::Sor { format!(" with {tasks} tasks") } else { String::new() };
        return Err(at.key("size").must_be(format_args!("from {least} to {most}{why}")));
    }
    Ok(Problem { size, iterations: given.iterations.map_or(2, |count| count.0 as usize) })
}

fn pvm(given: &Application, at: Place<'_>, problem: Problem) -> Checked<Program> {
    at.without(&["class"], &["name"], "it is for the ping-pong")?;
    let mut config =
        Config::from(given.design.map_or(Design::Shared, |number| Design::all()[number.0 as usize - 1]));
    config.allocation_cycles = given.allocation_cycles.map_or(config.allocation_cycles, |cycles| cycles.0);
    let name = given.name;
    Ok(Program::new(async move |node| match name {
        Name::Sor => sor::run(&node, config, problem).await,
        Name::BubbleSort => sort::run(&node, config, problem).await,
        Name::Gauss => gauss::run(&node, config, problem).await,
        _ => placement::run(&node, config, problem).await,
    }))
}

fn ping_pong(given: &Application, at: Place<'_>, problem: Problem) -> Checked<Program> {
    at.without(&["design", "allocation_cycles"], &["name"], "it is for the PM-PVM applications")?;
    let thresholds = match given.class.unwrap_or(Class::Auto) {
        Class::Auto => Some(Thresholds::default()),
        Class::Small => Some(Thresholds::new(u32::MAX, u32::MAX)),
        Class::Medium => Some(Thresholds::new(0, u32::MAX)),
        Class::Large => Some(Thresholds::new(0, 0)),
        Class::Raw => None,
    };
    Ok(Program::new(async move |node| ping_pong::run(&node, thresholds, problem).await))
}
