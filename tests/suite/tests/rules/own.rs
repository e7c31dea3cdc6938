//! Blocks that are not the paper's: legal ones of another build, and the paper's with a planted bug.

use multiplus_bus::{Arbiter, ArbiterInputs, ArbiterOutputs};
use multiplus_message::{Packet, SizeCode};
use multiplus_route::Cube;
use multiplus_rtl::{Block, Cycle, Edge, latch};
use multiplus_switch::{SwitchInputs, SwitchOutputs};

/// A block whose inputs and outputs are bent, knowing the cycle.
pub struct Bent<B, In, Out> {
    block: B,
    now: Cycle,
    inputs: fn(Cycle, &mut In),
    outputs: fn(Cycle, &In, &mut Out),
}

impl<B, In, Out> Bent<B, In, Out> {
    pub fn outputs(block: B, outputs: fn(Cycle, &In, &mut Out)) -> Self {
        Self { block, now: 0, inputs: |_, _| {}, outputs }
    }

    pub fn inputs(block: B, inputs: fn(Cycle, &mut In)) -> Self {
        Self { block, now: 0, inputs, outputs: |_, _, _| {} }
    }
}

impl<Ram, B: Block<Ram>> Block<Ram> for Bent<B, B::In, B::Out> {
    type In = B::In;
    type Out = B::Out;

    fn outputs(&self, inputs: &B::In) -> B::Out {
        let mut outputs = self.block.outputs(inputs);
        (self.outputs)(self.now, inputs, &mut outputs);
        outputs
    }

    fn tick(&mut self, &inputs: &B::In, edge: Edge<Ram>) -> bool {
        let mut bent = inputs;
        (self.inputs)(edge.now, &mut bent);
        self.now = edge.now + 1;
        self.block.tick(&bent, edge)
    }

    fn alarm(&self) -> Cycle {
        self.block.alarm()
    }
}

/// A switch that stores no packet: `valid`, `data` and `ready` all pass through it within the cycle.
#[derive(Clone, Copy, PartialEq)]
pub struct Wired {
    cube: Cube,
    is_unfair: bool,
    outputs: [Through; 2],
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Through {
    owner: Option<usize>,
    prefer: usize,
    sent: usize,
    size_copy: u8,
    length: usize,
}

impl Wired {
    pub fn new(packet_width: u32) -> Self {
        Self { cube: Cube::new(1 << packet_width).unwrap(), is_unfair: false, outputs: Default::default() }
    }

    /// Input 0 wins every tie, and input 1 gets only what it leaves.
    pub fn unfair(self) -> Self {
        Self { is_unfair: true, ..self }
    }
}

impl Block for Wired {
    type In = SwitchInputs;
    type Out = SwitchOutputs;

    fn outputs(&self, pins: &SwitchInputs) -> SwitchOutputs {
        let mut out = SwitchOutputs::default();
        for (port, through) in self.outputs.iter().enumerate() {
            let Some(input) = through.owner.filter(|&input| pins.in_valid[input]) else { continue };
            let packet: Packet = pins.in_data[input];
            out.out_data[port] = if through.sent == 0 { self.cube.shifted(packet, input) } else { packet };
            (out.out_valid[port], out.in_ready[input]) = (true, pins.out_ready[port]);
        }
        out
    }

    fn tick(&mut self, pins: &SwitchInputs, _: Edge) -> bool {
        let (out, mut next) = (self.outputs(pins), *self);
        for (port, through) in next.outputs.iter_mut().enumerate() {
            let asks = |&input: &usize| {
                let is_free = self.outputs.iter().all(|other| other.owner != Some(input));
                is_free && pins.in_valid[input] && usize::from(pins.in_data[input].data() & 1) == port
            };
            if through.owner.is_none() {
                through.owner = [through.prefer, 1 - through.prefer].into_iter().find(asks);
                through.prefer =
                    through.owner.filter(|_| !self.is_unfair).map_or(through.prefer, |owner| 1 - owner);
            } else if out.out_valid[port] && pins.out_ready[port] {
                through.sent += 1;
                match (through.sent, out.out_data[port].byte()) {
                    (2, size) => through.size_copy = size,
                    (3, size) => through.length = SizeCode::vote(through.size_copy, size).packets(),
                    (sent, _) if sent == through.length => (through.owner, through.sent) = (None, 0),
                    _ => {}
                }
            }
        }
        latch(self, next)
    }
}

/// Round robin, with the grant in the cycle of the request.
#[derive(Default)]
pub struct Prompt(Arbiter);

impl Block for Prompt {
    type In = ArbiterInputs;
    type Out = ArbiterOutputs;

    fn outputs(&self, inputs: &ArbiterInputs) -> ArbiterOutputs {
        ArbiterOutputs { grant: self.0.next(inputs.request).grant() }
    }

    fn tick(&mut self, inputs: &ArbiterInputs, edge: Edge) -> bool {
        self.0.tick(inputs, edge)
    }
}

/// Round robin that sleeps on an alarm for so many cycles before each change of its grant.
pub struct Hesitant {
    arbiter: Arbiter,
    delay: Cycle,
    due: Option<Cycle>,
}

impl Hesitant {
    pub fn new(delay: Cycle) -> Self {
        Self { arbiter: Arbiter::default(), delay, due: None }
    }
}

impl Block for Hesitant {
    type In = ArbiterInputs;
    type Out = ArbiterOutputs;

    fn outputs(&self, inputs: &ArbiterInputs) -> ArbiterOutputs {
        self.arbiter.outputs(inputs)
    }

    fn tick(&mut self, inputs: &ArbiterInputs, edge: Edge) -> bool {
        match self.due {
            Some(due) if edge.now < due => false,
            Some(_) => latch(&mut self.due, None) | self.arbiter.tick(inputs, edge),
            None => latch(
                &mut self.due,
                (self.arbiter.next(inputs.request) != self.arbiter).then_some(edge.now + self.delay),
            ),
        }
    }

    fn alarm(&self) -> Cycle {
        self.due.unwrap_or(Cycle::MAX)
    }
}
