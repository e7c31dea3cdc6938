// A node's memory, with a port to its processor and a slave on each bus: docs/hardware/machine.md.
module multiplus_memory #(
    parameter SYNC_STAGES = 2,
    parameter RAM_BITS    = 13
) (
    input         clk,
    input         rst,
    input  [31:0] watchdog,
    input  [31:0] slowdown,  // the wait states that a fault asks for
    // The processor, as the client of a master sees it.
    input         access,
    input  [63:0] word,
    output        finished,
    output [ 2:0] status,
    output [ 3:0] next_beat,
    input  [63:0] write_data,
    output        load,
    output [ 3:0] beat,
    output [63:0] read_data,
    // The buses: bit 0 is the data bus, and bit 1 the instruction bus. A memory's status is always OK.
    input  [ 1:0] address_strobe,
    input  [ 1:0] data_strobe,
    output [ 1:0] selected,
    output [ 1:0] ack,
    input  [63:0] data_bus_ad,
    input  [63:0] instruction_bus_ad,
    output [63:0] data_ad,
    output [63:0] instruction_ad
);
  `include "multiplus_bus.vh"

  wire dead = slowdown != 0 && slowdown > watchdog - 2 * SYNC_STAGES - 3;
  wire [31:0] wait_states = dead ? 0 : slowdown;

  wire node_transfer, node_commit, data_answer, instruction_answer;
  wire [63:0] data_word, instruction_word, data_moved, instruction_moved;
  wire [3:0] data_beat, instruction_beat;
  wire [2:0] unused_data_status, unused_instruction_status;

  assign load = node_commit && word[READ_AT];

  // Nothing in the machine reads these. They show a bus port's commits in waveforms.
  /* verilator lint_off UNUSED */
  reg data_commit, instruction_commit;
  /* verilator lint_on UNUSED */
  always @(posedge clk) begin
    data_commit <= !rst && data_answer;
    instruction_commit <= !rst && instruction_answer;
  end

  multiplus_node_port node_port (
      .clk(clk), .rst(rst), .watchdog(watchdog), .wait_states(wait_states), .dead(dead),
      .request(access), .word(word), .transfer(node_transfer), .beat(next_beat),
      .commit(node_commit), .commit_beat(beat), .finished(finished), .status(status)
  );
  multiplus_slave data_port (
      .clk(clk), .rst(rst), .wait_states(wait_states), .dead(dead),
      .answer(data_answer), .word(data_word), .beat(data_beat), .answer_status(OK), .read_data(data_moved),
      .address_strobe(address_strobe[0]), .data_strobe(data_strobe[0]), .bus_ad(data_bus_ad),
      .selected(selected[0]), .ack(ack[0]), .status(unused_data_status), .ad(data_ad)
  );
  multiplus_slave instruction_port (
      .clk(clk), .rst(rst), .wait_states(wait_states), .dead(dead),
      .answer(instruction_answer), .word(instruction_word), .beat(instruction_beat),
      .answer_status(OK), .read_data(instruction_moved),
      .address_strobe(address_strobe[1]), .data_strobe(data_strobe[1]), .bus_ad(instruction_bus_ad),
      .selected(selected[1]), .ack(ack[1]), .status(unused_instruction_status), .ad(instruction_ad)
  );
  multiplus_storage #(.RAM_BITS(RAM_BITS)) storage (
      .clk(clk),
      .transfer_0(node_transfer), .word_0(word), .beat_0(next_beat),
      .data_0(write_data), .moved_0(read_data),
      .transfer_1(data_answer), .word_1(data_word), .beat_1(data_beat),
      .data_1(data_bus_ad), .moved_1(data_moved),
      .transfer_2(instruction_answer), .word_2(instruction_word), .beat_2(instruction_beat),
      .data_2(instruction_bus_ad), .moved_2(instruction_moved)
  );
endmodule
