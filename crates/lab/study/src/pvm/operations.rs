//! The basic operations, timed by programs on the nodes.

use multiplus_catalogue::{Scenario, ScenarioBuilder};
use multiplus_messaging::pvm::{self, Config, Design, Task};
use multiplus_messaging::sync::Barrier;
use multiplus_program::{Failure, Node};
use multiplus_sweep::{Lab, Page, Stop, Table, Verdict, row};
use multiplus_testbench::Report;

use super::designs::{DESIGNS, Trio, chart, fastest, in_each_design, listed, slowest};
use crate::choices::Choice;

pub(super) const ALLOCATION: &str = "application.allocation_cycles";
pub(super) const FRAGMENT_BYTES: usize = 8;
const STEPS: [&str; 4] = ["pack", "send", "receive", "unpack"];
const COLLECTIVES: [&str; 5] = ["spawn", "join", "barrier", "broadcast-send", "broadcast"];
/// Longer than the library takes to finish what a step has left under way.
const PAUSE: u64 = 10_000;

/// Records when a step begins and ends on this node.
async fn timed<T>(
    node: &Node,
    step: &str,
    work: impl Future<Output = Result<T, Failure>>,
) -> Result<T, Failure> {
    node.record(&format!("{step} from"), node.now() as f64);
    let result = work.await;
    node.record(&format!("{step} to"), node.now() as f64);
    result
}

/// From the first node's beginning of a step to the last one's end.
fn span(report: &Report, step: &str) -> f64 {
    let [from, to] = ["from", "to"].map(|edge| report.recorded(&format!("{step} {edge}")).into_iter());
    to.fold(0.0, f64::max) - from.fold(f64::INFINITY, f64::min)
}

/// Has every node go on in the same cycle: task 0 names one, well ahead.
async fn line_up(node: &Node, barrier: &mut Barrier) -> Result<(), Failure> {
    let word = multiplus_message::Address::new(node.team()[0], Barrier::BYTES);
    barrier.wait().await?;
    if node.rank() == 0 {
        node.write_u64(word, node.now() + PAUSE).await?;
    }
    barrier.wait().await?;
    let cycle = node.read_u64(word).await?;
    node.sleep(cycle.checked_sub(node.now()).ok_or("the nodes took too long to line up")?).await;
    Ok(())
}

async fn unpack(task: &mut Task, bytes: usize, due: u8) -> Result<(), Failure> {
    let is_right = task.unpack::<u8>(bytes).await?.iter().all(|&byte| byte == due);
    if is_right { Ok(()) } else { Err("wrong answer: a message has changed on its way".into()) }
}

/// The library and the machine of an experiment. A program in Rust gives the allocator's cost itself.
fn set_up(design: Design, choice: Choice, clusters: usize) -> (Config, ScenarioBuilder) {
    let (mut config, machine) = (Config::from(design), Scenario::machine(clusters));
    let Some(cycles) = choice.of(ALLOCATION) else { return (config, choice.on(machine)) };
    config.allocation_cycles = cycles as u64;
    (config, machine)
}

/// The cycles of each of [`STEPS`], between two clusters. It is the second message, so design 2 has
/// a buffer to use again, and the others have one to free.
pub(super) fn one_to_one(
    lab: &Lab<'_>,
    design: Design,
    choice: Choice,
    fragments: usize,
    bytes: usize,
) -> Result<[f64; 4], Stop> {
    let (config, machine) = set_up(design, choice, 2);
    let program = async move |node: Node| {
        let (node, mut barrier) = (&node, Barrier::new(&node, 0));
        pvm::run(node, config, async |task| {
            task.spawn(usize::from(task.id() == 0)).await?;
            for round in 1..=2 {
                if task.id() == 0 {
                    timed(node, "pack", async {
                        task.begin().await?;
                        for _ in 0..fragments {
                            task.pack(&vec![round; bytes]).await?;
                        }
                        Ok(())
                    })
                    .await?;
                    timed(node, "send", task.send(1, 0)).await?;
                }
                barrier.wait().await?;
                if task.id() == 1 {
                    timed(node, "receive", task.receive(0, 0)).await?;
                    timed(node, "unpack", async {
                        for _ in 0..fragments {
                            unpack(task, bytes, round).await?;
                        }
                        Ok(())
                    })
                    .await?;
                    // Receiving another message frees this one.
                    task.send(1, 1).await?;
                    task.receive(1, 1).await?;
                }
                barrier.wait().await?;
            }
            Ok(())
        })
        .await
    };
    let report = lab.run(&machine.program([0, 8], program).build()?)?;
    Ok(STEPS.map(|step| span(&report, step)))
}

/// The cycles of each of [`COLLECTIVES`]. A broadcast ends when its last receiver has unpacked it.
pub(super) fn collective(
    lab: &Lab<'_>,
    design: Design,
    choice: Choice,
    tasks: usize,
    bytes: usize,
) -> Result<[f64; 5], Stop> {
    let (config, machine) = set_up(design, choice, tasks.div_ceil(8));
    let program = async move |node: Node| {
        let (node, mut barrier) = (&node, Barrier::new(&node, 0));
        node.record("spawn from", 0.0);
        pvm::run(node, config, async |task| {
            if task.id() == 0 {
                task.spawn(tasks - 1).await?;
            }
            node.record("spawn to", node.now() as f64);
            line_up(node, &mut barrier).await?;
            let group = timed(node, "join", task.join("all", tasks)).await?;
            line_up(node, &mut barrier).await?;
            timed(node, "barrier", task.barrier(&group)).await?;
            if task.id() == 0 {
                task.pack(&vec![7_u8; bytes]).await?;
            }
            line_up(node, &mut barrier).await?;
            timed(node, "broadcast", async {
                if task.id() == 0 {
                    return timed(node, "broadcast-send", task.broadcast(&group, 0)).await;
                }
                task.receive(0, 0).await?;
                unpack(task, bytes, 7).await
            })
            .await
        })
        .await
    };
    let report = lab.run(&machine.program(0..tasks, program).build()?)?;
    Ok(COLLECTIVES.map(|step| span(&report, step)))
}

/// One step of each result.
fn step<const N: usize>(results: &[Trio<[f64; N]>], index: usize) -> Vec<Trio> {
    results.iter().map(|trio| trio.map(|steps| steps[index])).collect()
}

fn totals(results: &[Trio<[f64; 4]>]) -> Vec<Trio> {
    results.iter().map(|trio| trio.map(|steps| steps.iter().sum())).collect()
}

/// `shape` is the tasks, the fragments, and the bytes of each.
fn tabulate<const N: usize>(
    table: &mut Table,
    part: &str,
    names: [&str; N],
    shape: [usize; 3],
    trio: &Trio<[f64; N]>,
) {
    for (design, steps) in DESIGNS.iter().zip(trio) {
        for (name, &cycles) in names.into_iter().zip(steps) {
            table.push(row![
                "part" => part,
                "measure" => name,
                "design" => design.number(),
                "tasks" => shape[0],
                "cycles" => cycles,
                "fragments" => shape[1],
                "bytes" => shape[1] * shape[2],
            ]);
        }
    }
}

pub(super) fn run(lab: &Lab<'_>, table: &mut Table, page: &mut Page) -> Result<(), Stop> {
    page.heading("Basic operations");
    fragments(lab, table, page)?;
    sizes(lab, table, page)?;
    broadcasts(lab, table, page)
}

fn fragments(lab: &Lab<'_>, table: &mut Table, page: &mut Page) -> Result<(), Stop> {
    let (counts, most) = ([1, 4, 16, 64, 256, 1024], 5);
    let results = in_each_design(lab, &counts, |&count, design| {
        one_to_one(lab, design, Choice::OURS, count, FRAGMENT_BYTES)
    })?;
    let free = in_each_design(lab, &counts[most..], |&count, design| {
        one_to_one(lab, design, Choice(ALLOCATION, 0), count, FRAGMENT_BYTES)
    })?;
    for (count, trio) in counts.into_iter().zip(&results) {
        tabulate(table, "fragments", STEPS, [2, count, FRAGMENT_BYTES], trio);
    }
    tabulate(table, "free-allocator", STEPS, [2, counts[most], FRAGMENT_BYTES], &free[0]);
    let (pack, unpack, free) = (step(&results, 0), step(&results, 3), step(&free, 0)[0]);
    page.claim(
        "Design 1 is the worst at packing many fragments",
        Verdict::of_cases(pack[2..].iter().chain([&free]).map(|&cycles| slowest(cycles) == 1)),
        format_args!(
            "Packing {} fragments of {FRAGMENT_BYTES} bytes takes {}; with an allocator that costs nothing, {}. \
             Unpacking them takes {}.",
            counts[most],
            listed(pack[most]),
            listed(free),
            listed(unpack[most])
        ),
    );
    let x = "fragments of 8 bytes";
    page.figure("pack", chart("Packing", x, &counts, &pack), "Design 1 allocates and links each fragment.");
    let caption = "In designs 1 and 3 the message is in another cluster, and each unpack is a remote read.";
    page.figure("unpack", chart("Unpacking", x, &counts, &unpack), caption);
    Ok(())
}

fn sizes(lab: &Lab<'_>, table: &mut Table, page: &mut Page) -> Result<(), Stop> {
    let (sizes, most) = ([16, 64, 256, 1024, 4096, 16_384, 65_536], 6);
    let results =
        in_each_design(lab, &sizes, |&size, design| one_to_one(lab, design, Choice::OURS, 1, size))?;
    for (size, trio) in sizes.into_iter().zip(&results) {
        tabulate(table, "sizes", STEPS, [2, 1, size], trio);
    }
    let (send, total) = (step(&results, 1), totals(&results));
    page.claim(
        "Design 2 is the worst at sending large messages",
        Verdict::of_cases(send[3..].iter().map(|&cycles| slowest(cycles) == 2)),
        format_args!(
            "Sending 64 KiB takes {}. From packing to unpacking it takes {}, because the others' receiver must \
             then read it remotely.",
            listed(send[most]),
            listed(total[most])
        ),
    );
    page.figure(
        "send",
        chart("Sending", "message, bytes", &sizes, &send),
        "Designs 1 and 3 send only a reference.",
    );
    let caption = "Pack, send, receive and unpack together. In each design the data cross the network once.";
    page.figure("delivery", chart("The whole way", "message, bytes", &sizes, &total), caption);
    Ok(())
}

fn broadcasts(lab: &Lab<'_>, table: &mut Table, page: &mut Page) -> Result<(), Stop> {
    let tasks: &[usize] = if lab.quick { &[2, 8, 16, 64] } else { &[2, 4, 8, 16, 32, 64] };
    let (mut verdicts, mut evidence, most) = (Vec::new(), Vec::new(), tasks.len() - 1);
    for bytes in [64, 4096] {
        let results =
            in_each_design(lab, tasks, |&tasks, design| collective(lab, design, Choice::OURS, tasks, bytes))?;
        for (&tasks, trio) in tasks.iter().zip(&results) {
            tabulate(table, "collective", COLLECTIVES, [tasks, 1, bytes], trio);
        }
        let whole = step(&results, 4);
        verdicts.extend(whole.iter().map(|&cycles| fastest(cycles) == 3));
        evidence.push(format!(
            "{bytes} bytes take {} among {} tasks, of which the sender is busy for {}.",
            listed(whole[most]),
            tasks[most],
            listed(step(&results, 3)[most])
        ));
        let chart = chart(&format!("A broadcast of {bytes} bytes"), "tasks", tasks, &whole);
        page.figure(
            &format!("broadcast-{bytes}"),
            chart,
            "From the send until the last receiver has unpacked it.",
        );
        if bytes == 64 {
            let [spawn, join, barrier] = [0, 1, 2].map(|index| step(&results, index)[most][2]);
            page.finding(format_args!(
                "{} tasks take {spawn:.0} cycles to spawn, {join:.0} to join a group under its lock, and \
                 {barrier:.0} to pass a barrier.",
                tasks[most]
            ));
        }
    }
    page.claim("Design 3 wins with broadcasts", Verdict::of_cases(verdicts), evidence.join(" "));
    Ok(())
}
