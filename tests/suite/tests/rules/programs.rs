use multiplus::{Failure, Node};

use super::{Checked, fires};
use multiplus::{Rule, Scenario, Testbench};

fn run(program: impl AsyncFn(Node) -> Result<(), Failure> + Send + Sync + 'static) -> Checked {
    let report = Testbench::new(&Scenario::machine(1).program([2, 1], program).build().unwrap()).run();
    report.violation().map_or(Ok(()), |violation| Err(Box::new(violation.clone())))
}

#[test]
fn a_program_that_fails_or_panics_ends_the_run() {
    run(async |_| Ok(())).unwrap();
    let wrong = run(async |node| {
        node.compute(7).await;
        Err("wrong\u{1b} answer".into())
    });
    fires(wrong, Rule::ProgramSucceeds, "programs.node_1", "node 1 fails in cycle 7: wrong\u{fffd} answer");
    let panics = run(async |node| {
        node.compute(10 * node.number() as u64).await;
        panic!("at rank {}", node.rank());
    });
    fires(panics, Rule::ProgramSucceeds, "programs.node_1", "node 1 panics in cycle 10: at rank 1");
}

#[test]
fn programs_that_all_wait_end_the_run() {
    let waits = run(async |node| Ok(node.wait_until(0x10, |word| word != 0).await.map(drop)?));
    fires(waits, Rule::ProgramsProgress, "programs.node_1", "waits for a write to offsets 0x10..0x18");
    let foreign = run(async |_| std::future::pending().await);
    fires(foreign, Rule::ProgramsProgress, "programs.node_1", "a future that is not the model's");
}
