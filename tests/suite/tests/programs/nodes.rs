//! The executor, and what a program can await.

use std::task::Poll;

use futures_lite::future::{or, poll_fn, try_zip, yield_now};
use multiplus::results::Ending;
use multiplus::{AccessError, Address, Op, OpKind, Options, Rule, Scenario, ScenarioBuilder, Testbench};

use crate::support::{fails, pass, refuses, run, varied};

fn idle(nodes: impl IntoIterator<Item = usize>) -> ScenarioBuilder {
    Scenario::machine(1).program(nodes, async |_| Ok(()))
}

#[test]
fn a_program_takes_the_cycles_that_its_list_of_ops_does() {
    let far = Address::new(9, 0x100);
    let program = Scenario::machine(2).program([0], async move |node| {
        node.write(far, b"abcd").await?;
        node.read(far, &mut [0; 4]).await?;
        node.fetch(far, &mut [0; 32]).await?;
        node.dma(node.own(3), far, 200).await?;
        node.compute(77).await;
        Ok(node.write(node.own(0), b"z").await?)
    });
    let ops = [Op::write(9, 0x100, b"abcd"), Op::read(9, 0x100, 4), Op::fetch(9, 0x100, 32)];
    let more = [Op::dma(0, 3, 9, 0x100, 200), Op::wait(77), Op::write(0, 0, b"z")];
    let (mut listed, ops) =
        (run(&Scenario::machine(2).node(0, ops.into_iter().chain(more))).1, run(&program).1);
    // A list numbers its waits too.
    listed[4].number -= 1;
    let summary = |op: &multiplus::Completion| (op.number, op.op, op.start, op.end, op.data().to_vec());
    assert!(ops.iter().map(summary).eq(listed.iter().map(summary)), "{ops:?}");
}

#[test]
fn any_range_moves_in_the_fewest_aligned_bursts() {
    let (report, ops) = run(&Scenario::machine(2).program([0], async |node| {
        let (data, mut back): (Vec<u8>, _) = ((1..=255).collect(), [9; 257]);
        node.write(Address::new(8, 125), &data).await?;
        node.fetch(Address::new(8, 124), &mut back).await?;
        assert_eq!((back[0], &back[1..256], back[256]), (0, &data[..], 0));
        Ok(())
    }));
    assert!(report.passed(), "{report}");
    let sizes: Vec<usize> = ops.iter().filter(|op| op.op == OpKind::Write).map(|op| op.size).collect();
    assert_eq!(sizes, [1, 2, 128, 64, 32, 16, 8, 4]);
}

#[test]
fn errors_are_values() {
    let flip = |packet| format!("kind = 'flip'\nlevel = 0\nline = 0\npacket = {packet}\nbit = 1");
    let machine = Scenario::machine(2).set("interface.timeout", 500).fault(flip(12)).fault(flip(13));
    pass(&machine.program([0], async |node| {
        let (far, absent) = (Address::new(8, 0), Address::new(16, 0));
        assert_eq!(node.write(far, &[1]).await, Err(AccessError::Parity(far)));
        assert_eq!(node.read_u64(far).await, Err(AccessError::Timeout(far)));
        assert_eq!(node.read_u64(absent).await, Err(AccessError::Bus(absent)));
        assert_eq!(node.dma(far, node.own(0), 1).await, Err(AccessError::Bus(node.own(0))));
        assert_eq!(node.read_u64(far).await, Ok(0));
        Ok(())
    }));
}

#[test]
fn no_wake_up_is_lost_whenever_the_write_lands() {
    for (delay, writer) in (0..140).flat_map(|delay| [(delay, 1), (delay, 8)]) {
        let waiter = Scenario::machine(2).program([0], async move |node| {
            node.compute(delay).await;
            assert_eq!(node.wait_until(0x48, |word| word != 0).await?, 0x0100);
            Ok(())
        });
        pass(&waiter.node(writer, [Op::write(0, 0x4e, &[1])]));
    }
}

#[test]
fn a_watch_sees_just_its_bytes_whoever_writes_them() {
    let waiter = Scenario::machine(2).program([0], async |node| {
        node.watch(0x4f..0x50).changed().await;
        Ok(())
    });
    pass(&waiter.clone().node(8, [Op::write(0, 0, &[0; 128])]));
    pass(&waiter.clone().io(1, 0, [Op::dma(8, 0, 0, 0x4f, 1)]));
    let misses = [
        Op::write(0, 0x4e, &[1]),
        Op::write(0, 0x50, &[1; 16]),
        Op::read(0, 0x48, 8),
        Op::write(1, 0x4f, &[1]),
    ];
    fails(&waiter.node(8, misses), Rule::ProgramsProgress, "offsets 0x4f..0x50");
}

#[test]
fn a_write_that_timed_out_still_wakes_its_waiter() {
    let machine = Scenario::machine(2).set("interface.timeout", 300);
    let stalled = machine.fault("kind = 'stall'\nlevel = 1\nline = 0\nuntil = 5000");
    let waiter =
        stalled.program([0], async |node| Ok(node.wait_until(0, |word| word != 0).await.map(drop)?));
    assert!(pass(&waiter.node(8, [Op::write(0, 0, &[1]).any_status()])).cycles() > 5000);
}

#[test]
fn waiting_takes_the_host_no_steps() {
    let scenario = Scenario::machine(4).program(0..32, async |node| {
        if node.rank() == 0 {
            node.compute(40_000_000).await;
            node.sleep(40_000_000).await;
        } else {
            node.wait_until(0, |word| word == 1).await?;
        }
        Ok(node.write_u64(Address::new((node.number() + 1) % 32, 0), 1).await?)
    });
    let mut bench = Testbench::new(&scenario.build().unwrap());
    let steps = std::iter::from_fn(|| bench.advance(u64::MAX).then_some(())).count();
    assert!(bench.report().passed() && bench.cycle() > 80_000_000 && steps < 3000, "{steps}");
}

#[test]
fn futures_of_one_node_take_turns_and_can_be_dropped() {
    let (report, ops) = run(&Scenario::machine(1).program([0], async |node| {
        let node = &node;
        let write = async |first| {
            node.write_u64(node.own(first), 1).await?;
            node.write_u64(node.own(first + 8), 1).await
        };
        try_zip(write(0), write(0x80)).await?;
        let (start, mut never) = (node.now(), node.watch(0x100..0x108));
        or(never.changed(), node.sleep(1000)).await;
        assert_eq!(node.now(), start + 1000);
        // The write waits behind the computation, and is dropped before it begins.
        or(node.compute(5), async { node.write_u64(node.own(0x100), 1).await.unwrap() }).await;
        Ok(())
    }));
    assert!(report.passed(), "{report}");
    assert_eq!(ops.iter().map(|op| op.address.offset()).collect::<Vec<_>>(), [0, 0x80, 8, 0x88]);
}

#[test]
fn endless_programs_end_the_run() {
    let machine = Scenario::machine(1).set("max_cycles", 500);
    let yields = machine.clone().program([0], async |_| {
        loop {
            yield_now().await
        }
    });
    let sleeps = machine.clone().program([0], async |node| {
        node.sleep(u64::MAX).await;
        Ok(())
    });
    for scenario in [yields, sleeps] {
        assert_eq!(run(&scenario).0.ending(), &Ending::CycleLimit);
    }
    let spins = machine.clone().program([0], async |node| {
        loop {
            node.compute(0).await
        }
    });
    fails(&spins, Rule::ProgramSucceeds, "takes no cycles");
    fails(
        &machine.program([0], async |_| poll_fn(|_| Poll::Pending).await),
        Rule::ProgramsProgress,
        "node 0",
    );
}

#[test]
fn misuse_is_a_panic_that_names_node_and_cycle() {
    let beyond = Scenario::machine(1).program([3], async |node| {
        node.compute(9).await;
        Ok(node.write(node.own((64 << 20) - 1), &[0; 2]).await?)
    });
    fails(&beyond, Rule::ProgramSucceeds, "node 3 panics in cycle 9: 2 bytes at 0xfffffff leave");
    fails(
        &Scenario::machine(1).program([0], async |node| {
            node.phase("x");
            Ok(())
        }),
        Rule::ProgramSucceeds,
        "`x` is not",
    );
}

#[test]
fn what_cannot_run_is_refused() {
    refuses(&idle([]), "no node");
    refuses(&idle(0..), "node 8, which the machine does not have");
    refuses(&idle([usize::MAX]), "does not have");
    refuses(&idle([1, 1]), "node 1 is given two programs");
    refuses(&idle([1]).node(1, []), "has a program already");
    refuses(&idle([1]).phases(["two words"]), "`two words` must be");
    refuses(&idle([1]).phases((0..256).map(|n| format!("p{n}"))), "over 255 phases");
    refuses(&Scenario::machine(1).phases(["a"]), "no program");
    refuses(&Scenario::fabric(2).program([0], async |_| Ok(())), "a bare fabric has no nodes");
    let fewer = idle([7]).build().unwrap().with(["machine.nodes_per_cluster=4"]);
    assert!(fewer.unwrap_err().to_string().contains("node 7"));
}

#[test]
fn phases_and_states_are_signals() {
    let scenario = Scenario::machine(1).phases(["think", "tell"]).program([2], async |node| {
        node.compute(3).await;
        node.phase("think");
        node.sleep(10).await;
        node.phase("tell");
        Ok(node.write_u64(node.own(0), 1).await?)
    });
    let mut bench = Testbench::new(&scenario.build().unwrap());
    let signals =
        ["phase", "state", "ops"].map(|name| bench.signal(&format!("programs.node_2.{name}")).unwrap());
    let mut seen = Vec::new();
    while seen.is_empty() || bench.tick() {
        seen.push((bench.cycle(), signals.map(|signal| bench.read(signal).to_string()).join(" ")));
    }
    seen.dedup_by(|a, b| a.1 == b.1);
    let due = [(0, "none COMPUTE 0x0"), (3, "think WAIT 0x0"), (13, "tell WRITE 0x1"), (18, "tell DONE 0x1")];
    assert_eq!(seen, due.map(|(cycle, values)| (cycle, values.to_string())));
}

#[test]
fn a_scenario_keeps_its_programs_and_runs_alike_on_any_thread() {
    let builder = Scenario::machine(2).set("traffic.accesses", 20).program([0, 9], async |node| {
        let other = Address::new(node.team()[1 - node.rank()], 0);
        for turn in 1..=20 {
            node.write_u64(other, turn).await?;
            node.wait_until(0, |word| word >= turn).await?;
        }
        // Random traffic keeps off the programs' memory.
        let mut rest = [1; 504];
        node.read(node.own(8), &mut rest).await?;
        assert_eq!(rest, [0; 504]);
        node.record("seed", node.seed() as f64);
        Ok(())
    });
    for seed in 0..3 {
        let scenario = varied(builder.clone(), seed).build().unwrap().with(["seed=7"]).unwrap();
        let mut awake = Options::full();
        awake.all_awake = true;
        let report = Testbench::new(&scenario).run();
        let other = std::thread::scope(|scope| {
            scope.spawn(|| Testbench::with_options(&scenario, awake).run()).join()
        });
        assert!(report.passed() && report.recorded("seed") == [7.0; 2], "{report}");
        assert_eq!(report, other.unwrap());
    }
}
