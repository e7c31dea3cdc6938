//! Exact results for the bare fabric. Each file is both a message file and its own expected log.

use std::path::Path;

use multiplus::wave::{Output, Recorder, Selection};
use multiplus::{Log, Options, Scenario, Testbench, Vectors};
use tempfile::NamedTempFile;

fn log_of(scenario: &Scenario, options: Options) -> String {
    let (mut bench, mut text) = (Testbench::with_options(scenario, options), Vec::new());
    let mut log = Log::new(&mut text, &bench).unwrap();
    bench.watch(&mut [&mut log]);
    log.finish(&bench).unwrap();
    assert!(bench.report().passed(), "{}", bench.report());
    String::from_utf8(text).unwrap()
}

#[test]
fn every_vector_is_reproduced_to_the_cycle() {
    let files: Vec<_> = Path::new(env!("CARGO_MANIFEST_DIR")).join("vectors").read_dir().unwrap().collect();
    assert_eq!(files.len(), 8);
    for path in files.into_iter().map(|file| file.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let (ports, depth) = name.split_once("-ports").unwrap().1.split_once("-depth").unwrap();
        let builder = Scenario::fabric(ports.parse().unwrap()).set("fabric.fifo_depth", depth);
        let scenario = builder.set("fabric.messages", path.display()).build().unwrap();
        let mut reference = Options::full();
        (reference.all_awake, reference.vectors) = (true, Vectors::Portable);
        let mut narrower = Options::default();
        narrower.vectors = Vectors::Bits256;
        for options in [Options::default(), narrower, reference] {
            assert_eq!(log_of(&scenario, options), std::fs::read_to_string(&path).unwrap(), "{name}");
        }
    }
}

#[test]
fn a_waveform_has_the_same_bytes_with_every_vector_width() {
    for (ports, switching) in [(8, "wormhole"), (32, "circuit"), (128, "wormhole"), (256, "cut-through")] {
        let builder = Scenario::fabric(ports).set("fabric.switching", switching);
        let scenario = builder.set("traffic.load", 0.5).set("traffic.cycles", 40).build().unwrap();
        let dump = |vectors| {
            let mut options = Options::default();
            options.vectors = vectors;
            let (mut bench, file) =
                (Testbench::with_options(&scenario, options), NamedTempFile::new().unwrap());
            let selection = Selection::matching(&bench, &["*.switch_?.*".into()]).unwrap();
            let mut recorder =
                Recorder::start(selection, vec![Output::Vcd(Box::new(file.reopen().unwrap()))]);
            for _ in 0..60 {
                recorder.sample(&bench, bench.cycle());
                bench.tick();
            }
            recorder.finish(bench.cycle()).unwrap();
            std::fs::read_to_string(file).unwrap()
        };
        let portable = dump(Vectors::Portable);
        assert!(portable.lines().skip_while(|line| !line.starts_with("#800")).count() > 100);
        assert!(dump(Vectors::Bits256) == portable && dump(Vectors::Widest) == portable, "{ports} ports");
    }
}
