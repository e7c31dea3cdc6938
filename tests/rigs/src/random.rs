//! Random tests that are the same each time, and shrink when they fail.
//!
//! `PROPTEST_RNG_SEED` chooses other cases, and `PROPTEST_CASES` more of them.

use std::cell::RefCell;

use multiplus_rtl::Wide;
use proptest::collection::vec;
use proptest::num::usize::BinarySearch;
use proptest::prelude::*;
use proptest::strategy::NewTree;
use proptest::test_runner::{Config, RngAlgorithm, RngSeed, TestRng, TestRunner, contextualize_config};

/// Runs `test` on `cases` values, and returns what it gives for each.
///
/// Assert on those that a test was not vacuous. Within `test`, any failure would shrink to that one.
pub fn check_many<S: Strategy, T>(cases: u32, values: S, test: impl Fn(S::Value) -> T) -> Vec<T> {
    let config = contextualize_config(Config {
        cases,
        rng_algorithm: RngAlgorithm::XorShift,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 200,
        ..Config::default()
    });
    let results = RefCell::new(Vec::new());
    let outcome =
        TestRunner::new(Config { cases: config.cases.max(cases), ..config }).run(&values, |value| {
            let result = test(value);
            results.borrow_mut().push(result);
            Ok(())
        });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    results.into_inner()
}

/// The same for one value, such as a long run.
pub fn check<S: Strategy, T>(values: S, test: impl Fn(S::Value) -> T) -> T {
    check_many(1, values, test).swap_remove(0)
}

/// Always this length, until it shrinks.
#[derive(Debug)]
struct Length(usize);

impl Strategy for Length {
    type Tree = BinarySearch;
    type Value = usize;

    fn new_tree(&self, _: &mut TestRunner) -> NewTree<Self> {
        Ok(BinarySearch::new(self.0))
    }
}

/// A run of `count` steps. It shrinks to the shortest beginning that fails, and then step by step.
pub fn steps<S: Strategy>(step: S, count: usize) -> impl Strategy<Value = Vec<S::Value>> {
    (Length(count), vec(step, count)).prop_map(|(length, mut steps)| {
        steps.truncate(length);
        steps
    })
}

/// True once in `count` times.
pub fn one_in(count: u32) -> impl Strategy<Value = bool> + Clone {
    proptest::bool::weighted(1.0 / f64::from(count))
}

/// A level for each lane.
pub fn wide() -> impl Strategy<Value = Wide> + Clone {
    any::<[u64; Wide::ROWS]>().prop_map(Wide)
}

/// A stream of choices, for a closed loop in which the hardware decides what there is to choose.
///
/// It shrinks to the fewest that fail. After those, each is the first on offer, and nothing is `one_in`.
#[derive(Clone, Debug)]
pub struct Choices {
    left: usize,
    source: TestRng,
}

pub fn choices() -> impl Strategy<Value = Choices> {
    Length(u32::MAX as usize).prop_perturb(|left, source| Choices { left, source })
}

impl Choices {
    /// A number from 0 to `limit - 1`, for a limit of at most 2³².
    pub fn below(&mut self, limit: usize) -> usize {
        let Some(left) = self.left.checked_sub(1) else { return 0 };
        self.left = left;
        ((u64::from(self.source.next_u32()) * limit as u64) >> 32) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    pub fn bytes(&mut self, count: usize) -> Vec<u8> {
        (0..count).map(|_| self.below(256) as u8).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failure(test: impl FnOnce() + std::panic::UnwindSafe) -> String {
        *std::panic::catch_unwind(test).unwrap_err().downcast().unwrap()
    }

    #[test]
    fn cases_differ_from_each_other_but_not_from_run_to_run() {
        let run = || {
            check_many(2, (steps(any::<u32>(), 50), choices()), |(steps, mut more)| (steps, more.bytes(50)))
        };
        let cases = run();
        assert!(cases == run() && cases[0].0.len() == 50);
        assert!(cases[0].0 != cases[1].0 && cases[0].1 != cases[1].1);
    }

    #[test]
    fn a_failure_shrinks() {
        let said = failure(|| check(steps(0..100, 1000), |steps| assert!(steps.len() < 3)));
        assert!(said.split_whitespace().collect::<String>().ends_with("[0,0,0,]"), "{said}");
        let said =
            failure(|| check(choices(), |mut choices| assert!((0..9).any(|_| choices.below(1 << 32) == 0))));
        assert!(said.contains("left: 9,"), "{said}");
    }
}
