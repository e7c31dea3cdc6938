//! Each message arrives once, whole and in order, and no token leaks.
//!
//! A run ends only when every token is back, and fails if a message is left over.

use std::collections::BTreeSet;

use futures_lite::future::try_zip;
use multiplus::deck::{self, Mailbox, Port, Priority, Thresholds};
use multiplus::{Completion, Failure, Node, OpKind, Outcome, Rule, Scenario, ScenarioBuilder};

use crate::support::{draw, fails, noisy, pass, run, varied};

const BOXES: [Mailbox; 3] =
    [Mailbox::new(0, Priority::Low), Mailbox::new(0, Priority::High), Mailbox::new(65_535, Priority::Low)];
const CLASSES: [Thresholds; 3] =
    [Thresholds::new(u32::MAX, u32::MAX), Thresholds::new(0, u32::MAX), Thresholds::new(0, 0)];
const IN: u32 = 0x10_0000;

trait Body: AsyncFn(&Node, &Port) -> Result<(), Failure> + Copy + Send + Sync + 'static {}
impl<F: AsyncFn(&Node, &Port) -> Result<(), Failure> + Copy + Send + Sync + 'static> Body for F {}

fn on(nodes: &[usize], thresholds: Thresholds, body: impl Body) -> ScenarioBuilder {
    let program = async move |node| deck::run(&node, thresholds, async |port| body(&node, port).await).await;
    Scenario::machine(nodes.iter().max().unwrap() / 8 + 1).program(nodes.to_vec(), program)
}

/// A message of the property: its receiver, its mailbox and its bytes.
fn message(seed: u64, members: usize, from: usize, number: u64) -> (usize, usize, Vec<u8>) {
    let pick = |key: u64, count| draw(&[seed, from as u64, number, key], count);
    let edges = [0, 1, 48, 49, 512, 513, 4096, 4097];
    let size = [edges[pick(0, 8)], pick(1, 200), pick(2, 1500), pick(3, 6000)][pick(4, 4)];
    (
        pick(5, members),
        pick(6, BOXES.len()),
        (0..size).map(|index| pick(7 + index as u64, 256) as u8).collect(),
    )
}

/// Every member posts to anyone, itself included, while it retrieves from each of its mailboxes.
async fn exchange(node: &Node, port: &Port) -> Result<(), Failure> {
    const MESSAGES: u64 = 6;
    let (seed, members) = (node.seed(), node.team().len());
    let post = async {
        for number in 0..MESSAGES {
            let (to, mailbox, bytes) = message(seed, members, node.rank(), number);
            let start = draw(&[seed, number], 200) as u32;
            node.write(node.own(start), &bytes).await?;
            port.post(to, BOXES[mailbox], start..start + bytes.len() as u32).await?;
        }
        Ok(())
    };
    let retrieve = async |mailbox: usize| {
        let from = |from| {
            let all = (0..MESSAGES).rev().map(|number| message(seed, members, from, number));
            all.filter(|(to, into, _)| (*to, *into) == (node.rank(), mailbox))
                .map(|(_, _, bytes)| bytes)
                .collect()
        };
        let mut due: Vec<Vec<Vec<u8>>> = (0..members).map(from).collect();
        let start = IN * (1 + mailbox as u32) + 3 * mailbox as u32;
        while due.iter().any(|left| !left.is_empty()) {
            let got = port.retrieve(BOXES[mailbox], start..start + 6000).await?;
            let mut bytes = vec![0; got.size as usize];
            node.read(node.own(start), &mut bytes).await?;
            assert!(Some(bytes) == due[got.from].pop(), "a message from {} is wrong", got.from);
        }
        Ok::<_, Failure>(())
    };
    try_zip(try_zip(post, retrieve(0)), try_zip(retrieve(1), retrieve(2))).await.map(drop)
}

/// A node tells another cluster nothing between a DMA that fails and one to that cluster that succeeds.
fn count_covered_failures(ops: &[Completion]) -> usize {
    let (mut open, mut failures) = (BTreeSet::new(), 0);
    for op in ops {
        let pair = (op.master, op.target.cluster());
        match (op.op, op.outcome) {
            (OpKind::Dma, Outcome::Ok) => drop(open.remove(&pair)),
            (OpKind::Dma, _) => failures += usize::from(open.insert(pair)),
            _ => assert!(!open.contains(&pair), "{op:?} follows a failed DMA"),
        }
    }
    assert!(open.is_empty());
    failures
}

#[test]
fn each_message_arrives_once_whole_and_in_order_under_faults() {
    let cases = std::env::var("MULTIPLUS_MAILBOX_CASES").map_or(14, |cases| cases.parse().unwrap());
    let (mut failures, mut timeouts, mut late) = (0, 0, 0);
    for seed in 0..cases {
        let nodes = [&[0, 8][..], &[0, 9, 17], &[1, 2, 8, 24]][draw(&[seed], 3)];
        let thresholds = [CLASSES[0], CLASSES[1], CLASSES[2], Thresholds::default()][draw(&[seed, 1], 4)];
        let mut builder =
            noisy(varied(on(nodes, thresholds, exchange), seed), [1e-5, 1e-4][draw(&[seed, 2], 2)]);
        // Each stall outlasts one time-out, and not two.
        for (index, network) in (0..4).zip(["data", "instruction"].iter().cycle()) {
            let (from, line) =
                (index * 40_000 + draw(&[seed, 3, index as u64], 20_000), draw(&[seed, 4, index as u64], 2));
            let (level, until) = (draw(&[seed, 5, index as u64], 2), from + 7000);
            let link = format!("network = '{network}'\nlevel = {level}\nline = {line}");
            builder = builder.fault(format!("kind = 'stall'\n{link}\nfrom = {from}\nuntil = {until}"));
        }
        let (report, ops) = run(&builder);
        assert!(report.passed(), "{report}\n\n{builder}");
        failures += count_covered_failures(&ops);
        timeouts += report.all_accesses().ended(Outcome::Timeout);
        late += report.messages().unwrap().unmatched;
    }
    assert!(failures > 50 && timeouts > 50 && late > 5, "{failures} {timeouts} {late}");
}

#[test]
fn a_late_block_never_lands_in_a_buffer_that_has_been_given_back() {
    let body = async |node: &Node, port: &Port| {
        for round in 1..=4 {
            let mut bytes = [round; 512];
            if node.rank() == 0 {
                node.write(node.own(0), &bytes).await?;
                port.post(1, BOXES[0], 0..512).await?;
                continue;
            }
            port.retrieve(BOXES[0], IN..IN + 512).await?;
            node.read(node.own(IN), &mut bytes).await?;
            assert_eq!(bytes, [round; 512]);
            node.write(node.own(IN), &[0; 512]).await?;
            node.sleep(6000).await;
            node.read(node.own(IN), &mut bytes).await?;
            assert_eq!(bytes, [0; 512]);
        }
        Ok(())
    };
    for (thresholds, blocks) in CLASSES[1..].iter().flat_map(|&class| [(class, 1), (class, 4)]) {
        let mut late = 0;
        for from in (0..5000).step_by(350) {
            let stall = format!(
                "kind = 'stall'\nnetwork = 'instruction'\nlevel = 1\nline = 1\nfrom = {from}\nuntil = {}",
                from + 3800
            );
            let builder = on(&[0, 8], thresholds, body).set("interface.dma_blocks", blocks);
            let (report, ops) = run(&builder.set("interface.timeout", 3000).fault(stall));
            assert!(report.passed(), "{report}");
            late += count_covered_failures(&ops);
        }
        assert!(late >= 5, "{late}");
    }
}

#[test]
fn only_a_large_post_waits_for_its_retrieve() {
    const LATE: u64 = 1_000_000;
    for (thresholds, waits) in CLASSES.into_iter().zip([false, false, true]) {
        let report = pass(&on(&[0, 8], thresholds, async |node: &Node, port: &Port| {
            node.sleep(LATE * node.rank() as u64).await;
            // More than there are tokens of any kind, and enough for their counts to come round.
            for _ in 0..300 {
                match node.rank() {
                    0 => port.post(1, BOXES[0], 0..8).await?,
                    _ => drop(port.retrieve(BOXES[0], 0..8).await?),
                }
            }
            node.record("end", node.now() as f64);
            Ok(())
        }));
        assert_eq!(report.recorded("end")[0] > LATE as f64, waits);
    }
}

#[test]
fn a_high_priority_overtakes_a_long_low_one() {
    pass(&on(&[0, 8], CLASSES[1], async |node: &Node, port: &Port| {
        if node.rank() == 0 {
            port.post(1, BOXES[0], 0..32_768).await?;
            assert!(node.now() < 15_000, "it waits for a DMA, though it has tokens");
            return port.post(1, BOXES[1], 0..8).await;
        }
        port.retrieve(BOXES[1], 0..8).await?;
        let high = node.now();
        port.retrieve(BOXES[0], 0..32_768).await?;
        assert!(node.now() > 2 * high);
        Ok(())
    }));
}

#[test]
fn mistakes_fail_clearly() {
    let with = |builder, detail| fails(&builder, Rule::ProgramSucceeds, detail);
    let (pair, small) = ([0, 8], CLASSES[0]);
    with(on(&pair, small, async |_: &Node, port: &Port| port.post(2, BOXES[0], 0..1).await), "no rank 2");
    with(
        on(&pair, small, async |_: &Node, port: &Port| port.post(0, BOXES[0], 0..1 << 25).await),
        "first 16 MiB",
    );
    with(
        on(&pair, small, async |_: &Node, port: &Port| port.post(1, BOXES[2], 0..1).await),
        "mailbox 65535, and was never",
    );
    let unmatched = on(&pair, CLASSES[2], async |node: &Node, port: &Port| {
        port.post(1 - node.rank(), BOXES[0], 0..1).await
    });
    fails(&unmatched, Rule::ProgramsProgress, "node 8");
    for thresholds in CLASSES {
        pass(&on(&pair, thresholds, async |node: &Node, port: &Port| {
            if node.rank() == 0 {
                return port.post(1, BOXES[0], 0..100).await;
            }
            let error = port.retrieve(BOXES[0], 0..99).await.unwrap_err();
            assert_eq!(error.to_string(), "a message of 100 bytes does not fit in 99");
            port.retrieve(BOXES[0], 0..100).await.map(drop)
        }));
    }
}
