// Performs received transactions as a bus master, and fills the reply buffer: docs/hardware/interface.md.
module multiplus_server #(
    parameter SLOT_BITS = 5
) (
    input             clk,
    input             rst,
    input      [31:0] retry_wait,
    input      [31:0] watchdog,
    input      [15:0] receive_slots,
    // The receive memory.
    input      [15:0] received,
    output reg [15:0] served,
    output reg [SLOT_BITS-1:0] oldest,
    output     [ 3:0] oldest_beat,
    input      [19:0] oldest_header,
    input      [63:0] oldest_word,
    input      [63:0] oldest_data,
    // The reply buffer.
    input      [15:0] replied,
    output reg [ 6:0] reply_peer,
    output reg [ 7:0] reply_tag,
    output reg [ 3:0] reply_code,
    input      [ 3:0] reply_beat,
    output     [63:0] reply_data,
    // The bus.
    output            request,
    input             grant,
    output            address_strobe,
    output            data_strobe,
    input             ack,
    output     [63:0] ad,
    input      [63:0] bus_ad,
    input      [ 2:0] bus_status
);
  `include "multiplus_bus.vh"
  `include "multiplus_message.vh"
  localparam IDLE = 1'b0, ACCESS = 1'b1;

  reg state;
  reg [63:0] word, buffer[0:15];

  wire finished, load, unused_done_ack;
  wire [2:0] status;
  wire [3:0] beat;
  wire [31:0] unused_retries;
  wire [63:0] read_data;

  wire damaged = oldest_header[19];
  wire [3:0] size = oldest_header[18:15];
  wire [2:0] kind = oldest_header[14:12];
  // A message too short to hold a preamble has left a stale one in the memory.
  wire sound = !damaged && size >= READ_SIZE && oldest_word[READ_AT] == (kind == KIND_READ)
      && size == transaction_size(kind, oldest_word[SIZE_AT+:3]);

  assign reply_data = buffer[reply_beat];

  // No slave answers module 15 with Access-via-Network, so it has no `done` line.
  multiplus_master master (
      .clk(clk), .rst(rst), .retry_wait(retry_wait), .watchdog(watchdog),
      .access(state == ACCESS), .word(word), .finished(finished), .status(status), .retries(unused_retries),
      .next_beat(oldest_beat), .write_data(oldest_data >> lane_shift(word)),
      .load(load), .beat(beat), .read_data(read_data),
      .request(request), .grant(grant), .address_strobe(address_strobe), .data_strobe(data_strobe), .ack(ack),
      .ad(ad), .bus_ad(bus_ad), .bus_status(bus_status),
      .done(1'b0), .done_status(OK), .done_ack(unused_done_ack)
  );

  task reply(input [2:0] reply_kind);
    begin
      state <= IDLE;
      reply_peer <= oldest_header[6:0];
      reply_tag <= {reply_kind, oldest_header[11:7]};
      reply_code <= reply_size(reply_kind, word[SIZE_AT+:3]);
      oldest <= {{16 - SLOT_BITS{1'b0}}, oldest} == receive_slots - 1'b1 ? 0 : oldest + 1'b1;
      served <= served + 1'b1;
    end
  endtask

  always @(posedge clk)
    if (rst) begin
      state <= IDLE;
      word <= 0;
      served <= 0;
      oldest <= 0;
      reply_peer <= 0;
      reply_tag <= 0;
      reply_code <= 0;
    end else if (state == ACCESS) begin
      if (load) buffer[beat] <= read_data << lane_shift(word);
      if (finished) reply(status == OK ? reply_to(kind) : KIND_REFUSED);
    end else if (received != served && replied == served) begin
      if (sound) begin
        state <= ACCESS;
        word  <= {SERVER_MODULE, oldest_word[MODULE_AT-1:0]};
      end else reply(KIND_DAMAGED);
    end
endmodule
