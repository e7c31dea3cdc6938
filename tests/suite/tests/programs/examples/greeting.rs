use multiplus::deck::{self, Mailbox, Thresholds};
use multiplus::{Failure, Node, Scenario, Testbench};

async fn greet(node: Node) -> Result<(), Failure> {
    deck::run(&node, Thresholds::default(), async |port| {
        if node.rank() == 0 {
            node.write(node.own(0), b"hello").await?;
            return port.post(1, Mailbox::default(), 0..5).await;
        }
        let got = port.retrieve(Mailbox::default(), 0x100..0x200).await?;
        let mut text = vec![0; got.size as usize];
        node.read(node.own(0x100), &mut text).await?;
        assert_eq!(text, b"hello");
        Ok(())
    })
    .await
}

fn main() -> Result<(), multiplus::Error> {
    let report = Testbench::new(&Scenario::machine(128).program([0, 1023], greet).build()?).run();
    assert!(report.passed(), "{report}");
    Ok(())
}
