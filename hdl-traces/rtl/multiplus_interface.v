// The network interface of one bus: docs/hardware/interface.md. Control inputs are synchronised.
module multiplus_interface #(
    parameter CLUSTERS      = 2,
    parameter RECEIVE_SLOTS = 11 * CLUSTERS
) (
    input         clk,
    input         rst,
    // Settings, which must not change after reset.
    input  [31:0] retry_wait,
    input  [31:0] watchdog,
    input  [31:0] timeout,
    input  [15:0] receive_slots,
    input         stall_when_full,
    // Slave 8.
    input         seen_address_strobe,
    input         seen_data_strobe,
    output        selected,
    output        ack,
    output [ 2:0] status,
    // Master 15.
    output        request,
    input         seen_grant,
    output        address_strobe,
    output        data_strobe,
    input         seen_ack,
    // The shared lines, and what it drives on them.
    input  [63:0] bus_ad,
    input  [ 2:0] bus_status,
    output [63:0] ad,
    // The outcomes of posted writes, by module.
    output [10:0] done,
    output [32:0] done_statuses,
    input  [10:0] done_ack,
    // The network.
    output        tx_valid,
    output [ 8:0] tx_data,
    input         tx_ready,
    input         rx_valid,
    input  [ 8:0] rx_data,
    output        rx_ready
);
  `include "multiplus_bus.vh"
  `include "multiplus_interface.vh"
  localparam STAGES = CLUSTERS > 2 ? $clog2(CLUSTERS) : 1;
  localparam SLOT_BITS = RECEIVE_SLOTS > 1 ? $clog2(RECEIVE_SLOTS) : 1;

  wire [63:0] slave_ad, master_ad;
  assign ad = slave_ad | master_ad;

  wire [1:0] command;
  wire [63:0] word, collected_data;
  wire [3:0] collected_beat;
  wire [10:0] pending, finished, queued, epochs;
  wire [32:0] kinds;

  wire sending;
  wire [3:0] sending_module, sending_beat;
  wire [63:0] sending_word, sending_data;

  wire ask, awaited, arrived;
  wire [6:0] asked_source;
  wire [7:0] asked_tag;
  wire [3:0] asked_size;
  wire [2:0] outcome;

  wire [15:0] received, served, replied;
  wire [SLOT_BITS-1:0] oldest;
  wire [3:0] oldest_beat;
  wire [19:0] oldest_header;
  wire [63:0] oldest_word, oldest_data;

  wire [6:0] reply_peer;
  wire [7:0] reply_tag;
  wire [3:0] reply_code;
  wire [63:0] reply_data;

  multiplus_acceptor #(.CLUSTERS(CLUSTERS)) acceptor (
      .clk(clk), .rst(rst),
      .address_strobe(seen_address_strobe), .data_strobe(seen_data_strobe), .bus_ad(bus_ad),
      .selected(selected), .ack(ack), .status(status), .ad(slave_ad),
      .slots_pending(pending), .slots_finished(finished), .slot_statuses(done_statuses),
      .command(command), .word(word), .beat(collected_beat), .reply_data(collected_data),
      .sending(sending), .sending_module(sending_module), .sending_beat(sending_beat),
      .sending_word(sending_word), .sending_data(sending_data)
  );
  multiplus_slots slots (
      .clk(clk), .rst(rst), .timeout(timeout), .command(command), .word(word),
      .sending(sending), .sending_module(sending_module), .done_ack(done_ack),
      .ask(ask), .reply_source(asked_source), .reply_tag(asked_tag), .reply_code(asked_size),
      .awaited(awaited), .arrived(arrived), .outcome(outcome),
      .pending(pending), .finished(finished), .status(done_statuses), .epoch(epochs), .kind(kinds),
      .queued(queued), .done(done)
  );
  multiplus_serialiser serialiser (
      .clk(clk), .rst(rst), .tx_valid(tx_valid), .tx_data(tx_data), .tx_ready(tx_ready),
      .accept(command == ACCEPT), .accept_module(word[MODULE_AT+:4]),
      .queued(queued), .epochs(epochs), .kinds(kinds), .sending(sending),
      .module_id(sending_module), .beat(sending_beat),
      .word(sending_word), .transaction_data(sending_data), .reply_data(reply_data),
      .served(served), .replied(replied),
      .reply_peer(reply_peer), .reply_tag(reply_tag), .reply_code(reply_code)
  );
  multiplus_deserialiser #(.STAGES(STAGES), .RECEIVE_SLOTS(RECEIVE_SLOTS)) deserialiser (
      .clk(clk), .rst(rst), .receive_slots(receive_slots), .stall_when_full(stall_when_full),
      .rx_valid(rx_valid), .rx_data(rx_data), .rx_ready(rx_ready),
      .ask(ask), .source(asked_source), .asked_tag(asked_tag), .size(asked_size),
      .awaited(awaited), .arrived(arrived), .outcome(outcome),
      .reply_module(word[MODULE_AT+:4]), .reply_beat(collected_beat), .reply_data(collected_data),
      .received(received), .served(served), .oldest(oldest), .oldest_beat(oldest_beat),
      .oldest_header(oldest_header), .oldest_word(oldest_word), .oldest_data(oldest_data)
  );
  multiplus_server #(.SLOT_BITS(SLOT_BITS)) server (
      .clk(clk), .rst(rst), .retry_wait(retry_wait), .watchdog(watchdog), .receive_slots(receive_slots),
      .received(received), .served(served), .oldest(oldest), .oldest_beat(oldest_beat),
      .oldest_header(oldest_header), .oldest_word(oldest_word), .oldest_data(oldest_data),
      .replied(replied), .reply_peer(reply_peer), .reply_tag(reply_tag), .reply_code(reply_code),
      .reply_beat(sending_beat), .reply_data(reply_data),
      .request(request), .grant(seen_grant), .address_strobe(address_strobe), .data_strobe(data_strobe),
      .ack(seen_ack), .ad(master_ad), .bus_ad(bus_ad), .bus_status(bus_status)
  );
endmodule
