//! The paper's conclusions about which strategy is best, as tests of latency against load.

use multiplus_sweep::{Page, Verdict, row};
use multiplus_testbench::Switching::{self, CutThrough, Rendezvous, StoreAndForward, Wormhole};

use super::models::MODELLED;
use crate::choices::{Trials, yes_or_no};

/// Latencies within this factor are level.
const LEVEL: f64 = 1.02;

/// The paper's four strategies in one setting.
pub(super) struct Comparison {
    pub setting: String,
    /// Each load, from the lowest, with the mean latency of each of [`MODELLED`]: infinite if saturated.
    pub rows: Vec<(f64, [f64; 4])>,
}

/// Whether a claim holds in a setting, and the figures that say so.
type Finding = (bool, String);

fn of(latencies: &[f64; 4], switching: Switching) -> f64 {
    latencies[MODELLED.iter().position(|&one| one == switching).expect("the paper compares it")]
}

impl Comparison {
    fn rendezvous_is_worst(&self) -> Finding {
        let is_beaten = |(_, all): &&(f64, [f64; 4])| all.iter().any(|&other| other > of(all, Rendezvous));
        let sustained = self.rows.iter().take_while(|(_, all)| of(all, Rendezvous).is_finite()).last();
        match (self.rows.iter().find(is_beaten), sustained) {
            (Some((load, _)), _) => (false, format!("another is slower at a load of {load}")),
            (None, Some((load, _))) => {
                (true, format!("slowest at every load, and not saturated up to {load}"))
            }
            (None, None) => (true, "saturated at every load".into()),
        }
    }

    fn wormhole_wins_only_at_low_load(&self) -> Finding {
        let against_best =
            |all: &[f64; 4]| of(all, Wormhole) / of(all, CutThrough).min(of(all, StoreAndForward));
        let ahead = self.rows.iter().take_while(|(_, all)| against_best(all) <= LEVEL).count();
        let falls_behind = self.rows[ahead..].iter().any(|(_, all)| against_best(all) > LEVEL);
        let best = self.rows.iter().map(|(_, all)| against_best(all)).fold(f64::INFINITY, f64::min);
        match self.rows[..ahead].last() {
            Some((load, _)) if best * LEVEL < 1.0 => (
                falls_behind,
                format!("ahead by up to {:.0}%, and not behind up to {load}", 100.0 * (1.0 - best)),
            ),
            Some((load, _)) => (false, format!("never ahead of cut-through, but level up to {load}")),
            None => (false, "behind cut-through at every load".into()),
        }
    }

    /// The ratio of their latencies must come at least halfway to 1.
    fn cut_through_tends_to_store_and_forward(&self) -> Finding {
        let sustained = self.rows.iter().filter(|(_, all)| of(all, StoreAndForward).is_finite());
        let ratios: Vec<_> =
            sustained.map(|(load, all)| (load, of(all, CutThrough) / of(all, StoreAndForward))).collect();
        let [(_, first), .., (load, last)] = ratios[..] else {
            return (false, "too few loads are sustained".into());
        };
        let holds = (1.0 - last).abs() < (1.0 - first) / 2.0;
        (holds, format!("from {first:.2} of its latency to {last:.2} at {load}"))
    }
}

type Test = fn(&Comparison) -> Finding;

const CLAIMS: [(&str, Test); 3] = [
    ("Rendezvous is worst", Comparison::rendezvous_is_worst),
    ("Wormhole wins only at low load", Comparison::wormhole_wins_only_at_low_load),
    (
        "Cut-through tends to store-and-forward at saturation",
        Comparison::cut_through_tends_to_store_and_forward,
    ),
];

pub(super) fn judge(comparisons: &[Comparison], page: &mut Page) {
    for (claim, test) in CLAIMS {
        let evidence = comparisons.iter().map(|one| {
            let (holds, figures) = test(one);
            format!("{}: {}, {figures}.", one.setting, yes_or_no(holds))
        });
        let verdict = Verdict::of_cases(comparisons.iter().map(|one| test(one).0));
        page.claim(claim, verdict, evidence.collect::<Vec<_>>().join(" "));
    }
}

/// Says whether each claim fares the same under other choices. `place` is where they were made.
pub(super) fn judge_choices(trials: &Trials<Vec<Comparison>>, place: &str, page: &mut Page) {
    for (claim, test) in CLAIMS {
        trials.judge(page, format_args!("{claim}, {place}?"), |comparisons| {
            let verdict = Verdict::of_cases(comparisons.iter().map(|one| test(one).0));
            let figures = comparisons.iter().flat_map(|one| row![one.setting.as_str() => test(one).1]);
            (format!("it {}", verdict.words()), figures.collect())
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SATURATED: f64 = f64::INFINITY;

    fn verdicts(low: [f64; 4], high: [f64; 4]) -> [bool; 3] {
        let one = Comparison { setting: String::new(), rows: vec![(0.1, low), (0.5, high)] };
        [
            one.rendezvous_is_worst(),
            one.wormhole_wins_only_at_low_load(),
            one.cut_through_tends_to_store_and_forward(),
        ]
        .map(|(holds, _)| holds)
    }

    #[test]
    fn each_conclusion_can_hold_and_can_fail() {
        let (low, high) = ([30.0, 12.0, 11.0, 40.0], [60.0, 55.0, SATURATED, SATURATED]);
        assert_eq!(verdicts(low, high), [true; 3]);
        assert_eq!(verdicts([30.0, 12.0, 11.0, 29.0], high), [false, true, true]);
        assert_eq!(verdicts([30.0, 12.0, 12.0, 40.0], high), [true, false, true], "it does not win");
        assert_eq!(verdicts(low, [60.0, 55.0, 50.0, SATURATED]), [true, false, true], "it always wins");
        assert_eq!(verdicts(low, [60.0, 30.0, SATURATED, SATURATED]), [true, true, false]);
    }
}
