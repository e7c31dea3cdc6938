//! Exact results for the bare fabric. Each file is both a message file and its own expected log.

use std::path::Path;

use multiplus::{Log, Options, Scenario, Testbench, Vectors};

fn log_of(scenario: &Scenario, options: Options) -> String {
    let (mut bench, mut text) = (Testbench::with_options(scenario, options), Vec::new());
    let mut log = Log::new(&mut text, &bench).unwrap();
    log.record(&bench).unwrap();
    while bench.advance(u64::MAX) {
        log.record(&bench).unwrap();
    }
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
