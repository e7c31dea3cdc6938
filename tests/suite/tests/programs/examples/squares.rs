use multiplus::pvm::{self, Design, Task};
use multiplus::{Failure, Scenario, Testbench};

async fn squares(task: &mut Task) -> Result<(), Failure> {
    if let Some(parent) = task.parent() {
        task.pack(&[task.id().pow(2) as u32]).await?;
        return task.send(parent, 7).await;
    }
    for _ in task.spawn(15).await? {
        let from = task.receive(None, 7).await?.from;
        assert_eq!(task.unpack::<u32>(1).await?, [from.pow(2) as u32]);
    }
    Ok(())
}

fn main() -> Result<(), multiplus::Error> {
    let program = async |node| pvm::run(&node, Design::Shared, squares).await;
    let report = Testbench::new(&Scenario::machine(2).program(0..16, program).build()?).run();
    assert!(report.passed(), "{report}");
    Ok(())
}
