// The traffic of tb.v, with the switch's ports repeated in a scope for each way to declare them.
`timescale 1ns / 1ns
module shapes_tb;
  reg clk = 0, rst = 1;
  wire [1:0] iv, ir, ov, whim;
  wire [8:0] i0, i1, o0, o1;

  source #(16'hace1) source_0 (clk, rst, iv[0], i0, ir[0], whim[0]);
  source #(16'hcf70) source_1 (clk, rst, iv[1], i1, ir[1], whim[1]);
  my_switch dut (clk, rst, iv[0], iv[1], i0, i1, ir[0], ir[1], ov[0], ov[1], o0, o1, whim[0], whim[1]);

  `define CONTROL(A, B) \
    assign {in_valid[B], in_valid[A], in_ready[B], in_ready[A]} = {iv, ir}; \
    assign {out_valid[B], out_valid[A], out_ready[B], out_ready[A]} = {ov, whim};
  `define DATA(A, B) assign {in_data[A], in_data[B], out_data[A], out_data[B]} = {i0, i1, o0, o1};

  if (1) begin : falling
    wire [4:3] in_valid, in_ready, out_valid, out_ready;
    wire [22:5] in_data, out_data;
    `CONTROL(3, 4) `DATA(13:5, 22:14)
  end
  if (1) begin : rising
    wire [1:2] in_valid, in_ready, out_valid, out_ready;
    wire [1:18] in_data, out_data;
    `CONTROL(1, 2) `DATA(1:9, 10:18)
  end
  if (1) begin : packed_falling
    wire [1:0] in_valid, in_ready, out_valid, out_ready;
    wire [1:0][8:0] in_data, out_data;
    `CONTROL(0, 1) `DATA(0, 1)
  end
  if (1) begin : packed_rising
    wire [0:1] in_valid, in_ready, out_valid, out_ready;
    wire [0:1][8:0] in_data, out_data;
    `CONTROL(0, 1) `DATA(0, 1)
  end
  // Icarus leaves these out of a dump.
  if (1) begin : arrays
    wire in_valid[1:2], in_ready[1:2], out_valid[2:1], out_ready[2:1];
    wire [0:8] in_data[1:2], out_data[2:1];
    `CONTROL(1, 2) `DATA(1, 2)
  end
  if (1) begin : bits
    wire in_valid[0:1], in_ready[0:1], out_valid[0:1], out_ready[0:1];
    wire in_data[0:1][8:0], out_data[0:1][8:0];
    `CONTROL(0, 1)
    for (genvar b = 0; b < 9; b++) begin : wires
      assign {in_data[0][b], in_data[1][b], out_data[0][b], out_data[1][b]} = {i0[b], i1[b], o0[b], o1[b]};
    end
  end

  always #20 clk = !clk;

  // +from, +off and +until are times. +limit is in bytes.
  integer from = 0, off = 0, until_time = 4880, limit = 0;
  initial begin
    $dumpfile("shapes.dump");
    if ($value$plusargs("from=%d", from)) #(from);
    $dumpvars(0, shapes_tb);
`ifndef VERILATOR
    if ($value$plusargs("limit=%d", limit)) $dumplimit(limit);
    if ($value$plusargs("off=%d", off)) begin
      #(off) $dumpoff;
      #200 $dumpon;
    end
`endif
  end
  initial begin
    if ($value$plusargs("until=%d", until_time));
    #80 rst = 0;
    #(until_time - 80) $finish;
  end
endmodule
