//! Outputs are whole or untouched, whatever ends the run.

use std::fs;
use std::io::{self, Read};
use std::os::unix::fs::{PermissionsExt, symlink};

use crate::rig::{ENDLESS, Folder, has};

#[test]
fn a_failed_start_leaves_outputs_as_they_were() {
    let folder = Folder::new();
    for name in ["a.csv", "a.vcd", "a.gtkw", "a.sucl", "b.fst", "d.filters", "d.plots"] {
        folder.write(name, "old");
    }
    for (more, cause) in [
        ("--set seed=x", "`seed` must be"),
        ("--trace nothing", "matches no signal"),
        ("--fst none/b.fst", "none/b.fst: cannot be written: No such file"),
        ("--fst d.fst", "d.filters: cannot be written"),
        ("--fst b.fst --coverage .", "cannot be written"),
        ("--coverage new/", "new/: cannot be written"),
        ("--report d.html", "d.plots: cannot be written"),
        ("--usage ./a.csv", "written twice"),
    ] {
        folder.refuses(&format!("run dma --log a.csv --vcd a.vcd {more}"), &[cause]);
    }
    folder.refuses("run dma --log /dev/stdout --vcd /dev/stdout", &["written twice"]);
}

#[test]
fn no_output_goes_over_an_input() {
    let folder = Folder::new();
    folder.write("a.sucl", "[fabric]\nports = 2\nmessages = 'm.csv'").write("m.csv", "at,from,to,packets\n");
    symlink("m.csv", folder.path("soft")).unwrap();
    symlink(".", folder.path("here")).unwrap();
    fs::hard_link(folder.path("m.csv"), folder.path("hard")).unwrap();
    for output in ["--log m.csv", "--log soft", "--vcd hard", "--fst here/a.sucl", "--coverage m.csv"] {
        folder.refuses(&format!("run a.sucl {output}"), &["is an input"]);
    }
}

#[test]
fn a_name_that_ends_in_gz_gets_gzip() {
    let folder = Folder::new();
    let outputs =
        [("log", "l.csv"), ("vcd", "w.vcd"), ("usage", "u.csv"), ("report", "r.html"), ("coverage", "c")];
    for ending in ["", ".gz", ".GZ"] {
        let flags: String = outputs.iter().map(|(flag, name)| format!(" --{flag} {name}{ending}")).collect();
        folder.passes(&format!("run dma --relative-view{flags}"));
        has(&folder.read("w.gtkw"), &format!("[dumpfile] \"w.vcd{ending}\""));
        for (_, name) in outputs.iter().filter(|_| !ending.is_empty()) {
            assert!(folder.unpack(&format!("{name}{ending}")) == folder.read(name), "{name}{ending}");
        }
    }
    assert_eq!(folder.names(".").len(), 3 * outputs.len() + ["w.gtkw", "w.sucl", "r.plots"].len());
    folder.passes("explain dma --slowest --vcd e.vcd.gz --fst e.fst --relative-view");
    has(&folder.unpack("e.vcd.gz"), "$enddefinitions");
    has(&folder.read("e.gtkw"), "[dumpfile] \"e.vcd.gz\"");
    has(&folder.read("e.fst.gtkw"), "[dumpfile] \"e.fst\"");
}

#[test]
fn a_name_that_promises_another_format_is_refused() {
    let folder = Folder::new();
    for (arguments, advice) in [
        ("run dma --vcd a.FST", "use --fst"),
        ("run dma --vcd a.fst.gz", "use --fst"),
        ("run dma --fst a.Vcd.GZ", "use --vcd"),
        ("run dma --fst a.fst.gz", "end it in .fst"),
        ("run dma --fst a.gz", "end it in .fst"),
        ("run dma --vcd a.vcd.zst", "end it in .vcd.gz"),
        ("run dma --vcd a.vcd.gz.gz", "end it in .vcd.gz"),
        ("run dma --vcd a.gtkw", "end it in .vcd"),
        ("run dma --vcd .ghw", "end it in .vcd"),
        ("run dma --log a.Json", "end it in .csv"),
        ("run dma --log a.tsv.gz", "end it in .csv"),
        ("run dma --coverage a.html", "end it in .cov"),
        ("run dma --usage a.XLSX", "end it in .csv"),
        ("run dma --report a.pdf", "end it in .html"),
        ("run dma --report a.csv", "end it in .html"),
        ("explain dma --slowest --vcd a.json", "end it in .vcd"),
    ] {
        folder.refuses(arguments, &[arguments.rsplit(' ').next().unwrap(), "is named as", advice]);
    }
    folder.passes("run dma --vcd a.VCD --fst b --usage load0.3 --report r.HTM --log a.txt");
}

#[test]
fn an_output_keeps_its_link_and_its_permissions() {
    let folder = Folder::new();
    folder.write("real.csv", "old");
    fs::set_permissions(folder.path("real.csv"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("real.csv", folder.path("a.csv")).unwrap();
    folder.passes("run header-shift --log a.csv");
    assert_eq!(folder.rows("real.csv"), [["2", "3", "5", "6", "3", "13"]]);
    assert_eq!(fs::metadata(folder.path("real.csv")).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn a_log_on_redirected_standard_output_is_not_written_over() {
    let folder = Folder::new();
    folder.passes("run header-shift --log /dev/stdout > all.txt");
    assert!(
        folder
            .read("all.txt")
            .starts_with("at,from,to,packets,injected,delivered\n2,3,5,6,3,13\nheader-shift")
    );
}

#[test]
fn a_full_disk_is_an_error_and_ends_even_an_endless_run() {
    let folder = Folder::new();
    for arguments in
        ["list >", "signals dma >", "run dma >", "run dma --log", "run dma --vcd", "run dma --coverage"]
    {
        folder.refuses(&format!("{arguments} /dev/full"), &["No space left"]);
    }
    for flag in ["--log", "--vcd"] {
        folder.refuses(&format!("{ENDLESS} {flag} /dev/full"), &["/dev/full: cannot be written"]);
    }
    // A limit on the size of files stands in for a disk that fills.
    let before = folder.write("a.out", "old").write("a.out.gz", "old").contents();
    for (flag, name) in [("--log", "a.out"), ("--vcd", "a.out"), ("--fst", "a.out"), ("--vcd", "a.out.gz")] {
        let run = "multiplus run full-machine --set machine.clusters=2";
        let ran = folder.shell(&format!("trap '' XFSZ; ulimit -f 8; {run} {flag} {name}"));
        assert_eq!(ran.status, 2, "{ran:?}");
        has(&ran.err, &format!("{name}: cannot be written"));
        assert!(folder.contents() == before, "{flag}: {:?}", folder.contents().keys());
    }
}

#[test]
fn a_closed_pipe_is_quiet_and_is_never_taken_for_a_pass() {
    let folder = Folder::new();
    for (status, arguments) in [
        (0, "list"),
        (0, "signals dma"),
        (0, "run dma"),
        (1, "run dma --set max_cycles=5"),
        (141, &format!("{ENDLESS} --log /dev/stdout --vcd a.vcd")),
        (141, &format!("{ENDLESS} --vcd /dev/stdout")),
    ] {
        let (_, writer) = io::pipe().unwrap();
        let output = folder.command(&format!("multiplus {arguments}")).stdout(writer).output().unwrap();
        let err = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "{arguments}: {err}");
        assert!(err.lines().all(|line| line.contains("wall time")), "{err}");
        assert!(folder.contents().is_empty());
    }
}

#[test]
fn memory_does_not_grow_with_the_trace() {
    let folder = Folder::new();
    let mut child =
        folder.command(&format!("exec multiplus {ENDLESS} --trace '*' --vcd /dev/stdout")).spawn().unwrap();
    let (mut out, status) = (child.stdout.take().unwrap(), format!("/proc/{}/status", child.id()));
    assert_eq!(io::copy(&mut out.by_ref().take(60 << 20), &mut io::sink()).unwrap(), 60 << 20);
    let status = fs::read_to_string(status).unwrap();
    let peak_kib: u64 =
        status.split("VmHWM:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap();
    drop(out);
    child.wait().unwrap();
    assert!(peak_kib < 30 << 10, "{peak_kib} KiB");
}
