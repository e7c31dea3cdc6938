// A first attempt at the switch, with one bug. docs/compare.md finds it.
`timescale 1ns / 1ns
module my_switch #(
    parameter DEPTH = 16
) (
    input        clk,
    input        rst,
    input        in_0_valid,  in_1_valid,
    input  [8:0] in_0_data,   in_1_data,
    output       in_0_ready,  in_1_ready,
    output       out_0_valid, out_1_valid,
    output [8:0] out_0_data,  out_1_data,
    input        out_0_ready, out_1_ready
);
  wire [1:0] owns_0, owns_1;  // of each output, by input
  wire full_0, full_1;
  wire [1:0] valid = {in_1_valid, in_0_valid};
  wire [1:0] asking = valid & ~(owns_0 | owns_1);
  wire [1:0] wants_1 = {in_1_data[0], in_0_data[0]};

  assign {in_1_ready, in_0_ready} = (full_0 ? 2'b00 : owns_0) | (full_1 ? 2'b00 : owns_1);

  my_output #(DEPTH) output_0 (clk, rst, asking & ~wants_1, valid, in_0_data, in_1_data,
                               owns_0, full_0, out_0_valid, out_0_data, out_0_ready);
  my_output #(DEPTH) output_1 (clk, rst, asking & wants_1, valid, in_0_data, in_1_data,
                               owns_1, full_1, out_1_valid, out_1_data, out_1_ready);
endmodule

module my_output #(
    parameter DEPTH = 16
) (
    input            clk,
    input            rst,
    input      [1:0] asks,
    input      [1:0] in_valid,
    input      [8:0] data_0, data_1,
    output reg [1:0] owned_by,
    output           full,
    output           valid,
    output     [8:0] data,
    input            ready
);
  localparam [127:0] LENGTHS = {8'd140, 8'd132, 8'd76, 8'd68, 8'd44, 8'd36, 8'd28, 8'd20,
                                8'd16,  8'd14,  8'd13, 8'd12, 8'd8,  8'd6,  8'd5,  8'd4};
  reg [8:0] fifo[0:DEPTH-1];
  integer head, count;
  reg prefer;
  reg [7:0] sent, size, length;

  wire winner = &asks ? prefer : asks[1];
  wire owner = owned_by[1];
  wire [8:0] packet = owner ? data_1 : data_0;
  wire [8:0] shifted = {packet[8] ^ packet[0] ^ owner, owner, packet[7:1]};
  wire [3:0] a = size[7:4], b = size[3:0], c = packet[7:4], d = packet[3:0];
  wire [3:0] vote = a & b & (c | d) | c & d & (a | b);
  wire push = |(owned_by & in_valid) && !full;
  wire pop = valid && ready;

  assign full = count == DEPTH;
  assign valid = count != 0;
  assign data = fifo[head];

  always @(posedge clk)
    if (rst) begin
      {owned_by, prefer, head, count} <= 0;
    end else begin
      if (owned_by == 0 && asks != 0) begin
        owned_by <= winner ? 2'b10 : 2'b01;
        sent <= 0;
        if (&asks) prefer <= !winner;
      end
      if (push) begin
        fifo[(head+count)%DEPTH] <= sent == 0 ? shifted : packet;
        sent <= sent + 1;
        if (sent == 1) size <= packet[7:0];
        if (sent == 2) length <= LENGTHS[8*vote+:8];
        if (sent > 2 && sent + 1 == length) owned_by <= 0;
      end
      if (pop) head <= (head + 1) % DEPTH;
      count <= count + (push ? 1 : 0) - (pop ? 1 : 0);
    end
endmodule
