//! The rows that say what links and buses are doing.

use crate::rig::{Folder, has};
use crate::waves::Waves;

fn waves(arguments: &str) -> Waves {
    let folder = Folder::new();
    folder.passes(&format!("run {arguments} --vcd a.vcd"));
    Waves::load(&folder, "a.vcd")
}

#[test]
fn a_remote_read_can_be_followed_from_bus_to_bus() {
    let waves = waves("remote-read");
    let read = "n0_READ_8B_node1023+0x100";
    let attempt = |status| [read.to_owned(), format!("{status}:{read}")];
    assert_eq!(
        waves.story("cluster_0.data_bus.transaction"),
        ["RELINQUISH_RETRY", "RELINQUISH_RETRY", "OK"].map(attempt).concat()
    );
    assert_eq!(waves.story("cluster_127.data_bus.transaction")[1], "OK:interface_READ_8B_node1023+0x100");
    let carriers = |label: &str| {
        waves
            .names()
            .iter()
            .filter(|name| name.ends_with("_message") && waves.story(&name[10..]).contains(&label.into()))
            .count()
    };
    // Each of 8 links has two ends.
    assert_eq!([carriers("m0_READ_0to127"), carriers("m0_READ_REPLY_127to0")], [16, 16]);
    let fields =
        |name| Vec::from_iter(waves.trace(name).into_iter().filter(|field| field != "IDLE")).join(" ");
    assert_eq!(
        fields("cluster_127.data_interface.rx_field"),
        format!("ROUTE SIZE SIZE TAG{}", " PREAMBLE".repeat(8))
    );
    assert_eq!(
        fields("cluster_0.data_interface.rx_field"),
        format!("ROUTE SIZE SIZE TAG{}", " DATA".repeat(8))
    );
}

#[test]
fn a_bus_names_each_kind_of_master_access_and_ending() {
    for (scenario, bus, label) in [
        ("remote-write", "cluster_0.data_bus", "VIA_NETWORK:n0_WRITE_"),
        ("remote-fetch", "cluster_0.instruction_bus", "_FETCH_32B_"),
        ("dma", "cluster_0.data_bus", "_control+"),
        ("dma", "cluster_0.instruction_bus", "OK:dma_READ_"),
        ("dead-memory", "cluster_1.data_bus", "BUS_ERROR:"),
        ("full-machine --set machine.clusters=1 --set traffic.accesses=2", "cluster_0.data_bus", "OK:io0.1_"),
    ] {
        has(
            &waves(&format!("{scenario} --trace '*.transaction'"))
                .story(&format!("{bus}.transaction"))
                .join(" "),
            label,
        );
    }
    let synchronous = waves("synchronous-bus").story("cluster_0.data_bus.transaction");
    assert!(
        synchronous.len() >= 4 && synchronous.chunks(2).all(|pair| pair[1] == format!("OK:{}", pair[0])),
        "{synchronous:?}"
    );
}

#[test]
fn bad_parity_shows_from_the_link_that_flips_it_onwards() {
    let waves = waves("parity-error --trace '*_message'");
    assert_eq!(waves.story("cluster_2.data_interface.tx_message"), ["m0_READ_2to5", "m1_READ_2to5"]);
    assert_eq!(
        waves.story("cluster_5.data_interface.rx_message"),
        ["m0_READ_2to5", "BAD_PARITY:m0_READ_2to5", "m1_READ_2to5"]
    );
    assert_eq!(waves.story("cluster_2.data_interface.rx_message"), ["m0_DAMAGED_5to2", "m1_READ_REPLY_5to2"]);
}

#[test]
fn a_misrouted_message_keeps_its_label() {
    let folder = Folder::new();
    let messages = "[{ at = 0, from = 3, to = 5, packets = 4 }, { at = 0, from = 3, to = 5, packets = 4 }]";
    folder.write("a.toml", format!("fabric = {{ ports = 8, messages = {messages} }}\nfault = {{ kind = 'flip', level = 0, line = 3, packet = 0, bit = 2 }}"));
    folder.shell("multiplus run a.toml --trace '*_message' --vcd a.vcd");
    let waves = Waves::load(&folder, "a.vcd");
    assert_eq!(waves.story("fabric.stage_2.switch_1.out_0_message"), ["BAD_PARITY:m0_3to5"]);
    assert_eq!(waves.story("fabric.stage_2.switch_1.out_1_message"), ["m1_3to5"]);
}

/// A fault that never hits has every packet followed, which tells messages apart in another way.
#[test]
fn labels_are_those_that_following_every_packet_gives_and_a_late_window_has_the_same() {
    let machine = "machine.clusters = 3\ntraffic = { accesses = 2, sizes = [8, 64], dma_size = 20 }";
    let fabric = "traffic = { load = 0.4, cycles = 300, packets = [4, 20] }\nfabric.ports = 8";
    for text in [
        machine.to_owned(),
        format!("{machine}\nfabric.clock_ratio = 4"),
        fabric.to_owned(),
        format!("{fabric}\nfabric.switching = 'circuit'"),
        format!("{fabric}\nfabric.switching = 'store-and-forward'\nfabric.fifo_depth = 20"),
    ] {
        let folder = Folder::new();
        folder.write("a.toml", &text);
        folder.write("b.toml", format!("{text}\nfault = {{ kind = 'bit-errors', rate = 0 }}"));
        let run =
            |file, more| folder.passes(&format!("run {file} --trace '*_message' --trace '*_field' {more}"));
        run("a.toml", "--vcd a.vcd");
        run("b.toml", "--vcd b.vcd");
        run("a.toml", "--vcd late.vcd --from 203");
        assert!(folder.read("a.vcd") == folder.read("b.vcd"), "{text}");
        assert!(folder.read("a.vcd").contains("sm3_") && !folder.read("a.vcd").contains("m?"), "{text}");
        let (whole, late) = (Waves::load(&folder, "a.vcd"), Waves::load(&folder, "late.vcd"));
        whole
            .names()
            .iter()
            .step_by(3)
            .for_each(|name| assert_eq!(whole.trace(&name[10..])[203..], late.trace(&name[10..]), "{name}"));
    }
}

#[test]
fn a_strict_vcd_has_no_strings_and_says_the_same() {
    let folder = Folder::new();
    folder.passes("run remote-write --vcd a.vcd");
    folder.passes("run remote-write --vcd strict.vcd --strict-vcd");
    let text = folder.read("strict.vcd");
    assert!(!text.contains("$var string") && !text.contains("\ns"));
    let [loose, strict] = ["a.vcd", "strict.vcd"].map(|name| Waves::load(&folder, name));
    for row in ["cluster_0.data_bus.transaction", "cluster_0.data_interface.tx_message"] {
        assert_eq!(loose.trace(row), strict.trace(row));
    }
    assert_eq!(strict.story("cluster_0.data_interface.tx_field")[..4], ["0x0", "0x1", "0x2", "0x3"]);
    has(&folder.read("strict.filters/Field.txt"), "1 ROUTE\n");
}

#[test]
fn chosen_words_of_memory_are_traced() {
    for more in ["", "--trace clk"] {
        let waves = waves(&format!("remote-read --trace-word 1023+0x104 {more}"));
        assert_eq!(waves.story("cluster_127.node_1023.memory.word_0x100"), ["0x0", "0x11223344556677"]);
    }
    Folder::new().refuses("run dma --vcd a.vcd --trace-word 999+0", &["node 999", "no such node"]);
}
