// A node or an I/O processor: its core, its processor, a master on each bus, and a node's memory.
// Two-bit ports have the data bus in bit 0 and the instruction bus in bit 1.
module multiplus_member #(
    parameter HAS_MEMORY  = 1,
    parameter SYNC_STAGES = 2,
    parameter RAM_BITS    = 13
) (
    input         clk,
    input         rst,
    input  [ 6:0] cluster,
    input  [ 3:0] module_id,
    input  [31:0] retry_wait,
    input  [31:0] watchdog,
    // Its masters.
    output [ 1:0] request, address_strobe, data_strobe, done_ack,
    input  [ 1:0] seen_grant, seen_ack, seen_done,
    input  [ 2:0] data_done_status, instruction_done_status,
    // Its memory's slaves.
    /* verilator lint_off UNUSED */
    input  [31:0] slowdown,
    input  [ 1:0] seen_address_strobe, seen_data_strobe,
    /* verilator lint_on UNUSED */
    output [ 1:0] selected, ack,
    // The shared lines, and what it drives on them.
    input  [63:0] data_bus_ad, instruction_bus_ad,
    input  [ 2:0] data_bus_status, instruction_bus_status,
    output [63:0] data_ad, instruction_ad
);
  wire start, start_bus, done;
  wire [63:0] start_word, word, write_data;
  wire [2:0] status;
  wire [31:0] retries;

  wire local_access, data_access, instruction_access;
  wire local_finished, data_finished, instruction_finished;
  wire local_load, data_load, instruction_load;
  wire [2:0] local_status, data_status, instruction_status;
  wire [3:0] local_next_beat, data_next_beat, instruction_next_beat, local_beat, data_beat, instruction_beat;
  wire [31:0] data_retries, instruction_retries;
  wire [63:0] local_read, data_read, instruction_read;
  wire [63:0] data_master_ad, instruction_master_ad, data_slave_ad, instruction_slave_ad;

  assign data_ad = data_master_ad | data_slave_ad;
  assign instruction_ad = instruction_master_ad | instruction_slave_ad;

  // The program and its burst RAM. Whoever builds the machine supplies this module.
  multiplus_core core (
      .clk(clk), .rst(rst), .cluster(cluster), .module_id(module_id),
      .start(start), .start_bus(start_bus), .start_word(start_word),
      .done(done), .status(status), .retries(retries),
      .write_beat(data_access ? data_next_beat : local_access ? local_next_beat : instruction_next_beat),
      .write_data(write_data),
      .load(data_load || local_load || instruction_load),
      .read_beat(data_load ? data_beat : local_load ? local_beat : instruction_beat),
      .read_data(data_load ? data_read : local_load ? local_read : instruction_read)
  );
  multiplus_processor processor (
      .clk(clk), .rst(rst), .cluster(cluster), .module_id(module_id),
      .start(start), .start_bus(start_bus), .start_word(start_word),
      .done(done), .status(status), .retries(retries), .word(word),
      .local_access(local_access), .local_finished(local_finished), .local_status(local_status),
      .data_access(data_access), .data_finished(data_finished),
      .data_status(data_status), .data_retries(data_retries),
      .instruction_access(instruction_access), .instruction_finished(instruction_finished),
      .instruction_status(instruction_status), .instruction_retries(instruction_retries)
  );
  multiplus_master data_master (
      .clk(clk), .rst(rst), .retry_wait(retry_wait), .watchdog(watchdog),
      .access(data_access), .word(word),
      .finished(data_finished), .status(data_status), .retries(data_retries),
      .next_beat(data_next_beat), .write_data(write_data),
      .load(data_load), .beat(data_beat), .read_data(data_read),
      .request(request[0]), .grant(seen_grant[0]),
      .address_strobe(address_strobe[0]), .data_strobe(data_strobe[0]), .ack(seen_ack[0]),
      .ad(data_master_ad), .bus_ad(data_bus_ad), .bus_status(data_bus_status),
      .done(seen_done[0]), .done_status(data_done_status), .done_ack(done_ack[0])
  );
  multiplus_master instruction_master (
      .clk(clk), .rst(rst), .retry_wait(retry_wait), .watchdog(watchdog),
      .access(instruction_access), .word(word),
      .finished(instruction_finished), .status(instruction_status), .retries(instruction_retries),
      .next_beat(instruction_next_beat), .write_data(write_data),
      .load(instruction_load), .beat(instruction_beat), .read_data(instruction_read),
      .request(request[1]), .grant(seen_grant[1]),
      .address_strobe(address_strobe[1]), .data_strobe(data_strobe[1]), .ack(seen_ack[1]),
      .ad(instruction_master_ad), .bus_ad(instruction_bus_ad), .bus_status(instruction_bus_status),
      .done(seen_done[1]), .done_status(instruction_done_status), .done_ack(done_ack[1])
  );

  generate
    if (HAS_MEMORY) begin : node
      multiplus_memory #(.SYNC_STAGES(SYNC_STAGES), .RAM_BITS(RAM_BITS)) memory (
          .clk(clk), .rst(rst), .watchdog(watchdog), .slowdown(slowdown),
          .access(local_access), .word(word), .finished(local_finished), .status(local_status),
          .next_beat(local_next_beat), .write_data(write_data),
          .load(local_load), .beat(local_beat), .read_data(local_read),
          .address_strobe(seen_address_strobe), .data_strobe(seen_data_strobe),
          .selected(selected), .ack(ack),
          .data_bus_ad(data_bus_ad), .instruction_bus_ad(instruction_bus_ad),
          .data_ad(data_slave_ad), .instruction_ad(instruction_slave_ad)
      );
    end else begin : io
      assign {local_finished, local_status, local_next_beat, local_load, local_beat, local_read} = 0;
      assign {selected, ack, data_slave_ad, instruction_slave_ad} = 0;
    end
  endgenerate
endmodule
