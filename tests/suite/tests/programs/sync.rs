//! Locks, barriers and queues, under jitter, bit errors and every kind of hardware.

use multiplus::sync::{Barrier, Lock, Queue};
use multiplus::{AccessError, Address, Failure, Node, Outcome, Rule, Scenario, ScenarioBuilder};

use crate::support::{draw, fails, noisy, pass, varied};

const TURNS: u64 = 4;
const SHARED: u32 = 0x10_0000;

/// Teams of 1 to 11, over three clusters. Every other one has bit errors.
fn for_teams(program: impl AsyncFn(Node) -> Result<(), Failure> + Copy + Send + Sync + 'static) {
    let mut errors = [0; 2];
    for seed in 0..24 {
        let team = (0..1 + seed as usize % 11).map(|rank| rank * 7 % 24);
        let builder = varied(Scenario::machine(3).program(team, program), seed / 2).set("seed", seed);
        let all = pass(&if seed % 2 == 0 { builder } else { noisy(builder, 2e-4) }).all_accesses();
        errors = [errors[0] + all.ended(Outcome::ParityError), errors[1] + all.ended(Outcome::Timeout)];
    }
    assert!(errors.iter().all(|&count| count > 20), "{errors:?}");
}

async fn dawdle(node: &Node, turn: u64) {
    let keys = [node.seed(), node.rank() as u64, turn];
    node.compute(draw(&keys, [1, 60, 3000][draw(&keys[..1], 3)]) as u64).await;
}

async fn insist<T>(access: impl AsyncFn() -> Result<T, AccessError>) -> T {
    loop {
        if let Ok(value) = access().await {
            return value;
        }
    }
}

/// Every member adds to one counter, and the last to leave the barrier finds them all.
async fn count(node: Node, is_locked: bool) -> Result<(), Failure> {
    let (mut lock, counter) = (Lock::new(&node, 0), Address::new(node.team()[0], SHARED));
    for turn in 0..TURNS {
        dawdle(&node, turn).await;
        if is_locked {
            lock.acquire().await?;
        }
        let value = insist(async || node.read_u64(counter).await).await;
        dawdle(&node, !turn).await;
        insist(async || node.write_u64(counter, value + 1).await).await;
        if is_locked {
            lock.release().await?;
        }
    }
    Barrier::new(&node, Lock::BYTES).wait().await?;
    let total = insist(async || node.read_u64(counter).await).await;
    if total == TURNS * node.team().len() as u64 { Ok(()) } else { Err("an increment is lost".into()) }
}

#[test]
fn a_lock_loses_no_increment_where_its_absence_does() {
    for_teams(async |node| count(node, true).await);
    let unlocked = Scenario::machine(2).program(6..10, async |node| count(node, false).await);
    fails(&unlocked, Rule::ProgramSucceeds, "an increment is lost");
}

#[test]
fn two_rivals_exclude_each_other_at_every_offset_in_time() {
    for (delay, rival) in (0..260).step_by(2).flat_map(|delay| [(delay, 1), (delay, 8)]) {
        let builder = Scenario::machine(2).set("bus.jitter", true).set("seed", delay);
        pass(&builder.program([0, rival], async move |node| {
            node.compute(if node.rank() == 0 { delay } else { 0 }).await;
            count(node, true).await
        }));
    }
}

#[test]
fn a_greedy_member_does_not_starve_another() {
    pass(&Scenario::machine(2).set("max_cycles", 100_000).program([0, 1, 8], async |node| {
        let (mut lock, stop) = (Lock::new(&node, 0), Address::new(0, SHARED));
        node.compute(500 * node.rank() as u64).await;
        while node.read_u64(stop).await? == 0 {
            lock.acquire().await?;
            if node.rank() == 2 {
                node.write_u64(stop, 1).await?;
            }
            lock.release().await?;
        }
        Ok(())
    }));
}

#[test]
fn nobody_leaves_a_barrier_before_all_have_come() {
    for_teams(async |node| {
        let mut barrier = Barrier::new(&node, 0);
        for turn in 1..=TURNS {
            dawdle(&node, turn).await;
            node.write_u64(node.own(SHARED), turn).await?;
            barrier.wait().await?;
            for &other in node.team() {
                let theirs = insist(async || node.read_u64(Address::new(other, SHARED)).await).await;
                assert!((turn..=turn + 1).contains(&theirs));
            }
        }
        Ok(())
    });
}

#[test]
fn a_queue_gives_each_entry_once_and_in_its_senders_order() {
    for_teams(async |node| {
        let (members, mut entry) = (node.team().len(), [0; 4]);
        let mut queue = Queue::new(&node, 0, 4, [1, 2, 16, 128][node.seed() as usize / 2 % 4]);
        // With few senders, their counts of 8 bits come round.
        let each = if members <= 3 { 300 } else { 12 };
        if node.rank() > 0 {
            for number in 0..each {
                queue.push(0, &(number * 1000 + node.rank() as u32).to_be_bytes()).await?;
            }
            return Ok(());
        }
        let mut popped = vec![0; members];
        for turn in 0..each as usize * (members - 1) {
            dawdle(&node, turn as u64).await;
            let from = queue.pop(&mut entry).await?;
            assert_eq!(u32::from_be_bytes(entry), popped[from] * 1000 + from as u32);
            popped[from] += 1;
        }
        node.sleep(20_000).await;
        assert_eq!(queue.try_pop(&mut entry).await?, None);
        Ok(())
    });
}

#[test]
fn misuse_and_lasting_faults_fail_clearly() {
    let pair = |builder: ScenarioBuilder| {
        builder.program([0, 8], async |node| Ok(Barrier::new(&node, 0).wait().await?))
    };
    let dead =
        Scenario::machine(2).set("interface.timeout", 300).fault("kind = 'stall'\nlevel = 0\nline = 0");
    fails(&pair(dead), Rule::ProgramSucceeds, "time-out at offset 0x0 of node");
    fails(
        &pair(Scenario::machine(2).fault("kind = 'dead-memory'\nnode = 8")),
        Rule::ProgramSucceeds,
        "bus error",
    );
    let unheld = Scenario::machine(1).program([0], async |node| Ok(Lock::new(&node, 0).release().await?));
    fails(&unheld, Rule::ProgramSucceeds, "does not hold");
    let skewed = Scenario::machine(1).program([0], async |node| Ok(Barrier::new(&node, 4).wait().await?));
    fails(&skewed, Rule::ProgramSucceeds, "not a multiple of 128");
}
