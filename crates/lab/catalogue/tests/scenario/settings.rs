//! Settings that are laid over a scenario.

use crate::Scenario;

const FABRIC: &str = "fabric.ports = 8";
const MACHINE: &str = "machine.clusters = 2";

fn with(hardware: &str, keys: &str, settings: &str) -> Result<Scenario, String> {
    let scenario = Scenario::from_toml(&format!("{hardware}\n{}", keys.replace(';', "\n"))).unwrap();
    scenario.with(settings.split(' ')).map_err(|error| error.to_string())
}

#[test]
fn a_setting_displaces_the_keys_that_it_rules_out() {
    for (hardware, keys, setting, due) in [
        (
            MACHINE,
            "traffic = { accesses = 2, think = 5, window = 256 }",
            "traffic.load=0.001",
            "accesses think",
        ),
        (MACHINE, "traffic.injection = 'batch'", "traffic.load=0.001", "injection"),
        (MACHINE, "traffic = { load = 0.001, cycles = 99 }", "traffic.accesses=1", "cycles load"),
        (MACHINE, "traffic = { load = 0.001, burst = 2 }", "traffic.injection=steady", "burst"),
        (FABRIC, "traffic.injection = 'steady'", "traffic.burst=2", "injection"),
        (FABRIC, "traffic.messages = 2", "traffic.injection=bursty", "messages"),
        (FABRIC, "traffic = { pattern = 'hotspot', hotspot = 1 }", "traffic.pattern=uniform", "hotspot"),
        (FABRIC, "traffic = { pattern = 'hotspot', hotspot = 1 }", "traffic.pattern=HOTSPOT", ""),
        (FABRIC, "traffic.partitions = 2", "traffic.partition_bits=0", "partitions"),
        (FABRIC, "fabric.messages = []", "traffic.load=0.1", "messages"),
        (FABRIC, "traffic.load = 0.1", "fabric.messages=[]", "traffic"),
        (FABRIC, "fabric.fifo_depth = 2; traffic = {}", "fabric.topology=crossbar", "fifo_depth"),
        (
            FABRIC,
            "fabric.topology = 'crossbar'; fabric.radix = 4; [traffic]",
            "fabric.topology=n-cube",
            "radix",
        ),
        (MACHINE, "bus = { sync_stages = 3, jitter = true }", "bus.synchronous=true", "jitter sync_stages"),
        (MACHINE, "bus.synchronous = true", "bus.sync_stages=3", "synchronous"),
        (MACHINE, "traffic.dma_size = 8", "traffic.mix={read=1}", "dma_size"),
        (MACHINE, "master = { node = 0, ops = [] }", "master.node=1", ""),
        (MACHINE, "master = { cluster = 0, io = 1, ops = [] }", "master.node=1", "cluster io"),
        (
            MACHINE,
            "master = { node = 0, ops = [{ op = 'read', node = 1, size = 1, expect = '00' }] }",
            "master.ops.0.status=timeout",
            "expect",
        ),
        (
            MACHINE,
            "fault = [{ kind = 'slow-memory', node = 0, wait_states = 9 }]",
            "fault.0.kind=dead-memory",
            "wait_states",
        ),
        (
            FABRIC,
            "traffic = {}; fault = { kind = 'stall', level = 0, line = 0 }",
            "fabric.topology=crossbar",
            "fault",
        ),
        (MACHINE, "expect.deadlock = true", "expect.violation=framing", "deadlock"),
        (MACHINE, "application = { name = 'sor', iterations = 1 }", "application.name=gauss", "iterations"),
        (MACHINE, "application = { name = 'sor', tasks = 4 }", "application.nodes=[0,1]", "tasks"),
    ] {
        let scenario = with(hardware, keys, setting).unwrap();
        assert!(scenario.displaced().iter().all(|displaced| setting.starts_with(&displaced.by)), "{setting}");
        let mut keys: Vec<_> =
            scenario.displaced().iter().flat_map(|one| one.key.rsplit('.').next()).collect();
        keys.sort();
        assert_eq!(keys.join(" "), due, "{setting}");
    }
}

#[test]
fn other_clashes_stay_errors() {
    assert!(Scenario::from_toml("machine.clusters = 2\ntraffic = { accesses = 2, load = 0.1 }").is_err());
    for settings in [
        "traffic.load=0.001 traffic.accesses=1",
        "traffic.pattern=uniform traffic.hotspot=1",
        "traffic.locality.node=1",
        "fabric.ports=8",
    ] {
        let error = with(MACHINE, "traffic.pattern = 'hotspot'", settings).unwrap_err();
        assert!(error.starts_with("--set ") && error.contains("cannot apply"), "{error}");
    }
}

#[test]
fn a_snapshot_reads_each_file_once() {
    let path = |name: &str| format!("{}/snapshot-{name}", env!("CARGO_TARGET_TMPDIR"));
    let write = |name, text: &str| std::fs::write(path(name), text).unwrap();
    let (toml, other) =
        ("fabric = { ports = 2, messages = 'snapshot-a' }", [format!("fabric.messages={}", path("b"))]);
    let files =
        [("s.toml", toml), ("a", "at,from,to,packets\n0,0,1,4"), ("b", "at,from,to,packets\n0,1,0,4")];
    files.iter().for_each(|(name, text)| write(name, text));
    let base = Scenario::snapshot(path("s.toml"), &[]).unwrap();
    base.with(&other).unwrap();
    files.iter().for_each(|(name, _)| write(name, "spoilt"));
    assert_eq!(*base.with(["seed=2"]).unwrap().kept_files().next().unwrap().1, files[1].1.as_bytes());
    assert_eq!(*base.with(&other).unwrap().kept_files().next().unwrap().1, files[2].1.as_bytes());
}
