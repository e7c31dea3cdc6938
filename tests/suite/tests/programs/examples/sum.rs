use multiplus::sync::{Barrier, Lock};
use multiplus::{Address, Failure, Node, Scenario, Testbench};

/// Each node adds its number to a word of node 0.
async fn add(node: Node) -> Result<(), Failure> {
    let total = Address::new(0, 0x1000);
    let mut lock = Lock::new(&node, 0);
    node.phase("add");
    lock.acquire().await?;
    let sum = node.read_u64(total).await?;
    node.compute(10).await;
    node.write_u64(total, sum + node.number() as u64).await?;
    lock.release().await?;

    node.phase("meet");
    Barrier::new(&node, Lock::BYTES).wait().await?;
    if node.rank() == 0 {
        let sum = node.read_u64(total).await?;
        assert_eq!(sum, 31 * 32 / 2);
        node.record("sum", sum as f64);
    }
    Ok(())
}

fn main() -> Result<(), multiplus::Error> {
    let machine = Scenario::machine(4).set("bus.jitter", true);
    let scenario = machine.phases(["add", "meet"]).program(0..32, add).build()?;
    let report = Testbench::new(&scenario).run();
    println!("{report}");
    assert!(report.passed());
    Ok(())
}
