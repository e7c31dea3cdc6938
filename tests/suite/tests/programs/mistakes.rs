//! A program that misuses a library is told how, in the library's terms.

use multiplus::deck::{self, Mailbox, Priority, Thresholds};
use multiplus::pvm::{self, Design, Task};
use multiplus::sync::{Barrier, Lock, Queue};
use multiplus::{Failure, Node, Rule, Scenario, ScenarioBuilder};

use crate::support::{fails, pass};

fn pair(program: impl AsyncFn(Node) -> Result<(), Failure> + Send + Sync + 'static) -> ScenarioBuilder {
    Scenario::machine(2).program([0, 9], program)
}

async fn idle_port(node: &Node) -> Result<(), Failure> {
    deck::run(node, Thresholds::default(), async |_| Ok(())).await
}

async fn idle_task(node: &Node) -> Result<(), Failure> {
    pvm::run(node, Design::Shared, async |_| Ok(())).await
}

/// A second barrier there would let everyone through, and a second port would get old messages.
#[test]
fn memory_serves_one_handle_or_library_once() {
    let refused = |builder, why| fails(&builder, Rule::ProgramSucceeds, why);
    let barriers = |second| {
        pair(async move |node| {
            Barrier::new(&node, 0).wait().await?;
            Ok(Barrier::new(&node, second).wait().await?)
        })
    };
    pass(&barriers(Barrier::BYTES));
    refused(barriers(0), "a `Barrier` needs offsets 0x0..0x80, but a `Barrier` has had 0x0..0x80");
    let overlapping = pair(async |node| {
        let _handles = (Lock::new(&node, 0), Queue::new(&node, 256, 8, 2));
        Ok(())
    });
    refused(overlapping, "a `Queue` needs offsets 0x100..0x220, but a `Lock` has had 0x0..0x180");
    let ports = pair(async |node| idle_port(&node).await.and(idle_port(&node).await));
    refused(ports, "`deck::run` needs offsets 0x1000000..0x3f00000, but `deck::run` has had");
    let both = pair(async |node| idle_port(&node).await.and(idle_task(&node).await));
    refused(both, "`pvm::run` needs offsets 0x1000000..0x3f00000, but `deck::run` has had");
    let inside = pair(async |node| {
        let _lock = Lock::new(&node, 32 << 20);
        idle_task(&node).await
    });
    refused(inside, "but a `Lock` has had 0x2000000..0x2000180");
}

#[track_caller]
fn waits(builder: &ScenarioBuilder, whats: [&str; 2]) {
    let [first, second] = whats.map(|what| format!("in phase `none`, waits for {what}"));
    fails(builder, Rule::ProgramsProgress, &format!("node 0, {first}\n  node 9, {second}"));
}

#[test]
fn tasks_that_wait_for_ever_say_what_for() {
    let tasks = |mistake: u32| {
        let body = async move |task: &mut Task| {
            if task.id() == 0 && mistake > 0 {
                task.spawn(1).await?;
            }
            match (mistake, task.id()) {
                (0, _) => task.receive(1, 3).await.map(drop),
                (1, 0) => task.receive(None, None).await.map(drop),
                (1, _) => task.join("rows", 2).await.map(drop),
                (_, 0) => task.join("rows", 2).await.map(drop),
                _ => {
                    let group = task.join("rows", 2).await?;
                    task.barrier(&group).await
                }
            }
        };
        pair(async move |node| pvm::run(&node, Design::Shared, body).await)
    };
    waits(&tasks(0), ["a message from task 1 with tag 3", "a task to be spawned on it"]);
    waits(&tasks(1), ["a message from any task with any tag", "the group `rows` to have 2 members"]);
    waits(&tasks(2), ["the other tasks to end", "all 2 members of a group to reach its barrier"]);
}

#[test]
fn ports_and_handles_that_wait_for_ever_say_what_for() {
    let mismatched = pair(async |node| {
        deck::run(&node, Thresholds::default(), async |port| match node.rank() {
            0 => port.post(1, Mailbox::new(2, Priority::Low), 0..1000).await,
            _ => port.retrieve(Mailbox::new(2, Priority::High), 0..1000).await.map(drop),
        })
        .await
    });
    waits(&mismatched, ["rank 1 to take 1000 bytes in mailbox 2", "a message in mailbox 2 of high priority"]);
    let apart = pair(async |node| match node.rank() {
        0 => idle_port(&node).await,
        _ => Ok(Barrier::new(&node, 0x100).wait().await?),
    });
    waits(&apart, ["the other members to end their `deck::run`", "a `Barrier` at 0x100"]);
}
