// The interface as a slave, and its transmit memory: docs/hardware/interface.md.
module multiplus_acceptor #(
    parameter CLUSTERS = 2
) (
    input             clk,
    input             rst,
    // The bus.
    input             address_strobe,
    input             data_strobe,
    input      [63:0] bus_ad,
    output            selected,
    output            ack,
    output     [ 2:0] status,
    output     [63:0] ad,
    // The slots.
    input      [10:0] slots_pending,
    input      [10:0] slots_finished,
    input      [32:0] slot_statuses,
    output reg [ 1:0] command,
    output     [63:0] word,
    // The reply RAM gives this beat of the word's module.
    output     [ 3:0] beat,
    input      [63:0] reply_data,
    // The serialiser, and its ports on the transmit memory.
    input             sending,
    input      [ 3:0] sending_module,
    input      [ 3:0] sending_beat,
    output     [63:0] sending_word,
    output     [63:0] sending_data
);
  `include "multiplus_bus.vh"
  `include "multiplus_interface.vh"
  localparam [31:0] PRESENT = CLUSTERS;

  reg [63:0] words[0:SLOTS-1], data[0:16*SLOTS-1];
  reg [63:0] read_data;
  reg [2:0] answer_status;
  reg [1:0] next_command;
  reg store;
  wire answer;

  wire [3:0] module_id = word[MODULE_AT+:4];
  wire [2:0] slot_status = slot_statuses[3*module_id+:3];

  assign sending_word = words[sending_module];
  assign sending_data = data[{sending_module, sending_beat}];

  multiplus_slave slave (
      .clk(clk), .rst(rst), .wait_states(32'd0), .dead(1'b0),
      .answer(answer), .word(word), .beat(beat), .answer_status(answer_status), .read_data(read_data),
      .address_strobe(address_strobe), .data_strobe(data_strobe), .bus_ad(bus_ad),
      .selected(selected), .ack(ack), .status(status), .ad(ad)
  );

  always @* begin
    answer_status = RELINQUISH_RETRY;
    next_command = NONE;
    store = 0;
    if (answer) begin
      if (module_id > DMA_MODULE || {1'b0, word[CLUSTER_AT+:7]} >= PRESENT[7:0]) answer_status = BUS_ERROR;
      else if (slots_finished[module_id]) begin
        answer_status = slot_status;
        if (slot_status != OK || is_last(word, beat)) next_command = COLLECT;
      end else if (!slots_pending[module_id]) begin
        store = !(sending && sending_module == module_id);
        next_command = store && (word[READ_AT] || is_last(word, beat)) ? ACCEPT : OPEN;
        if (store && !word[READ_AT]) answer_status = is_last(word, beat) ? VIA_NETWORK : OK;
      end
    end
  end

  always @(posedge clk) begin
    command <= rst ? NONE : next_command;
    if (answer) read_data <= reply_data >> lane_shift(word) & lanes(word);
    if (store) begin
      words[module_id] <= word;
      // Stored from its first byte, as it is sent.
      data[{module_id, beat}] <= bus_ad << lane_shift(word);
    end
  end
endmodule
