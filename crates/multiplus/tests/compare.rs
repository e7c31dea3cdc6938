//! `multiplus compare` as a command: exit status, flags, streams and files.

use std::fs::{self, File};
use std::process::Command;

use tempfile::TempDir;

/// A switch that takes one message of four packets from input 0 to output 1, after one cycle of reset.
fn dump() -> String {
    let names = "clk rst in_0_valid in_0_data in_0_ready out_1_valid out_1_data out_1_ready";
    let idle = "in_1_valid in_1_data in_1_ready out_0_valid out_0_data out_0_ready";
    let mut text = "$timescale 1ns $end $scope module tb $end $scope module dut $end\n".to_owned();
    for name in names.split(' ').chain(idle.split(' ')) {
        text += &format!("$var wire {} {name} {name} $end\n", if name.ends_with("data") { 9 } else { 1 });
    }
    text += "$upscope $end $upscope $end $enddefinitions $end\n";
    text.extend(idle.split(' ').map(|name| format!("b0 {name}\n")));
    let cycles: [[u16; 8]; 8] = [
        [0, 1, 0, 0x000, 0, 0, 0x000, 1],
        [0, 0, 1, 0x001, 0, 0, 0x000, 1],
        [0, 0, 1, 0x001, 1, 0, 0x000, 1],
        [0, 0, 1, 0x100, 1, 1, 0x100, 1],
        [0, 0, 1, 0x100, 1, 1, 0x100, 1],
        [0, 0, 1, 0x0c2, 1, 1, 0x100, 1],
        [0, 0, 0, 0x000, 0, 1, 0x0c2, 1],
        [0, 0, 0, 0x000, 0, 0, 0x000, 1],
    ];
    for (cycle, values) in cycles.iter().enumerate() {
        text += &format!("#{}\n", 10 * cycle);
        text.extend(names.split(' ').zip(values).map(|(name, value)| format!("b{value:b} {name}\n")));
        text += &format!("#{}\nb1 clk\n", 10 * cycle + 5);
    }
    text
}

/// A folder with `good.vcd`, `bad.vcd` and `cut.vcd`.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("good.vcd", &dump());
        folder.write("bad.vcd", &dump().replace("b11000010 out_1_data", "b11000011 out_1_data"));
        folder.write("cut.vcd", &dump()[..dump().len() - 3]);
        folder
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.0.path().join(name)).ok()
    }

    /// Runs the command with `good.vcd` as its standard input. Exit 2 speaks on standard error only.
    #[track_caller]
    fn expect(&self, args: &str, status: i32, phrase: &str) {
        let output = Command::new(env!("CARGO_BIN_EXE_multiplus"))
            .arg("compare")
            .args(args.split(' '))
            .current_dir(self.0.path())
            .stdin(File::open(self.0.path().join("good.vcd")).unwrap())
            .output()
            .unwrap();
        let [out, error] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        assert_eq!(output.status.code(), Some(status), "{args}:\n{out}{error}");
        let is_said =
            if status == 2 { out.is_empty() && error.contains(phrase) } else { out.contains(phrase) };
        assert!(is_said, "{args}: expected {phrase:?} in:\n{out}{error}");
    }
}

#[test]
fn the_exit_status_is_the_verdict() {
    let folder = Folder::new();
    folder.expect("good.vcd --block switch --scope tb.dut", 0, "MATCH: 7 cycles, 4 packets in, 4 out");
    folder.expect("- --block switch --json", 0, "\"passed\": true");
    folder.expect("bad.vcd --block switch", 1, "out_1_data: design 0x0c3, model 0x0c2");
    folder.expect("cut.vcd --block switch", 2, "the file is truncated");
    folder.expect("none.vcd --block switch", 2, "error: none.vcd: cannot be read");
    folder.expect(". --block switch", 2, "error: .: cannot be read");
    folder.expect("good.vcd", 2, "--block");
}

#[test]
fn every_flag_arrives() {
    let folder = Folder::new();
    for (flags, status, phrase) in [
        ("--fifo-depth 1", 1, "FIFO depth 1\n"),
        ("--depth 2 --require-idle --async-reset", 0, "FIFO depth 2\n"),
        ("--depth 1 --context 0", 1, "cycle          2\n"),
        ("--no-reset", 0, "no reset"),
        ("--reset in_1_valid", 0, "reset in_1_valid"),
        ("--reset-active low", 2, "--reset-active high"),
        ("--clock out_0_ready", 2, "no clock edge"),
        ("--inputs-with-edge", 0, "MATCH"),
        ("--signal out_1_ready=0", 1, "MISMATCH"),
        ("--signal out_1_ready", 2, "PORT=NAME"),
        ("--ports 4", 2, "--ports: the switch has no"),
        ("--clusters 4", 2, "--clusters: the switch has no"),
        ("--timeout 4", 2, "--timeout: the switch has no"),
        ("--retry-wait 4", 2, "--retry-wait: the switch has no"),
        ("--watchdog 4", 2, "--watchdog: the switch has no"),
        ("--receive-slots 4", 2, "--receive-slots: the switch has no"),
        ("--when-full stall", 2, "--when-full: the switch has no"),
    ] {
        folder.expect(&format!("good.vcd --block switch {flags}"), status, phrase);
    }
    folder.expect("good.vcd --block fabric --scope dut", 0, "fabric, 2 ports");
}

#[test]
fn an_end_in_mid_message_passes_only_on_request() {
    let folder = Folder::new();
    folder.write("short.vcd", dump().split_once("#50\n").unwrap().0);
    folder.write("m.toml", "require_idle = false\n");
    folder.expect("short.vcd --block switch", 2, "that match\n  3 packets went in");
    folder.expect("--require-idle short.vcd --block switch --map m.toml", 2, "in the middle of a message");
    folder.expect("short.vcd --block switch --require-idle=false", 0, "MATCH SO FAR");
    folder.expect("short.vcd --block switch --map m.toml", 0, "MATCH SO FAR");
}

#[test]
fn a_waveform_is_what_its_name_says_and_an_edited_view_is_kept() {
    let folder = Folder::new();
    folder.expect("bad.vcd --block switch --vcd both.fst", 2, "is named as");
    folder.expect("bad.vcd --block switch --vcd both.vcd.gz", 1, "MISMATCH");
    assert!(fs::read(folder.0.path().join("both.vcd.gz")).unwrap().starts_with(b"\x1f\x8b"));
    let edited = folder.read("both.gtkw").unwrap() + "-mine\n";
    folder.write("both.gtkw", &edited);
    folder.expect("bad.vcd --block switch --vcd both.vcd", 1, "MISMATCH");
    assert_eq!(folder.read("both.gtkw"), Some(edited));
    assert!(folder.read("both.new.gtkw").unwrap().contains("both.vcd\"\n"));
}

#[test]
fn a_flag_overrides_the_map() {
    let folder = Folder::new();
    folder.write("m.toml", "block = 'switch'\nfifo_depth = 1\n");
    folder.expect("good.vcd --map m.toml", 1, "MISMATCH");
    folder.expect("good.vcd --map m.toml --fifo-depth 16", 0, "MATCH: ");
    folder.expect("good.vcd --map none.toml", 2, "none.toml: cannot be read");
}

#[test]
fn a_waveform_comes_with_its_view_and_replaces_nothing_by_mistake() {
    let folder = Folder::new();
    folder.expect("bad.vcd --block switch --vcd both.vcd", 1, "MISMATCH");
    let waveform = folder.read("both.vcd").unwrap();
    assert!(waveform.contains("out_1_data_model"));
    assert!(folder.read("both.gtkw").unwrap().contains("both.vcd\"\n"));

    folder.expect("cut.vcd --block switch --vcd both.vcd", 2, "truncated");
    assert_eq!(folder.read("both.vcd"), Some(waveform));
    folder.expect("good.vcd --block switch --vcd good.vcd", 2, "would be overwritten");
    assert_eq!(folder.read("good.vcd"), Some(dump()));
}
