//! Seeded mutations of real dumps and of a map. `just compare-fuzz` runs many more.

use std::ops::Range;

use multiplus_compare::{Comparison, Error, Setup};
use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

use crate::maps::{MAP, mapped_dump};
use crate::rig::*;

/// Pieces of both languages, and numbers at the limits.
const PIECES: &str = "$end $var $scope $upscope $dumpoff $dumpon $dumpall $comment # b r s x z U - [ ] : ( . , ! \\ \
                      {n} \" = \0 é 0 1 64 65 4096 32768 -2147483648 2147483647 4294967295 9223372036854775807 \
                      18446744073709551615 [0] [0:8] [signals] fabric interface ports clusters";

struct Dice(Xoshiro256PlusPlus);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        (self.0.next_u64() % limit.max(1) as u64) as usize
    }

    fn mutate(&mut self, text: &str) -> Vec<u8> {
        let (mut bytes, pieces) = (text.as_bytes().to_vec(), PIECES.split(' ').collect::<Vec<_>>());
        for _ in 0..=self.below(4) {
            let at = self.below(bytes.len());
            let run = |belongs: fn(&u8) -> bool| {
                let start =
                    bytes[..at].iter().rposition(|byte| !belongs(byte)).map_or(0, |before| before + 1);
                start..at + bytes[at..].iter().take_while(|byte| belongs(byte)).count()
            };
            let (word, line) = (run(u8::is_ascii_alphanumeric), run(|byte| *byte != b'\n'));
            let piece = pieces[self.below(pieces.len())].as_bytes().to_vec();
            let (range, new): (Range<usize>, Vec<u8>) = match self.below(16) {
                0 => (at..bytes.len(), Vec::new()),
                1..=2 => (at..(at + 1).min(bytes.len()), vec![self.below(256) as u8]),
                3..=5 => (at..at, piece),
                6..=9 => (word, piece),
                10..=12 => (line, Vec::new()),
                _ => {
                    let to = self.below(bytes.len());
                    (to..to, [b"\n", &bytes[line], b"\n"].concat())
                }
            };
            bytes.splice(range, new);
        }
        bytes
    }
}

/// Plays each round with dice of its own. Counts the passes, mismatches and errors.
fn play(round: impl Fn(&mut Dice) -> Result<bool, Error> + std::panic::RefUnwindSafe) -> [u64; 3] {
    let setting = |name, default: u64| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (first, mut outcomes) = (setting("MULTIPLUS_FUZZ_SEED", 0) << 32, [0; 3]);
    for seed in first..first + setting("MULTIPLUS_FUZZ_ROUNDS", 500) {
        let outcome = std::panic::catch_unwind(|| round(&mut Dice(Xoshiro256PlusPlus::seed_from_u64(seed))));
        match outcome.unwrap_or_else(|_| panic!("round {} of seed {} panicked", seed - first, first >> 32)) {
            Ok(passed) => outcomes[usize::from(!passed)] += 1,
            Err(error) => {
                let (place, cause) = (error.place(), error.cause());
                let is_placed = ["d.vcd", "m.toml", "--"].iter().any(|start| place.starts_with(start));
                assert!(is_placed && (1..10_000).contains(&cause.len()), "{place}: {cause}");
                outcomes[2] += 1;
            }
        }
    }
    outcomes
}

/// Whether it passes, having made every kind of output.
fn exercise(dump: &[u8], setup: &Setup) -> Result<bool, Error> {
    let report = Comparison::new("d.vcd", dump, setup)?.run(Some(("both.vcd", &mut std::io::sink())))?;
    assert_eq!(report.to_string().contains("\nMATCH"), report.passed());
    assert!(serde_json::from_str::<serde_json::Value>(&report.to_json()).is_ok());
    assert!(report.gtkw("a", "b").contains("compare.clk"));
    Ok(report.passed())
}

#[test]
fn mutated_dumps_get_a_verdict_or_an_error_with_a_place() {
    let cases = [
        (ICARUS_SWITCH, "block=switch"),
        (GHDL_SWITCH_BUG, SWITCH),
        (VERILATOR_SWITCH_BUG, "block=switch scope=dut async_reset=true context=0"),
        (ICARUS_TWIN, "block=fabric fifo_depth=2"),
        (ICARUS_TWIN, "block=interface clusters=2"),
        (VERILATOR_TWIN, "block=fabric scope=twin_tb fifo_depth=2"),
        (VERILATOR_TWIN, "block=interface inputs_with_edge=true"),
    ];
    let outcomes = play(|dice| {
        let (dump, words) = cases[dice.below(cases.len())];
        exercise(&dice.mutate(dump), &setup(words)?)
    });
    assert!(!outcomes.contains(&0), "{outcomes:?}");
}

#[test]
fn damaged_fsts_get_a_verdict_or_an_error_with_a_place() {
    let [passes, _, errors] = play(|dice| {
        let mut dump = [VERILATOR_SHAPES_FST, ICARUS_GAP_FST][dice.below(2)].to_vec();
        for _ in 0..=dice.below(3) {
            let at = dice.below(dump.len());
            dump[at] = [0, 0x7f, 0xff, dice.below(256) as u8][dice.below(4)];
        }
        exercise(&dump, &setup("block=switch scope=dut")?)
    });
    assert!(passes > 0 && errors > 0);
}

#[test]
fn mutated_maps_get_a_verdict_or_an_error_with_a_place() {
    let dump = mapped_dump();
    let [passes, _, errors] = play(|dice| {
        let mut setup = Setup::default();
        setup.read_map("m.toml", &dice.mutate(MAP))?;
        exercise(dump.as_bytes(), &setup)
    });
    assert!(passes > 0 && errors > 0);
}

/// A mismatch before the first reset may yet be excused, so the model runs on to the end of these dumps.
#[test]
fn no_inputs_upset_a_model() {
    let blocks = [(Table::switch(), SWITCH), (Table::fabric(), FABRIC), (Table::interface(), INTERFACE)];
    let [passes, mismatches, _] = play(|dice| {
        let (table, words) = &blocks[dice.below(blocks.len())];
        let mut table = table.slice(RESET_ROWS..RESET_ROWS + 20 + dice.below(100));
        let is_driven = |name: &str| {
            ["in_", "out_", "seen_", "bus_", "rx_", "tx_", "done"].iter().any(|start| name.starts_with(start))
        };
        for (_, column) in table.0.iter_mut().filter(|(name, _)| is_driven(name)) {
            for digits in column {
                *digits = format!("{:064b}", dice.0.next_u64())[..digits.len()].into();
            }
        }
        exercise(table.derived("rst", "rst", |_| "0".into()).dump().as_bytes(), &setup(words)?)
    });
    assert!(passes == 0 && mismatches > 0);
}
