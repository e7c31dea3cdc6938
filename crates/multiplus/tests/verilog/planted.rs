//! Each planted bug is caught under a fitting rule, with a short stimulus that shows it again.

use crate::rig::{Folder, each};

/// What is wrong, the rules that fit, and a file of the twin with the text to change in it.
type Bug = (&'static str, &'static str, &'static str, &'static str, &'static str);

#[rustfmt::skip]
const SWITCH: &[Bug] = &[
    ("recomputes parity", "route-shift", "switch_output.v", "packet[WIDTH] ^ packet[0] ^ owner", "~^{owner, packet[WIDTH-1:1]}"),
    ("mends the parity of data", "packet-conserved", "switch_output.v", "shifted : packet", "shifted : {~^packet[7:0], packet[7:0]}"),
    ("votes two of four", "route-shift switch-route no-interleave packet-conserved switch-progress", "message.vh", "| b[7:4] & b[3:0] & (a[7:4] | a[3:0])", "| b[7:4] & b[3:0]"),
    ("has one wrong length", "route-shift switch-route no-interleave packet-conserved switch-progress", "message.vh", "8'd76", "8'd74"),
    ("has fixed priority", "switch-fairness", "switch_output.v", "{prefer, !prefer}", "2'b01"),
    ("overflows", "link-hold packet-conserved", "fifo.v", "CAPACITY = DEPTH", "CAPACITY = DEPTH + 1"),
    ("swaps its outputs", "switch-route", "switch.v", "= {in_1_data[0], in_0_data[0]}", "= ~{in_1_data[0], in_0_data[0]}"),
    ("takes a gap for a packet", "packet-conserved", "switch_output.v", "|(owned_by & in_valid)", "(|(owned_by & in_valid) || state == SIZE_2)"),
    ("waits for ready", "switch-progress", "fifo.v", "valid = count != 0", "valid = count != 0 && ready"),
    ("does not reset a pointer", "route-shift packet-conserved", "fifo.v", "tail  <= 0;", ""),
    ("clears its count only at power-up", "packet-conserved", "fifo.v", "count <= 0;\n    end", "if ($time < 100) count <= 0;\n    end"),
    ("gives up after a long stall", "link-hold", "fifo.v", "  always @(posedge clk)\n    if (rst)", "  reg [11:0] age;\n always @(posedge clk) age <= rst || !valid || ready ? 0 : age + 1;\n always @(posedge clk) if (rst || &age)"),
    ("wears out", "route-shift", "switch_output.v", "  wire [WIDTH:0] pushed = state == ROUTE ? shifted", "  reg [13:0] n;\n always @(posedge clk) n <= rst ? 0 : n + (crosses && state == ROUTE);\n wire [WIDTH:0] pushed = state == ROUTE && !(&n) ? shifted"),
];

#[rustfmt::skip]
const ARBITER: &[Bug] = &[
    ("has fixed priority", "arbiter-fairness", "arbiter.v", "upper != 0 ? upper & -upper : all & -all", "all & -all"),
    ("grants several", "arbiter-grant", "arbiter.v", "upper & -upper", "upper"),
    ("pre-empts", "arbiter-grant", "arbiter.v", "(request & grant) == 0", "(request & grant) == 0 || request[3] && grant[12]"),
    ("parks", "arbiter-progress", "arbiter.v", "(request == 0) grant <= 0;", "(request == 0) grant <= grant;"),
    ("forgets module 13", "arbiter-progress arbiter-fairness", "arbiter.v", "grant <= choose(request, request & 16'hffff << first)", "grant <= 16'hdfff & choose(request, request & 16'hffff << first)"),
    ("does not reset its grant", "arbiter-grant", "arbiter.v", "      grant <= 0;\n      first", "      first"),
    ("cuts a long tenure short", "arbiter-grant", "arbiter.v", "  always @(posedge clk)\n    if (rst)", "  reg [9:0] age;\n always @(posedge clk) age <= rst || (request & grant) == 0 ? 0 : age + 1;\n always @(posedge clk) if (rst || &age)"),
];

#[rustfmt::skip]
const INTERFACE: &[Bug] = &[
    ("ignores the epoch", "no-late-reply access-outcome", "slots.v", "&& epoch[reply_module] == reply_tag[4]", ""),
    ("ignores the source", "no-late-reply access-outcome", "slots.v", "&& peer[7*reply_module+:7] == reply_source", ""),
    ("never flips the epoch", "message-intact", "slots.v", "epoch ^ expired", "epoch"),
    ("times out early", "access-outcome", "slots.v", "now + timeout", "now + timeout - 20"),
    ("has a timer of 16 bits", "access-outcome", "slots.v", "deadline[m] == now", "deadline[m][15:0] == now[15:0]"),
    ("performs damaged transactions", "commit-once", "server.v", "sound = !damaged &&", "sound ="),
    ("hides a bus error", "message-intact", "server.v", "status == OK ? reply_to(kind) : KIND_REFUSED", "reply_to(kind)"),
    ("accepts an absent cluster", "access-outcome", "acceptor.v", ">= PRESENT[7:0]", "> PRESENT[7:0]"),
    ("ignores `tx_ready`", "link-hold", "serialiser.v", "else if (tx_ready)", "else"),
    ("overruns its receive memory", "commit-once one-reply message-intact", "deserialiser.v", "served < receive_slots", "served <= receive_slots"),
    ("does not reset which writes are posted", "access-outcome four-phase", "slots.v", "posted <= 0;", ""),
    ("ends `done` by itself", "four-phase", "slots.v", "posted & done_ack", "posted"),
];

fn caught(block: &str, bugs: &[Bug]) {
    each(bugs, |&(what, rules, file, old, new)| {
        let (folder, verify) =
            (Folder::new(), format!("multiplus verify rtl/multiplus_{block}.v --block {block} --json"));
        folder.edit(&format!("rtl/multiplus_{file}"), old, new);
        let ran = folder.run(&format!("{verify} --out out"));
        let complaint =
            |fault: &str| Err(format!("the {block} that {what} {fault}:\n{:.1500}{}", ran.out, ran.err));
        if ran.status != 1 {
            return complaint("is not caught");
        }
        let (violation, steps) =
            (ran.json()["violation"].clone(), ran.json()["stimulus"].as_array().unwrap().len());
        println!(
            "{block} {what}: {} at {} in cycle {}, {steps} steps",
            violation["rule"], violation["pin"], violation["cycle"]
        );
        if !rules.split(' ').any(|rule| violation["rule"] == rule)
            || !["pin", "expected", "actual"].iter().all(|key| violation[key].is_string())
        {
            complaint("is not laid to a fitting rule and a pin")
        } else if steps > 12 && what != "wears out" {
            complaint("is not shrunk")
        } else if folder.run(&format!("{verify} --stimulus out/stimulus.toml")).json()["violation"]
            != violation
        {
            complaint("is not shown again")
        } else {
            Ok(())
        }
    });
}

#[test]
fn bugs_in_a_switch_are_caught() {
    caught("switch", SWITCH);
}

#[test]
fn bugs_in_an_arbiter_are_caught() {
    caught("arbiter", ARBITER);
}

#[test]
fn bugs_in_an_interface_are_caught() {
    caught("interface", INTERFACE);
}
