//! An arbiter of your own on every data bus: the highest module id always wins. That is the
//! network interface, which the others would starve with their retries.
//!
//! `cargo run --example own_arbiter`

use multiplus::hardware::{ArbiterInputs, ArbiterOutputs, Block, Edge, Probe, Replace, latch};
use multiplus::{Error, Options, Report, Rule, Scenario, Testbench};

#[derive(Default)]
struct FixedPriority {
    grant: u16,
    tenures: u32,
}

impl Block for FixedPriority {
    type In = ArbiterInputs;
    type Out = ArbiterOutputs;

    fn outputs(&self, _: &ArbiterInputs) -> ArbiterOutputs {
        ArbiterOutputs { grant: self.grant }
    }

    fn tick(&mut self, &ArbiterInputs { request }: &ArbiterInputs, _: Edge) -> bool {
        let highest = request.checked_ilog2().map_or(0, |module| 1 << module);
        let grant = if request & self.grant != 0 { self.grant } else { highest };
        self.tenures += u32::from(grant & !self.grant != 0);
        latch(&mut self.grant, grant)
    }

    fn probe_registers(&self, probe: &mut Probe) {
        probe.count("tenures", 32, self.tenures);
    }
}

fn arbiters() -> Replace {
    Replace::arbiter("cluster_*.data_bus", |_| FixedPriority::default())
}

fn run(arbiters: Replace) -> Result<Report, Error> {
    let scenario = Scenario::machine(4).set("traffic.accesses", 20).build()?;
    Ok(Testbench::with_blocks(&scenario, Options::default(), &[arbiters])?.run())
}

fn main() -> Result<(), Error> {
    println!("{}\n", run(arbiters())?.verdict());
    // It is unfair by design, so say so.
    println!("{}", run(arbiters().waive(Rule::ArbiterFairness))?);
    Ok(())
}

#[test]
fn it_passes_only_if_fairness_is_waived() -> Result<(), Error> {
    assert_eq!(run(arbiters())?.violation().map(|violation| violation.rule), Some(Rule::ArbiterFairness));
    let waived = run(arbiters().waive(Rule::ArbiterFairness))?;
    assert!(waived.passed() && waived.waivers()[0].breaches > 0, "{waived}");
    Ok(())
}
