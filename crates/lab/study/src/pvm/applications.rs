//! The four applications. Each run checks its own answer.

use multiplus_catalogue::Scenario;
use multiplus_messaging::pvm::Design;
use multiplus_sweep::{Lab, Page, Stop, Table, Verdict, row};

use super::designs::{DESIGNS, Trio, chart, fastest, in_each_design, listed};
use crate::choices::Choice;

pub(super) struct Application {
    pub name: &'static str,
    pub title: &'static str,
    /// What its size counts.
    unit: &'static str,
    /// The size and any iterations: in the quick form, and in the full one.
    pub problems: [(usize, Option<usize>); 2],
}

pub(super) const APPLICATIONS: [Application; 4] = [
    Application {
        name: "sor",
        title: "SOR",
        unit: "points a side",
        problems: [(64, Some(2)), (128, Some(16))],
    },
    Application {
        name: "bubble-sort",
        title: "Bubble sort",
        unit: "keys",
        problems: [(512, None), (4096, None)],
    },
    Application {
        name: "gauss",
        title: "Gaussian elimination",
        unit: "rows",
        problems: [(16, None), (96, None)],
    },
    Application {
        name: "placement",
        title: "Genetic placement",
        unit: "cells",
        problems: [(16, Some(4)), (64, Some(16))],
    },
];
const GAUSS: usize = 2;
const PLACEMENT: usize = 3;
const EVERY_NODE: usize = 1024;

pub(super) fn cycles(
    lab: &Lab<'_>,
    name: &str,
    problem: (usize, Option<usize>),
    tasks: usize,
    design: Design,
    choice: Choice,
) -> Result<f64, Stop> {
    let mut builder = choice.on(Scenario::machine(tasks.div_ceil(8)));
    let keys = [
        ("tasks", Some(tasks)),
        ("design", Some(design.number())),
        ("size", Some(problem.0)),
        ("iterations", problem.1),
    ];
    for (key, value) in keys.into_iter().filter_map(|(key, value)| Some((key, value?))) {
        builder = builder.set(&format!("application.{key}"), value);
    }
    Ok(lab.run(&builder.set("application.name", name).build()?)?.cycles() as f64)
}

fn tabulate(table: &mut Table, name: &str, problem: (usize, Option<usize>), tasks: usize, trio: Trio) {
    for (design, cycles) in DESIGNS.iter().zip(trio) {
        table.push(row![
            "part" => "application",
            "measure" => name,
            "design" => design.number(),
            "tasks" => tasks,
            "cycles" => cycles,
            "size" => problem.0,
            "iterations" => problem.1,
        ]);
    }
}

pub(super) fn run(lab: &Lab<'_>, table: &mut Table, page: &mut Page) -> Result<(), Stop> {
    page.heading("Applications");
    page.text("A run is timed whole, from spawning its tasks to freeing its last message. Tasks fill each cluster in turn.");
    let tasks: &[usize] = if lab.quick { &[1, 2, 8, 64] } else { &[1, 2, 4, 8, 16, 32, 64] };
    let mut all = Vec::new();
    for Application { name, title, unit, problems } in APPLICATIONS {
        let problem = problems[usize::from(!lab.quick)];
        let results = in_each_design(lab, tasks, |&tasks, design| {
            cycles(lab, name, problem, tasks, design, Choice::OURS)
        })?;
        tasks.iter().zip(&results).for_each(|(&tasks, &trio)| tabulate(table, name, problem, tasks, trio));
        let least = |trio: &Trio| trio[fastest(*trio) - 1];
        let best = (0..tasks.len())
            .fold(0, |best, index| if least(&results[index]) < least(&results[best]) { index } else { best });
        page.finding(format_args!(
            "{title}, {} {unit}: 64 tasks take {}. It is fastest with {} in design {}, at {:.1} times the speed of one.",
            problem.0,
            listed(results[tasks.len() - 1]),
            tasks[best],
            fastest(results[best]),
            least(&results[0]) / least(&results[best])
        ));
        let rounds = problem.1.map_or(String::new(), |iterations| format!(", {iterations} iterations"));
        page.figure(
            name,
            chart(title, "tasks", tasks, &results),
            format_args!("{} {unit}{rounds}.", problem.0),
        );
        all.push(results);
    }
    let versus = |results: &[Trio]| {
        let ratios = tasks
            .iter()
            .zip(results)
            .skip(1)
            .map(|(tasks, trio)| format!("{:.2} at {tasks}", trio[1] / trio[2]));
        format!(
            "Design 2's time over design 3's, at each number of tasks: {}.",
            ratios.collect::<Vec<_>>().join(", ")
        )
    };
    page.claim(
        "Design 3 beats design 2 in Gaussian elimination, which broadcasts",
        Verdict::of_cases(all[GAUSS][1..].iter().map(|trio| trio[2] < trio[1])),
        versus(&all[GAUSS]),
    );
    page.claim(
        "Design 2 is the best in genetic placement, which shares no message",
        Verdict::of_cases(all[PLACEMENT][1..].iter().map(|&trio| fastest(trio) == 2)),
        versus(&all[PLACEMENT]),
    );

    let problem = if lab.quick { (32, Some(1)) } else { (128, Some(2)) };
    let whole = in_each_design(lab, &[EVERY_NODE], |&tasks, design| {
        cycles(lab, "sor", problem, tasks, design, Choice::OURS)
    })?[0];
    tabulate(table, "sor", problem, EVERY_NODE, whole);
    page.finding(format_args!(
        "SOR on all {EVERY_NODE} nodes, {} points a side: {}. Every run's answer equals the sequential one.",
        problem.0,
        listed(whole)
    ));
    Ok(())
}
