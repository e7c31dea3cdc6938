//! From a stimulus that fails to a short one that breaks the same rule.

use multiplus_check::Rule;
use multiplus_compare::Referee;
use multiplus_message::SizeCode;
use multiplus_rtl::Cycle;

use super::bench;
use super::step::{Access, Fate, Message, Pace, Quirk, Step, Target, Tenure, Transaction, Transfer, Transit};
use super::stimulus::{Settings, Stimulus};
use crate::device::Specimen;

/// The cycles that all attempts may take together. It is not a time, so that a seed always gives the same result.
const BUDGET: Cycle = 1_500_000;
/// What powering up costs, in cycles.
const START: Cycle = 100;

struct Shrinker<'a> {
    specimen: &'a dyn Specimen,
    referee: &'a mut Referee,
    rule: Rule,
    best: Stimulus,
    /// The cycles that it takes to fail.
    cycles: Cycle,
    spent: Cycle,
}

/// `failing` breaks `rule` within its first so many `steps` and `cycles`.
pub(super) fn shrink(
    specimen: &dyn Specimen,
    referee: &mut Referee,
    mut failing: Stimulus,
    (steps, cycles): (usize, Cycle),
    rule: Rule,
) -> Stimulus {
    let whole = failing.clone();
    failing.steps.truncate(steps);
    let mut shrinker = Shrinker { specimen, referee, rule, best: whole, cycles, spent: 0 };
    shrinker.attempt(failing);
    // What goes wrong has usually just been asked for.
    let all = shrinker.best.steps.len();
    let mut tails = (0..).map(|power| 1 << (2 * power)).take_while(|&tail| tail < all);
    tails.any(|tail| shrinker.without(0..all - tail));
    while shrinker.leave_out() | shrinker.simplify() {}
    shrinker.best
}

impl Shrinker<'_> {
    /// Keeps a `candidate` that breaks the rule, and says whether it does.
    fn attempt(&mut self, mut candidate: Stimulus) -> bool {
        if self.spent > BUDGET || candidate == self.best {
            return false;
        }
        let outcome = bench::run(self.specimen, &candidate, self.referee, false, &mut |_| {});
        self.spent += START + outcome.cycles;
        // Fewer steps are not worth a much longer wait, as for the usual time-out in place of a short one.
        let is_soon = outcome.cycles <= 2 * self.cycles + START;
        let fails = is_soon && outcome.violation.is_some_and(|violation| violation.rule == self.rule);
        if fails {
            candidate.steps.truncate(outcome.steps);
            (self.best, self.cycles) = (candidate, outcome.cycles);
        }
        fails
    }

    fn changed(&mut self, change: impl FnOnce(&mut Stimulus)) -> bool {
        self.spent <= BUDGET && {
            let mut candidate = self.best.clone();
            change(&mut candidate);
            self.attempt(candidate)
        }
    }

    fn without(&mut self, steps: std::ops::Range<usize>) -> bool {
        self.changed(|stimulus| _ = stimulus.steps.drain(steps))
    }

    /// Leaves out ever shorter runs of steps.
    fn leave_out(&mut self) -> bool {
        let before = self.best.steps.len();
        let mut length = before.next_power_of_two();
        while length > 0 {
            let mut start = 0;
            while start < self.best.steps.len() {
                let end = self.best.steps.len().min(start + length);
                start = if self.without(start..end) { start } else { end };
            }
            length /= 2;
        }
        self.best.steps.len() < before
    }

    fn simplify(&mut self) -> bool {
        let mut has_changed = self.changed(|stimulus| stimulus.power_up = 0);
        has_changed |= self.changed(|stimulus| stimulus.settings = Settings::default());
        let mut place = 0;
        while let Some(step) = self.best.steps.get(place) {
            let is_simpler =
                simpler(step).into_iter().any(|step| self.changed(|stimulus| stimulus.steps[place] = step));
            (has_changed, place) = (has_changed | is_simpler, place + usize::from(!is_simpler));
        }
        has_changed
    }
}

/// Smaller numbers, the boldest first.
fn fewer(count: u32) -> impl Iterator<Item = u32> {
    [0, count / 2, count - count / 8, count.saturating_sub(1)].into_iter().filter(move |&less| less < count)
}

fn calmer(transit: &Transit) -> Vec<Transit> {
    let mut all = vec![
        Transit::default(),
        Transit { pace: Pace::Always, ..transit.clone() },
        Transit { gap: None, ..transit.clone() },
    ];
    let gaps = transit
        .gap
        .into_iter()
        .flat_map(|(packet, cycles)| fewer(cycles).map(move |cycles| Some((packet, cycles))));
    all.extend(gaps.map(|gap| Transit { gap, ..transit.clone() }));
    let without = |place| [&transit.flips[..place], &transit.flips[place + 1..]].concat();
    all.extend((0..transit.flips.len()).map(|place| Transit { flips: without(place), ..transit.clone() }));
    all
}

/// Its `fill` stays, which keeps the words of two transactions apart.
fn shorter(what: Transfer) -> impl Iterator<Item = Transfer> {
    (0..what.bytes.ilog2()).map(move |power| Transfer { bytes: 1 << power, ..what })
}

/// Steps that are each in one way simpler, or the same.
fn simpler(step: &Step) -> Vec<Step> {
    match step {
        Step::Send(message) => {
            let (own, code) = (|| message.clone(), SizeCode::vote(message.size[0], message.size[1]).code());
            let sizes = (0..=code).map(|code| Message { size: [0x11 * code; 2], ..own() });
            let plain = [Message { fill: 0, ..own() }, Message { route: message.route & 1, ..own() }];
            let calm = calmer(&message.transit).into_iter().map(|transit| Message { transit, ..own() });
            calm.chain(sizes).chain(plain).map(Step::Send).collect()
        }
        &Step::Ask(tenure) => {
            let pauses = fewer(tenure.pause).map(|pause| Tenure { pause, ..tenure });
            pauses.chain(fewer(tenure.hold).map(|hold| Tenure { hold, ..tenure })).map(Step::Ask).collect()
        }
        Step::Access(access) => {
            let own = || access.clone();
            let calm = calmer(&access.transit).into_iter().map(|transit| Access { transit, ..own() });
            let sooner = fewer(access.delay).map(|delay| Access { delay, ..own() });
            let short = shorter(access.what).map(|what| Access { what, ..own() });
            calm.chain([Access { fate: Fate::Answered, ..own() }])
                .chain(sooner)
                .chain(short)
                .map(Step::Access)
                .collect()
        }
        Step::Arrive(transaction) => {
            let own = || transaction.clone();
            let calm =
                calmer(&transaction.transit).into_iter().map(|transit| Transaction { transit, ..own() });
            let plain = [
                Transaction { target: Target::Memory, ..own() },
                Transaction { quirk: Quirk::None, ..own() },
            ];
            calm.chain(plain)
                .chain(shorter(transaction.what).map(|what| Transaction { what, ..own() }))
                .map(Step::Arrive)
                .collect()
        }
        &Step::Stall { output, cycles } => {
            fewer(cycles).map(|cycles| Step::Stall { output, cycles }).collect()
        }
        &Step::Wait(cycles) => fewer(cycles).map(Step::Wait).collect(),
        // Its failures depend on no chance.
        &Step::Receive { output, .. } => vec![Step::Receive { output, pace: Pace::AfterValid }],
        Step::Drain | Step::Reset => Vec::new(),
    }
}
