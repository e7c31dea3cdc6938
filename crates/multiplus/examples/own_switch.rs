//! A switch of your own in one place of the full machine. It has a register on each input, and
//! its `ready` depends on the next switch's within the cycle.
//!
//! `cargo run --release --example own_switch`

use multiplus::hardware::{
    Block, Edge, Packet, Probe, Replace, SizeCode, SwitchInputs, SwitchOutputs, Wire, latch,
};
use multiplus::{Error, Options, Report, Scenario, Testbench};

#[derive(Clone, Copy, Default, PartialEq)]
struct Output {
    owner: Option<usize>,
    /// The input that wins the next tie.
    prefer: usize,
    /// How many packets of the message have left, its first size packet, and its length.
    sent: usize,
    size_copy: u8,
    length: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct SlimSwitch {
    held: [Option<Packet>; 2],
    outputs: [Output; 2],
}

/// Shifts a route packet right, with the input at the top, and updates its parity.
fn shifted(route: Packet, input: usize) -> Packet {
    let (wires, input) = (route.wires(8), input as u16);
    Packet::from_wires(((wires >> 8 ^ wires ^ input) & 1) << 8 | input << 7 | route.data() >> 1, 8)
}

impl Block for SlimSwitch {
    type In = SwitchInputs;
    type Out = SwitchOutputs;

    fn outputs(&self, pins: &SwitchInputs) -> SwitchOutputs {
        let mut out = SwitchOutputs { in_ready: self.held.map(|held| held.is_none()), ..Default::default() };
        for (port, output) in self.outputs.iter().enumerate() {
            let Some((input, Some(packet))) = output.owner.map(|input| (input, self.held[input])) else {
                continue;
            };
            out.out_valid[port] = true;
            out.out_data[port] = if output.sent == 0 { shifted(packet, input) } else { packet };
            out.in_ready[input] = pins.out_ready[port];
        }
        out
    }

    fn tick(&mut self, pins: &SwitchInputs, _: Edge) -> bool {
        let (out, mut next) = (self.outputs(pins), *self);
        for input in (0..2).filter(|&input| out.in_ready[input]) {
            next.held[input] = pins.in_valid[input].then_some(pins.in_data[input]);
        }
        let is_free = |input| self.outputs.iter().all(|output| output.owner != Some(input));
        for (port, output) in next.outputs.iter_mut().enumerate() {
            let asks = |&input: &usize| self.held[input].is_some_and(|route| route.data() & 1 == port as u16);
            if output.owner.is_none() {
                output.owner =
                    [output.prefer, 1 - output.prefer].into_iter().filter(asks).find(|&input| is_free(input));
                output.prefer = output.owner.map_or(output.prefer, |owner| 1 - owner);
            } else if out.out_valid[port] && pins.out_ready[port] {
                output.sent += 1;
                match (output.sent, out.out_data[port].byte()) {
                    (2, size) => output.size_copy = size,
                    (3, size) => output.length = SizeCode::vote(output.size_copy, size).packets(),
                    (sent, _) if sent == output.length => (output.owner, output.sent) = (None, 0),
                    _ => {}
                }
            }
        }
        latch(self, next)
    }

    fn probe_registers(&self, probe: &mut Probe) {
        self.held.probe_as("held", probe);
    }
}

fn run(accesses: u32) -> Result<Report, Error> {
    let scenario = Scenario::machine(128).set("traffic.accesses", accesses).build()?;
    let switch = Replace::switch("data_network.stage_3.switch_5", |_| SlimSwitch::default());
    Ok(Testbench::with_blocks(&scenario, Options::default(), &[switch])?.run())
}

fn main() -> Result<(), Error> {
    run(20).map(|report| println!("{report}"))
}

#[test]
fn it_passes() -> Result<(), Error> {
    let report = run(2)?;
    assert!(report.passed() && report.replaced() == ["data_network.stage_3.switch_5"], "{report}");
    Ok(())
}
