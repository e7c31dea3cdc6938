// Sends transactions and replies in turn: docs/hardware/interface.md.
module multiplus_serialiser (
    input             clk,
    input             rst,
    output            tx_valid,
    output reg [ 8:0] tx_data,
    input             tx_ready,
    // The slots.
    input             accept,
    input      [ 3:0] accept_module,
    input      [10:0] queued,
    input      [10:0] epochs,
    input      [32:0] kinds,
    output            sending,
    // The transmit memory gives this module's word, and it and the reply buffer give this beat.
    output     [ 3:0] module_id,
    output     [ 3:0] beat,
    input      [63:0] word,
    input      [63:0] transaction_data,
    input      [63:0] reply_data,
    // The server.
    input      [15:0] served,
    output reg [15:0] replied,
    input      [ 6:0] reply_peer,
    input      [ 7:0] reply_tag,
    input      [ 3:0] reply_code
);
  `include "multiplus_bus.vh"
  `include "multiplus_message.vh"
  `include "multiplus_interface.vh"
  localparam [1:0] IDLE = 2'd0, TRANSACTION = 2'd1, REPLY = 2'd2;

  reg [1:0] state;
  reg [7:0] index;  // of the packet on offer
  reg [7:0] tag;
  reg transaction_first;
  // An age matrix: bit n of row m is set if slot n was accepted before slot m.
  reg [SLOTS*SLOTS-1:0] ahead;

  reg [3:0] oldest;
  integer m, row;
  always @* begin
    oldest = 0;
    m = 0;
    if (state == IDLE && queued != 0)
      for (m = 0; m < SLOTS; m = m + 1)
        if (queued[m] && (ahead[SLOTS*m+:SLOTS] & queued) == 0) oldest = m[3:0];
  end

  wire reply_waits = served != replied;
  // Which byte of the data the next packet is.
  wire [6:0] next_byte = index[6:0] - (sending ? 7'd11 : 7'd3);
  wire [3:0] size = sending ? transaction_size(tag[7:5], word[SIZE_AT+:3]) : reply_code;

  assign tx_valid = state != IDLE;
  assign sending = state == TRANSACTION;
  assign module_id = state == IDLE ? oldest : tag[3:0];
  assign beat = next_byte[6:3];

  function [7:0] byte_of(input [63:0] lines, input [2:0] number);
    byte_of = lines[{~number, 3'd0}+:8];
  endfunction

  always @(posedge clk)
    if (rst) ahead <= 0;
    else if (accept)
      for (row = 0; row < SLOTS; row = row + 1)
        ahead[SLOTS*row+:SLOTS] <=
            (row[3:0] == accept_module ? queued : ahead[SLOTS*row+:SLOTS]) & ~(11'd1 << accept_module);

  always @(posedge clk)
    if (rst) begin
      state <= IDLE;
      index <= 0;
      tag <= 0;
      transaction_first <= 0;
      tx_data <= 0;
      replied <= 0;
    end else if (state == IDLE) begin
      if (queued != 0 && (transaction_first || !reply_waits)) begin
        state <= TRANSACTION;
        tag <= {kinds[3*oldest+:3], epochs[oldest], oldest};
        tx_data <= with_parity({1'b0, word[CLUSTER_AT+:7]});
        transaction_first <= 0;
      end else if (reply_waits) begin
        state <= REPLY;
        tag <= reply_tag;
        tx_data <= with_parity({1'b0, reply_peer});
        transaction_first <= 1;
      end
    end else if (tx_ready) begin
      if (index == `MULTIPLUS_LENGTH(size) - 8'd1) begin
        state <= IDLE;
        index <= 0;
        tx_data <= 0;
        if (!sending) replied <= replied + 1'b1;
      end else begin
        index <= index + 1'b1;
        tx_data <= with_parity(
            index < 2 ? {size, size}
            : index == 2 ? tag
            : byte_of(!sending ? reply_data : index < 11 ? word : transaction_data, next_byte[2:0]));
      end
    end
endmodule
