//! The committed waveforms, views and manual are true of the command.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use multiplus::scenario::Builtin;
use multiplus::{Scenario, Testbench};

fn contents(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name().into_string().unwrap(), fs::read(entry.path()).unwrap())).collect()
}

#[test]
fn golden_traces_are_current_and_small() {
    let golden = contents(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../hdl-traces/golden"));
    let folder = tempfile::tempdir().unwrap();
    for (name, file) in golden.keys().filter_map(|file| Some((file.strip_suffix(".vcd")?, file))) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_multiplus"));
        let output =
            command.args(["run", name, "--relative-view", "--vcd", file]).current_dir(&folder).output();
        assert!(output.unwrap().status.success(), "{name}");
    }
    let fresh = contents(folder.path());
    assert!(fresh.keys().eq(golden.keys()) && golden.contains_key("remote-read.gtkw"));
    for (name, bytes) in &fresh {
        assert!(*bytes == golden[name], "{name} has changed; if that is meant, `just traces` renews it");
    }
    assert!(golden.values().map(Vec::len).sum::<usize>() < 2_000_000);
}

#[test]
fn the_manual_lists_every_builtin_and_its_examples_pass() {
    let manual = include_str!("../../../docs/scenarios.md");
    for name in Builtin::all().iter().map(|builtin| builtin.name()) {
        assert!(manual.contains(&format!("| `{name}` |")), "docs/scenarios.md lacks {name}");
    }
    let examples: Vec<&str> = manual.split("```").filter_map(|block| block.strip_prefix("toml")).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let report = Testbench::new(&Scenario::from_toml(example).unwrap()).run();
        assert!(report.passed(), "{report}");
    }
}
