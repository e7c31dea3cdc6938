//! What an arbiter is put through.

use multiplus_bus::MODULES;

use super::author::{Author, LONG_WAITS, POWER_UPS};
use crate::verify::step::{Step, Tenure};
use crate::verify::stimulus::Settings;

const ALL: std::ops::Range<u8> = 0..MODULES as u8;
/// More than a count in 16 bits holds.
const UNBROKEN: u32 = 70_000;

fn ask(author: &mut Author, module: u8, hold: u32) {
    author.add(Step::Ask(Tenure { module, pause: 0, hold }));
}

pub(super) fn write(author: &mut Author) {
    author.begin(Settings::default());
    for (module, hold) in ALL.flat_map(|module| [0, 1, 5].map(|hold| (module, hold))) {
        ask(author, module, hold);
        author.add(Step::Drain);
    }
    for number in 0..POWER_UPS {
        author.begin(Settings::default());
        author.power_up_as(number);
        author.add(Step::Wait(number % 3 * 4));
        traffic(author, 8);
    }

    // Two modules that take turns as fast as they can, and each other one that must get a turn between them.
    author.begin(Settings::default());
    for (first, second) in ALL.flat_map(|high| (0..high).map(move |low| (low, high))) {
        (0..4).for_each(|_| [first, second].into_iter().for_each(|module| ask(author, module, 0)));
        author.add(Step::Drain);
        for third in ALL.filter(|module| ![first, second].contains(module)) {
            let hold = author.below(3);
            (0..4).for_each(|_| [first, second].into_iter().for_each(|module| ask(author, module, hold)));
            let pause = author.below(4);
            author.add(Step::Ask(Tenure { module: third, pause, hold }));
            author.add(Step::Drain);
        }
    }
    for hold in [0, 1, 7] {
        (0..6).for_each(|_| ALL.for_each(|module| ask(author, module, hold)));
        author.add(Step::Drain);
    }

    author.begin(Settings::default());
    for round in 0..200 {
        for _ in 0..=round % 5 {
            let (module, hold) = (author.below(16) as u8, author.small(4));
            ask(author, module, hold);
        }
        author.add(Step::Wait(round / 8 + 1));
        author.add(Step::Reset);
        author.add(Step::Wait(round % 2 * 3));
        traffic(author, 4);
    }

    for cycles in LONG_WAITS {
        let holders = if cycles == LONG_WAITS[0] { ALL.collect() } else { vec![author.below(16) as u8] };
        for module in holders {
            author.begin(Settings::default());
            ask(author, module, cycles);
            author.add(Step::Wait(70));
            ALL.filter(|&other| other != module).for_each(|other| ask(author, other, 0));
            author.add(Step::Drain);
            author.add(Step::Wait(cycles));
            traffic(author, 4);
        }
    }
    author.begin(Settings::default());
    traffic(author, UNBROKEN);
}

/// So many random `tenures`, in spells that each have their own modules and timing.
fn traffic(author: &mut Author, tenures: u32) {
    for spell in 0..tenures.div_ceil(100) {
        let count = 2 + author.small(5);
        let modules: Vec<u8> = (0..count).map(|_| author.below(16) as u8).collect();
        let (pauses, holds) = (author.below(7), author.below(5));
        for _ in 0..(tenures - 100 * spell).min(100) {
            let tenure = Tenure {
                module: author.random.pick(&modules),
                pause: author.small(pauses),
                hold: author.small(holds),
            };
            author.add(Step::Ask(tenure));
        }
        author.add(Step::Drain);
    }
}
