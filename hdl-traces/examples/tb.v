// Random traffic through `my_switch`. It checks nothing: `multiplus compare` does.
`timescale 1ns / 1ns
module tb;
  reg clk = 0, rst = 1;
  wire [1:0] valid, ready, whim;
  wire [8:0] data_0, data_1;

  source #(16'hace1) source_0 (clk, rst, valid[0], data_0, ready[0], whim[0]);
  source #(16'hcf70) source_1 (clk, rst, valid[1], data_1, ready[1], whim[1]);

  my_switch dut (
      .clk(clk), .rst(rst),
      .in_0_valid(valid[0]), .in_0_data(data_0), .in_0_ready(ready[0]),
      .in_1_valid(valid[1]), .in_1_data(data_1), .in_1_ready(ready[1]),
      .out_0_valid(), .out_0_data(), .out_0_ready(whim[0]),
      .out_1_valid(), .out_1_data(), .out_1_ready(whim[1])
  );

  always #20 clk = !clk;

  initial begin
    $dumpfile("dump.vcd");
    $dumpvars(1, dut);
    #80 rst = 0;
    #4800 $finish;
  end
endmodule
