//! PM-PVM behaves the same in each design. A run ends only once every message has been freed.

use multiplus::pvm::{self, Design, Task};
use multiplus::{Failure, Node, OpKind, Rule, Scenario, ScenarioBuilder};

use crate::support::{draw, fails, noisy, pass, run, varied};

trait Body: AsyncFn(&Node, &mut Task) -> Result<(), Failure> + Copy + Send + Sync + 'static {}
impl<F: AsyncFn(&Node, &mut Task) -> Result<(), Failure> + Copy + Send + Sync + 'static> Body for F {}

/// Each node is a cluster, and task 0 spawns the others.
fn tasks(count: usize, design: Design, body: impl Body) -> ScenarioBuilder {
    Scenario::machine(count).program((0..count).map(|rank| 8 * rank), async move |node| {
        pvm::run(&node, design, async |task| {
            if task.id() == 0 {
                task.spawn(count - 1).await?;
            }
            body(&node, task).await
        })
        .await
    })
}

fn in_each_design(count: usize, body: impl Body) {
    Design::all().iter().for_each(|&design| drop(pass(&tasks(count, design, body))));
}

#[test]
fn random_messages_arrive_whole_and_in_order_however_they_are_cut() {
    const MESSAGES: u64 = 6;
    let body = async |node: &Node, task: &mut Task| {
        let (seed, count) = (node.seed(), node.team().len());
        let content = |from: usize, number: u64| -> Vec<u8> {
            let size = draw(&[seed, from as u64, number], [1, 40, 900][number as usize % 3]);
            (0..size).map(|index| draw(&[seed, from as u64, number, index as u64], 256) as u8).collect()
        };
        let is_for =
            |to: usize, from: usize, number: u64| draw(&[!seed, to as u64, from as u64, number], 3) > 0;
        for number in 0..MESSAGES {
            task.begin().await?;
            for fragment in content(task.id(), number).chunks(1 + draw(&[seed, number], 300)) {
                task.pack(fragment).await?;
                task.pack::<u64>(&[]).await?;
            }
            let receivers: Vec<usize> = (0..count).filter(|&to| is_for(to, task.id(), number)).collect();
            task.multicast(&receivers, number as u32 % 2).await?;
        }
        // The later tag first, so that messages are freed out of order.
        for (tag, from) in [1, 0].into_iter().flat_map(|tag| (0..count).map(move |from| (tag, from))) {
            let id = task.id();
            for number in (tag..MESSAGES).step_by(2).filter(|&number| is_for(id, from, number)) {
                let (received, due) = (task.receive(from, tag as u32).await?, content(from, number));
                assert_eq!((received.from, received.tag, received.size), (from, tag as u32, due.len()));
                for piece in due.chunks(1 + draw(&[number, seed], 400)) {
                    assert_eq!(task.unpack::<u8>(piece.len()).await?, piece);
                }
            }
        }
        assert_eq!(task.try_receive(None, None).await?, None);
        Ok(())
    };
    for (seed, &design) in (0..7).flat_map(|seed| Design::all().iter().map(move |design| (seed, design))) {
        let builder = varied(tasks(1 + seed as usize % 4, design, body), seed);
        pass(&builder);
        pass(&noisy(builder, 5e-5));
    }
}

#[test]
fn what_is_packed_after_a_send_does_not_change_it() {
    in_each_design(2, async |_: &Node, task: &mut Task| {
        if task.id() == 0 {
            for tag in 0..3 {
                task.pack(&[f64::from(tag); 40]).await?;
                task.send(1, tag).await?;
            }
            task.begin().await?;
            task.pack(&[-1_i16]).await?;
            return task.send(1, 9).await;
        }
        task.receive(0, 9).await?;
        assert_eq!(task.unpack::<i16>(1).await?, [-1]);
        for tag in 0..3 {
            let size = task.receive(None, None).await?.size;
            let due: Vec<f64> = (0..=tag).flat_map(|tag| [f64::from(tag); 40]).collect();
            assert_eq!(task.unpack::<f64>(size / 8).await?, due);
        }
        Ok(())
    });
}

#[test]
fn tasks_that_flood_each_other_do_not_deadlock() {
    in_each_design(2, async |_: &Node, task: &mut Task| {
        for number in 0..300_u32 {
            task.begin().await?;
            task.pack(&[number]).await?;
            task.send(1 - task.id(), 0).await?;
        }
        // The rest are never received, and the library frees them.
        for number in 0..200 {
            task.receive(None, 0).await?;
            assert_eq!(task.unpack::<u32>(1).await?, [number]);
        }
        Ok(())
    });
}

#[test]
fn copies_wrap_round_their_ring_and_stay_with_the_sender_when_it_is_full() {
    // With 256 nodes a ring has 64 KiB. Only tasks 0 and 1 are spawned.
    let (report, ops) = run(&Scenario::machine(32).program(0..256, async |node| {
        pvm::run(&node, Design::Copied, async |task| {
            if task.id() == 0 {
                task.spawn(1).await?;
            }
            for (round, sizes) in [&[3000; 4][..], &[3000], &[3000], &[9000], &[3000]].into_iter().enumerate()
            {
                for (index, &size) in sizes.iter().enumerate().filter(|_| node.rank() == 0) {
                    task.begin().await?;
                    task.pack(&vec![(10 * round + index) as u64; size]).await?;
                    task.send(1, 0).await?;
                }
                task.begin().await?;
                if task.id() == 0 {
                    task.send(1, 1).await?;
                    task.receive(1, 1).await?;
                    continue;
                }
                task.receive(0, 1).await?;
                for (index, &size) in sizes.iter().enumerate() {
                    task.receive(0, 0).await?;
                    assert!(task.unpack::<u64>(size).await? == vec![(10 * round + index) as u64; size]);
                }
                task.send(0, 1).await?;
            }
            Ok(())
        })
        .await
    }));
    assert!(report.passed(), "{report}");
    let moved = |kind, master: usize| -> usize {
        let is_it = |op: &&multiplus::Completion| op.op == kind && op.master.as_node() == Some(master);
        ops.iter().filter(is_it).filter(|op| op.target.node() == 1 - master).map(|op| op.size).sum()
    };
    assert!(moved(OpKind::Write, 0) > 65_536 && moved(OpKind::Read, 1) >= 72_000 + 2 * 24_000);
}

#[test]
fn only_design_2_moves_data_as_it_sends() {
    for &design in Design::all() {
        let (_, ops) = run(&tasks(3, design, async |_: &Node, task: &mut Task| {
            if task.id() > 0 {
                task.receive(0, 0).await?;
                return task.unpack::<u8>(1024).await.map(drop);
            }
            task.pack(&[0_u8; 1024]).await?;
            task.multicast(&[1, 2], 0).await
        }));
        let remote = ops.iter().filter(|op| op.size == 128 && op.target.cluster() != op.master.cluster());
        let kind = if design == Design::Copied { OpKind::Write } else { OpKind::Read };
        assert_eq!(remote.map(|op| op.op).collect::<Vec<_>>(), [kind; 16]);
    }
}

#[test]
fn any_task_spawns_and_spare_nodes_stay_idle() {
    let report = pass(&Scenario::machine(2).set("bus.jitter", true).program(0..16, async |node| {
        pvm::run(&node, Design::Shared, async |task| {
            node.record("parent", task.parent().map_or(-1.0, |parent| parent as f64));
            match task.parent() {
                None => assert_eq!(task.spawn(3).await?, 1..4),
                Some(0) => assert_eq!(task.spawn(3).await?.len(), 3),
                Some(_) => assert!(task.spawn(10).await.is_err() && task.spawn(0).await?.is_empty()),
            }
            Ok(())
        })
        .await
    }));
    let mut parents = report.recorded("parent");
    parents.sort_by(f64::total_cmp);
    assert_eq!(parents, [-1, 0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3].map(f64::from));
}

#[test]
fn groups_meet_and_broadcast_apart() {
    let body = async |node: &Node, task: &mut Task| {
        let everyone = task.join("everyone", 7).await?;
        let (name, size) = [("even", 4), ("odd", 3)][task.id() % 2];
        let half = task.join(name, size).await?;
        assert!(
            half.members().iter().all(|id| id % 2 == task.id() % 2)
                && half.members()[half.instance()] == task.id()
        );
        for turn in 0..3 {
            node.compute(draw(&[node.seed(), task.id() as u64, turn], 5000) as u64).await;
            task.begin().await?;
            task.broadcast(&half, turn as u32).await?;
            task.barrier(if turn == 1 { &everyone } else { &half }).await?;
            // All have sent before they came to the barrier.
            for &from in half.members() {
                assert_eq!(task.try_receive(from, turn as u32).await?.is_some(), from != task.id());
            }
        }
        assert!(task.join("everyone", 7).await.is_err() && task.join("odd", 2).await.is_err());
        Ok(())
    };
    for seed in 0..6 {
        pass(&noisy(varied(tasks(7, Design::all()[seed as usize % 3], body), seed), 2e-5));
    }
}

#[test]
fn mistakes_fail_clearly() {
    fn with(body: impl Body, rule: Rule, detail: &str) {
        Design::all().iter().for_each(|&design| fails(&tasks(2, design, body), rule, detail));
    }
    let failure = Rule::ProgramSucceeds;
    with(async |_: &Node, task: &mut Task| task.send(2, 0).await, failure, "there is no task 2");
    with(async |_: &Node, task: &mut Task| task.unpack::<u8>(1).await.map(drop), failure, "no message");
    with(
        async |_: &Node, task: &mut Task| task.receive(None, 3).await.map(drop),
        Rule::ProgramsProgress,
        "node 8",
    );
    with(async |_: &Node, task: &mut Task| task.pack(&vec![0_u64; 7 << 19]).await, failure, "exceed 27 MiB");
    let overruns = async |_: &Node, task: &mut Task| {
        task.pack(&[1_u16]).await?;
        task.send(task.id(), 0).await?;
        task.receive(None, None).await?;
        task.unpack::<u32>(1).await.map(drop)
    };
    with(overruns, failure, "cannot unpack 4 bytes: the message has 2 left");
    let many_groups = async |_: &Node, task: &mut Task| {
        for number in 0..65 {
            task.join(&format!("group {number}"), 2).await?;
        }
        Ok(())
    };
    with(many_groups, failure, "cannot make the group `group 64`");
    let unspawned = async |node| pvm::run(&node, Design::Shared, async |task| task.send(1, 0).await).await;
    fails(&Scenario::machine(1).program(0..2, unspawned), failure, "task 1, which was never spawned");
}
