//! What signals do to a command and its files.

use std::io::{self, Read};
use std::process::Child;

use crate::rig::{Folder, has};

fn send(signal: &str, to: &Child) {
    assert_eq!(Folder::new().shell(&format!("kill -{signal} {}", to.id())).status, 0);
}

#[test]
fn an_interrupt_finishes_the_files() {
    for signal in ["INT", "TERM", "HUP"] {
        let folder = Folder::new();
        let run = folder.start_endless("env --default-signal", "--vcd a.vcd --fst a.fst --usage u.csv.gz");
        // Until its rows are read it cannot end, so it gets both signals.
        folder.shell(&format!("kill -{signal} {0}; kill -{signal} {0}", run.id()));
        let output = run.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(130));
        let out = String::from_utf8(output.stdout).unwrap();
        has(&out, "stopped before its end");
        let cycles: u64 =
            out.split("FAILED after ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
        for name in ["a.vcd", "a.fst"] {
            assert_eq!(
                wellen::simple::read(folder.path(name)).unwrap().time_table().last(),
                Some(&(cycles * 40))
            );
        }
        let names = folder.names(".").join(" ");
        assert_eq!(names, "a.filters a.fst a.fst.gtkw a.fst.sucl a.gtkw a.sucl a.vcd u.csv.gz");
        assert!(!folder.unpack("u.csv.gz").is_empty());
    }
}

#[test]
fn under_nohup_a_run_outlives_a_hang_up_and_still_ends_tidily_when_asked() {
    let folder = Folder::new();
    let mut run = folder.start_endless("nohup", "--vcd a.vcd --to 0");
    send("HUP", &run);
    // Far more than its buffers hold.
    let rows = io::copy(&mut run.stdout.as_mut().unwrap().take(1 << 20), &mut io::sink());
    assert_eq!(rows.unwrap(), 1 << 20);
    send("TERM", &run);
    assert_eq!(run.wait_with_output().unwrap().status.code(), Some(130));
    assert_eq!(folder.names("."), ["a.gtkw", "a.sucl", "a.vcd"]);
}

#[test]
fn every_command_that_catches_signals_leaves_an_ignored_hang_up_ignored() {
    let endless = "fabric-1024 --set fabric.ports=8 --set traffic.cycles=1000000000000";
    for line in [
        format!("explain {endless} --slowest"),
        format!("sweep {endless} --out out"),
        "study switching --jobs 1 --out out".into(),
    ] {
        let folder = Folder::new();
        let mut child = folder.command(&format!("exec nohup multiplus {line}")).spawn().unwrap();
        let process = format!("/proc/{}/status", child.id());
        let is_among = |signal: u32, set: &str| {
            let status = std::fs::read_to_string(&process).unwrap();
            let bits = status.split(set).nth(1).unwrap().split_whitespace().next().unwrap();
            status.starts_with("Name:\tmultiplus")
                && u64::from_str_radix(bits, 16).unwrap() >> (signal - 1) & 1 == 1
        };
        let (hang_up, terminate) = (1, 15);
        while !is_among(terminate, "SigCgt:") {
            assert_eq!(child.try_wait().unwrap(), None, "{line}");
            std::thread::yield_now();
        }
        let is_ignored = is_among(hang_up, "SigIgn:");
        child.kill().and_then(|()| child.wait()).unwrap();
        assert!(is_ignored, "{line}");
    }
}

#[test]
fn what_a_kill_leaves_is_in_sight_and_the_next_run_removes_it_but_not_a_live_runs() {
    let folder = Folder::new();
    folder.write("a.vcd", "old").write("mine.partial", "mine");
    let live = folder.start_endless("", "--vcd live.vcd");
    let before = folder.names(".");
    let mut killed = folder.start_endless("", "--vcd a.vcd --fst .a.fst --report r.html");
    killed.kill().and_then(|()| killed.wait()).unwrap();
    let left = folder.names(".");
    assert_eq!((before.len(), left.len(), folder.read("a.vcd").as_str()), (3, 6, "old"));
    assert!(left.iter().all(|name| !name.starts_with('.')), "{left:?}");

    folder.passes("run header-shift --log z.csv");
    assert_eq!(folder.names("."), [&before[..], &["z.csv".into()]].concat());
    send("INT", &live);
    assert_eq!(live.wait_with_output().unwrap().status.code(), Some(130));
    assert_eq!(folder.names(".").join(" "), "a.vcd live.gtkw live.sucl live.vcd mine.partial z.csv");
}

#[test]
fn runs_that_start_together_in_one_folder_take_nothing_from_each_other() {
    let folder = Folder::new();
    let line = "seq 60 | xargs -P 12 -I N multiplus run header-shift --log N.csv --fst same.fst";
    let ran = folder.shell(line);
    assert_eq!((ran.status, folder.names(".").len()), (0, 64), "{}{:?}", ran.err, folder.names("."));
}
