//! Seeded mutations of good input never panic, and what is accepted also runs.
//!
//! `MULTIPLUS_FUZZ_SECONDS` keeps each test going past its usual cases, and `MULTIPLUS_FUZZ_SEED` gives others.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use multiplus::observe::{Coverage, CoverageWatch};
use multiplus::scenario::Builtin;
use multiplus::study::{Sweep, merge};
use multiplus::wave::{Selection, View};
use multiplus::{Error, Log, Options, Scenario, Story, Testbench};

use crate::rig::Folder;

const NUMBERS: &str = "0 1 2 3 4 5 7 8 9 12 16 32 64 127 128 129 255 256 1023 4096 65536 0x3ffffff 0x3ffff80 \
    4294967295 4294967296 999999999999999 1000000000000000 18446744073709551615 -1 0.5 1e-320 1e308 nan inf";
const WORDS: &str = "\" ' \"\"\" [ ] [[ ]] { } , ; . = # * ? \\ \n \r \t \0 \u{feff} é \u{1b} true false [] {} \"\" \
    1979-05-27 [!a] {a,b} ** #N/A dma poll wait fetch write any stuck bit-errors hotspot instruction";
const SETTINGS: &str = "seed max_cycles machine.clusters machine.nodes_per_cluster machine.io_per_cluster \
    bus.synchronous fabric.clock_ratio interface.dma_blocks interface.reply_buffers \
    fabric.fifo_depth fabric.messages.0.at fabric.messages[0].to bus.sync_stages bus.retry_wait bus.watchdog \
    interface.timeout interface.receive_slots traffic.accesses traffic.window traffic.dma_size traffic.sizes \
    traffic.mix.dma traffic.load traffic.cycles traffic.hotspot master.0.node master.0.ops.0.node \
    master.0.ops.0.offset master.0.ops.1.size master.0.ops.1.to_offset master.0.ops.1.to_node fault.0.level \
    fault.0.line fault.0.bit fault.0.packet fault.0.from fault.0.until fault.0.rate";

struct Dice(u64);

impl Dice {
    fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_add(1);
        (multiplus_rtl::mix(self.0) % count.max(1) as u64) as usize
    }

    fn word(&mut self, words: &'static str) -> &'static str {
        words.split(' ').nth(self.below(words.split(' ').count())).unwrap()
    }

    fn mutate_one_of(&mut self, texts: &[String]) -> Vec<u8> {
        let text = &texts[self.below(texts.len())];
        self.mutate(text, texts)
    }

    /// A few edits, most of them to numbers so that much of the result is still accepted.
    fn mutate(&mut self, text: &str, donors: &[String]) -> Vec<u8> {
        let mut bytes = text.as_bytes().to_vec();
        for _ in 0..=self.below(3) {
            let at = self.below(bytes.len());
            let until = |from: usize, is_end: fn(&u8) -> bool| {
                bytes[from..].iter().position(is_end).map_or(bytes.len(), |length| from + length)
            };
            let (digit, line) = (until(at, u8::is_ascii_digit), until(at, |&byte| byte == b'\n'));
            let (range, new): (_, Vec<u8>) = match self.below(10) {
                0 => (at..bytes.len().min(at + self.below(12)), Vec::new()),
                1 => (at..at, vec![self.below(256) as u8]),
                2 => (at..until(at, |byte| !byte.is_ascii_alphabetic()), self.word(WORDS).into()),
                3 => (at..at, self.word(WORDS).into()),
                4 => {
                    let parts: Vec<&str> = donors[self.below(donors.len())].split("\n\n").collect();
                    (line..line, format!("\n{}", parts[self.below(parts.len())]).into())
                }
                _ => (digit..until(digit, |byte| !byte.is_ascii_alphanumeric()), self.word(NUMBERS).into()),
            };
            bytes.splice(range, new);
        }
        bytes
    }
}

/// Tries at least so many inputs, of which some must be accepted and some refused.
fn fuzz(least: u64, mut make: impl FnMut(&mut Dice) -> Vec<u8>, mut accepts: impl FnMut(&[u8]) -> bool) {
    let variable = |name: &str| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let end = Instant::now() + Duration::from_secs(variable("MULTIPLUS_FUZZ_SECONDS").unwrap_or(0));
    let (mut dice, mut cases, mut accepted) =
        (Dice(variable("MULTIPLUS_FUZZ_SEED").unwrap_or(1) << 40), 0, 0);
    while cases < least || Instant::now() < end {
        cases += 1;
        let input = make(&mut dice);
        let outcome = catch_unwind(AssertUnwindSafe(|| accepts(&input)));
        accepted += u64::from(outcome.unwrap_or_else(|_| panic!("on:\n{}", String::from_utf8_lossy(&input))));
    }
    println!("{accepted} of {cases} accepted");
    assert!(accepted > cases / 20 && accepted < cases);
}

fn is_plain(text: impl ToString) -> bool {
    !text.to_string().contains(|letter: char| letter.is_control() && letter != '\n')
}

/// Does with a scenario what the command would, for a few hundred busy cycles.
fn runs(scenario: Result<Scenario, Error>) -> bool {
    let Ok(scenario) = scenario.inspect_err(|error| assert!(is_plain(error))) else { return false };
    let mut bench = Testbench::with_options(&scenario, Options::full());
    let story = Story::of(&scenario);
    assert!(is_plain(View::new(&story.groups(), &story.selection(&bench).unwrap()).gtkw("a", "b", None)));
    let mut log = Log::new(std::io::sink(), &bench).unwrap();
    for _ in 0..300 {
        multiplus::observe::Observer::observe(&mut log, &bench);
        if !bench.advance(u64::MAX) {
            break;
        }
    }
    log.finish(&bench).unwrap();
    let report = bench.report();
    assert!(is_plain(&report));
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&report.to_json()).unwrap()["passed"],
        report.passed()
    );
    true
}

/// The built-in scenarios, without their comments and with the large ones shrunk.
fn scenarios() -> Vec<String> {
    let shrunk = |builtin: &Builtin| {
        let lines = builtin.text().lines().map(|line| format!("{}\n", line.split('#').next().unwrap()));
        lines
            .collect::<String>()
            .replace("ports = 128", "ports = 8")
            .replace("= 128", "= 2")
            .replace("1024", "16")
            .replace("1023", "15")
    };
    Builtin::all().iter().map(shrunk).collect()
}

#[test]
fn scenario_files() {
    let (folder, texts) = (Folder::new(), scenarios());
    let make = |dice: &mut Dice| dice.mutate_one_of(&texts);
    fuzz(600, make, |bytes| runs(Scenario::open(folder.write("a.toml", bytes).path("a.toml"), &[])));
}

#[test]
fn settings() {
    let texts = scenarios();
    let bases: Vec<Scenario> = texts.iter().map(|text| Scenario::from_toml(text).unwrap()).collect();
    let make = |dice: &mut Dice| {
        let mut lines = dice.below(bases.len()).to_string().into_bytes();
        for _ in 0..=dice.below(2) {
            let setting = format!("{}={}", dice.word(SETTINGS), dice.word(NUMBERS));
            lines.push(b'\n');
            lines.extend(if dice.below(4) == 0 { dice.mutate(&setting, &texts) } else { setting.into() });
        }
        lines
    };
    fuzz(1200, make, |bytes| {
        let text = String::from_utf8_lossy(bytes);
        let (base, settings) = text.split_once('\n').unwrap();
        runs(bases[base.parse::<usize>().unwrap()].with(settings.split('\n')))
    });
}

#[test]
fn message_files() {
    let folder = Folder::new();
    let plain =
        "Title\nat,from,to,packets,note\n0,0,7,12,\"é\nb\"\n\n3,1,7,4,\n\n# x\n1.0,5,2,36,c\n2e1,6,0,6\n";
    let digits = "at,from,to,packets\n0,0,7,12\n3,1,7,4\n20,6,0,6\n".to_owned() + &"15,2,3,140\n".repeat(6);
    let texts = [digits, plain.into(), plain.replace(',', ";"), plain.replace(',', " ")];
    folder.write("a.toml", "[fabric]\nports = 16\nmessages = 'm.csv'");
    let make = |dice: &mut Dice| dice.mutate_one_of(&texts);
    fuzz(1000, make, |bytes| runs(Scenario::open(folder.write("m.csv", bytes).path("a.toml"), &[])));
}

#[test]
fn replayed_logs() {
    let log = "master,op,address,size,start,end,status,retries,data,to\n\
        0,write,0x020000100,4,0,90,ok,0,cafef00d,\n\
        io1.0,read,0x000000008,8,3,200,ok,2,0000000000000000,\n\n\
        9,dma,0x024000000,200,7,900,ok,0,,0x004000040\n\
        0,poll,0x020000100,2,91,300,ok,1,cafe,\n\
        8,fetch,0x1fc000000,128,10,40,bus-error,0,,\n";
    let (folder, texts) = (Folder::new(), [log.into(), log.replace(',', ";")]);
    folder.write("a.toml", "[machine]\nclusters = 2\n[traffic]\nreplay = 'log.csv'");
    let make = |dice: &mut Dice| dice.mutate_one_of(&texts);
    fuzz(600, make, |bytes| runs(Scenario::open(folder.write("log.csv", bytes).path("a.toml"), &[])));
}

#[test]
fn varied_keys() {
    let axes = [
        "fabric.fifo_depth=1:16:x2",
        "seed=1:9:4",
        "max_cycles=100,2000",
        "fabric.switching=wormhole,circuit",
    ];
    let axes = axes.map(String::from);
    let make = |dice: &mut Dice| dice.mutate_one_of(&axes);
    fuzz(200, make, |bytes| {
        let sweep = Sweep::open("backpressure", &[], &[String::from_utf8_lossy(bytes).into()], 1, false);
        sweep.inspect_err(|error| assert!(is_plain(error))).is_ok()
    });
}

#[test]
fn stored_sweeps() {
    let texts = [include_str!("stored/sweep-1/sweep.json"), include_str!("stored/sweep-1/runs.jsonl")];
    let (folder, texts) = (Folder::new(), texts.map(String::from));
    let make = |dice: &mut Dice| {
        let file = dice.below(2);
        [vec![b'0' + file as u8], dice.mutate(&texts[file], &texts)].concat()
    };
    fuzz(200, make, |bytes| {
        for (file, name) in ["sweep.json", "runs.jsonl"].into_iter().enumerate() {
            folder.write(
                name,
                if bytes[0] == b'0' + file as u8 { &bytes[1..] } else { texts[file].as_bytes() },
            );
        }
        merge(&[folder.path("")], &folder.path(""), &Default::default())
            .inspect_err(|error| assert!(is_plain(error)))
            .is_ok()
    });
}

#[test]
fn globs() {
    let bench = Testbench::new(&Scenario::builtin("backpressure").unwrap());
    let globs =
        ["*.in_0_*", "multiplus.fabric.stage_[01].switch_{0,1}", "*_1.out_?_data[8:0]"].map(String::from);
    let make = |dice: &mut Dice| dice.mutate_one_of(&globs);
    fuzz(200, make, |bytes| {
        let selection = Selection::matching(&bench, &[String::from_utf8_lossy(bytes).into()]);
        selection.inspect_err(|error| assert!(is_plain(error))).is_ok()
    });
    let error = Selection::matching(&bench, &["stage_[9-\u{1b}]".into()]).unwrap_err().to_string();
    assert!(error.ends_with("invalid range; '9' > '\u{fffd}'"), "{error:?}");
}

#[test]
fn coverage_files() {
    let (folder, mut bench) = (Folder::new(), Testbench::new(&Scenario::builtin("header-shift").unwrap()));
    let mut watch = CoverageWatch::new(&bench);
    while bench.tick() {
        watch.sample(&bench);
    }
    let texts = [watch.finish().to_text()];
    fuzz(
        200,
        |dice| dice.mutate(&texts[0], &texts),
        |bytes| {
            let loaded = Coverage::load(&folder.write("a.cov", bytes).path("a.cov"));
            assert!(loaded.as_ref().map_or_else(is_plain, is_plain));
            loaded.is_ok()
        },
    );
}
