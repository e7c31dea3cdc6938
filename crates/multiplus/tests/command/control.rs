//! `[[force]]`, `[[memory]]` and `--dump-memory`.

use std::io::Read;

use crate::rig::{Folder, has};
use crate::waves::Waves;

const READ: &str = "machine.clusters = 2\ninterface.timeout = 2000\nmaster = { node = 0, ops = { op = 'read', node = 9, offset = 0x100, size = 8, label = 'x' } }";

fn forced(signal: &str, value: &str, time: &str) -> Folder {
    let folder = Folder::new();
    folder.write("a.toml", format!("{READ}\n[[force]]\nsignal = '{signal}'\nvalue = {value}\n{time}"));
    folder
}

#[test]
fn what_only_holds_things_up_shows_in_the_waveform_and_delays_the_run() {
    let cycles =
        |folder: &Folder| folder.passes("run a.toml --json --vcd a.vcd").json()["cycles"].as_u64().unwrap();
    let free = cycles(Folder::new().write("a.toml", READ));
    for signal in [
        "cluster_0.data_bus.grant",
        "cluster_0.data_bus.arbiter.grant",
        "cluster_0.node_0.data_master.request",
        "cluster_0.data_interface.tx_valid",
        "data_network.stage_0.switch_0.out_1_valid",
        "data_network.stage_0.switch_0.in_0_ready",
        "cluster_1.data_interface.rx_ready",
    ] {
        let folder = forced(signal, "0", "until = 400");
        assert!(cycles(&folder) > free + 300, "{signal}");
        let trace = Waves::load(&folder, "a.vcd").trace(signal);
        assert!(
            trace[..400].iter().all(|level| level == "0x0") && trace[400..].contains(&"0x1".into()),
            "{signal}"
        );
    }
}

#[test]
fn monitors_judge_what_follows() {
    for (signal, value, time, rule) in [
        ("cluster_0.data_bus.ack", "0", "from = 13\nuntil = 400", "four-phase"),
        ("cluster_0.data_bus.ack", "0", "", "expected-status"),
        ("cluster_0.data_bus.grant", "0", "", "bounded-latency"),
        ("cluster_0.data_bus.status", "'bus_error'", "", "expected-status"),
        ("cluster_1.node_9.memory.data_port.ad", "0xffffffffffffffff", "", "expected-status"),
        ("cluster_0.node_3.data_master.drive", "true", "from = 5", "one-driver"),
        ("cluster_1.data_interface.tx_valid", "1", "from = 5", "packet-conserved"),
    ] {
        let folder = forced(signal, value, time);
        assert_eq!(folder.ends(1, "run a.toml --json").json()["violation"]["rule"], rule, "{signal}");
    }
}

#[test]
fn a_forced_offer_must_be_held_too() {
    let full =
        "fabric = { ports = 2, fifo_depth = 4, messages = [{ at = 0, from = 0, to = 0, packets = 4 }] }";
    let stalled = "[[force]]\nsignal = 'fabric.stage_0.switch_0.out_0_ready'\nvalue = 0\nuntil = 300";
    let offer =
        "[[force]]\nsignal = 'fabric.stage_0.switch_0.in_0_valid'\nvalue = 1\nfrom = 100\nuntil = 103";
    let folder = Folder::new();
    folder.write("a.toml", format!("{full}\n{stalled}\n{offer}"));
    let violation = &folder.ends(1, "run a.toml --json").json()["violation"];
    assert_eq!((&violation["rule"], &violation["cycle"]), (&"link-hold".into(), &103.into()));
}

#[test]
fn a_force_after_the_end_is_not_checked() {
    let folder = forced("cluster_0.data_bus.ack", "0", "from = 100000");
    has(&folder.passes("run a.toml").out, "not checked: the force on `cluster_0.data_bus.ack`");
}

#[test]
fn a_force_that_cannot_apply_is_refused_at_its_line() {
    for (signal, value, words) in [
        ("cluster_0.data_bus.akc", "0", ["a.toml:5", "cluster_0.data_bus.ack"]),
        ("cluster_0.node_0.data_master.state", "0", ["a.toml:5", "request, address_strobe"]),
        ("cluster_0.data_bus.ack", "2", ["a.toml:6", "from 0 to 1"]),
        ("cluster_0.data_bus.ack", "'OK'", ["a.toml:6", "from 0 to 1"]),
        ("cluster_0.data_bus.status", "'RETRY'", ["a.toml:6", "RELINQUISH_RETRY"]),
        ("cluster_0.data_bus.status", "6", ["a.toml:6", "from 0 to 5"]),
        ("cluster_0.data_bus.status", "-1", ["a.toml:6", "not negative"]),
    ] {
        forced(signal, value, "").refuses("run a.toml", &words);
    }
}

fn preloaded(keys: &str, file: (&str, &[u8])) -> Folder {
    let folder = Folder::new();
    folder
        .write("sub/a.toml", format!("{READ}\n[[memory]]\nnode = 9\n{keys}"))
        .write(&format!("sub/{}", file.0), file.1);
    folder
}

#[test]
fn every_form_of_preload_gives_the_same_bytes() {
    let bytes = [0x1f, 0x8b, 0, 0x33, 0x44, 0x55, 0x66, 0x77];
    let packed = |bytes: &[u8]| {
        let mut all = Vec::new();
        flate2::read::GzEncoder::new(bytes, Default::default()).read_to_end(&mut all).unwrap();
        all
    };
    for (keys, file) in [
        ("offset = 0x100\ndata = '1f8b0033 44556677'", ("unused", &[][..])),
        ("offset = 0x100\nfile = 'a.bin'", ("a.bin", &bytes)),
        ("offset = 0x100\nfile = 'a'\nformat = 'binary'", ("a", &bytes)),
        ("offset = 0x100\nfile = 'a.bin.gz'", ("a.bin.gz", &packed(&bytes))),
        ("file = 'a.hex.GZ'", ("a.hex.GZ", &packed(b"@20 1f8b003344556677"))),
        ("file = 'a.hex'", ("a.hex", b"@100 1f 8b 0 33 // four\n44 55 /* and\n */ 66 77")),
        (
            "offset = 0xf8\nfile = 'A.MEM'",
            ("A.MEM", b"\xef\xbb\xbf@3\r\n4455_6677\r\n\r\n@2\t1F8B0033//\r\n"),
        ),
        ("offset = 0x100\nfile = 'a.dat'\nword_bytes = 2", ("a.dat", b"1f8b 33 4455 0x6677")),
    ] {
        let ran = preloaded(keys, file).passes("run sub/a.toml --json --check full");
        assert_eq!(ran.json()["labelled"]["x"], "1f8b003344556677", "{keys}");
    }
}

#[test]
fn a_preload_in_doubt_is_refused_with_its_place() {
    for (keys, text, words) in [
        ("file = 'a.hex'", "00\n1234", ["a.hex:2", "word_bytes"]),
        ("file = 'a.hex'\nword_bytes = 1", "00\n1234", ["a.hex:2", "does not fit"]),
        ("file = 'a.hex'", "00\n\n1x", ["a.hex:3", "an x or a z"]),
        ("file = 'a.hex'", ":020000040000FA", ["a.hex:1", "Intel HEX"]),
        ("file = 'a.hex'", "00 /* 11", ["a.hex:1", "never ends"]),
        ("file = 'a.hex'", "@ffffffffffffffffff 00", ["a.hex:1", "beyond"]),
        ("file = 'a.hex'", "// none", ["a.toml:4", "no bytes"]),
        ("file = 'a.image'", "", ["a.toml:6", "binary or text"]),
        ("file = 'b.bin'", "", ["a.toml:6", "cannot be read"]),
        ("offset = 0x3ffffff\ndata = '0102'", "", ["a.toml:4", "64 MiB"]),
        ("data = '01'\nfile = 'a.hex'", "", ["a.toml:", "`data` or from a `file`"]),
    ] {
        preloaded(keys, ("a.hex", text.as_bytes())).refuses("run sub/a.toml", &words);
    }
}

#[test]
fn a_dump_has_the_memory_after_the_run_and_loads_again() {
    let folder = Folder::new();
    folder.passes("run remote-read --dump-memory 1023=sub.hex --dump-memory node1023+0x102:3=part.bin --dump-memory 1023=all.bin");
    assert_eq!(
        (&folder.contents()["part.bin"][..], folder.contents()["all.bin"].len()),
        (&[0x22, 0x33, 0x44][..], 0x108)
    );
    has(&folder.read("sub.hex"), "\n@0000100 00 11 22 33 44 55 66 77\n");
    folder.write("a.toml", format!("{READ}\nmemory = {{ node = 9, file = 'sub.hex' }}"));
    assert_eq!(folder.passes("run a.toml --json").json()["labelled"]["x"], "0011223344556677");
    folder.refuses("run a.toml --dump-memory 9=sub.hex", &["is an input"]);
    folder.refuses("run a.toml --dump-memory 99=b.hex", &["no such node"]);
    folder.refuses("run header-shift --dump-memory 0=b.hex", &["no such node"]);
}
