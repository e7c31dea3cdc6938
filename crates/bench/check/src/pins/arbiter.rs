//! Any arbiter.

use multiplus_bus::{ArbiterInputs, ArbiterOutputs, MODULES};
use multiplus_rtl::{Cycle, ones};

use super::judge::{Judge, Patience, Watch};
use crate::{Checked, Rule, Violation};

/// Holds an arbiter to `arbiter-grant`, `arbiter-progress` and `arbiter-fairness`.
#[derive(Debug)]
pub struct ArbiterWatch {
    judge: Judge,
    grant: u16,
    waiting: u16,
    /// For each module, those that were waiting when it was last granted, and still are.
    overtaken: [u16; MODULES],
    patience: Patience,
}

impl ArbiterWatch {
    /// A monitor of an arbiter at reset.
    pub fn new(judge: Judge) -> Self {
        Self { judge, grant: 0, waiting: 0, overtaken: [0; MODULES], patience: Patience::default() }
    }
}

impl Watch<ArbiterInputs, ArbiterOutputs> for ArbiterWatch {
    const WAIVABLE: &'static [Rule] = &[Rule::ArbiterFairness, Rule::ArbiterProgress];

    fn misuse(&mut self, inputs: &ArbiterInputs, outputs: &ArbiterOutputs) -> Option<(Rule, String)> {
        let waiting = std::mem::replace(&mut self.waiting, inputs.request & !outputs.grant);
        let module = ones(waiting & !inputs.request).next()?;
        Some((Rule::FourPhase, format!("module {module} withdraws its request before it is granted")))
    }

    fn observe(&mut self, now: Cycle, inputs: &ArbiterInputs, outputs: &ArbiterOutputs) -> Checked {
        let (request, grant) = (inputs.request, outputs.grant);
        let (judge, last) = (&mut self.judge, std::mem::replace(&mut self.grant, grant));
        let (given, taken) = (grant & !last, last & !grant);
        let module = u16::trailing_zeros;
        let due = |expected: &'static str| {
            move |violation: Box<Violation>| violation.on_pin("grant", expected, format_args!("{grant:#06x}"))
        };
        judge
            .require(
                grant.count_ones() <= 1,
                Rule::ArbiterGrant,
                format_args!("`grant` is {grant:#06x}, for several modules"),
            )
            .map_err(due("one bit at most"))?;
        judge
            .require(
                given & !request == 0,
                Rule::ArbiterGrant,
                format_args!("it grants module {}, which does not ask", module(given)),
            )
            .map_err(due("only a bit of `request`"))?;
        judge
            .require(
                taken & request == 0,
                Rule::ArbiterGrant,
                format_args!("it takes the bus from module {}, which still asks", module(taken)),
            )
            .map_err(|violation| {
                violation.on_pin("grant", format_args!("{last:#06x}"), format_args!("{grant:#06x}"))
            })?;

        self.overtaken.iter_mut().for_each(|waiting| *waiting &= request & !grant);
        for winner in ones(given) {
            let waiting = std::mem::replace(&mut self.overtaken[winner], request & !grant);
            judge
                .require(
                    waiting == 0,
                    Rule::ArbiterFairness,
                    format_args!("module {winner} is granted twice while module {} waits", module(waiting)),
                )
                .map_err(due("a module that has waited"))?;
        }

        let is_idling = request & grant == 0 && request | grant != 0;
        let (lasts, cycles) = (self.patience.lasts(now, is_idling, judge.terms()), judge.terms().patience);
        judge.require(
            lasts,
            Rule::ArbiterProgress,
            format_args!("no module that asks has had the bus for {cycles} cycles; `request` is {request:#06x}, and `grant` {grant:#06x}"),
        ).map_err(due(if request == 0 { "0x0000" } else { "a bit of `request`" }))
    }

    fn deadline(&self) -> Cycle {
        self.patience.deadline(self.judge.terms())
    }

    fn judge(&self) -> &Judge {
        &self.judge
    }
}
