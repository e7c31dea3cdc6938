// The 2x2 wormhole switch: docs/hardware/switch.md.
module multiplus_switch #(
    parameter WIDTH = 8,  // data bits of a packet; parity is the bit above them
    parameter DEPTH = 16
) (
    input            clk,
    input            rst,
    input            in_0_valid,
    input  [WIDTH:0] in_0_data,
    output           in_0_ready,
    input            in_1_valid,
    input  [WIDTH:0] in_1_data,
    output           in_1_ready,
    output           out_0_valid,
    output [WIDTH:0] out_0_data,
    input            out_0_ready,
    output           out_1_valid,
    output [WIDTH:0] out_1_data,
    input            out_1_ready
);
  wire [1:0] owns_0, owns_1;
  wire full_0, full_1;

  wire [1:0] in_valid = {in_1_valid, in_0_valid};
  wire [1:0] asking = in_valid & ~(owns_0 | owns_1);
  wire [1:0] wants_1 = {in_1_data[0], in_0_data[0]};

  assign in_0_ready = owns_0[0] & !full_0 | owns_1[0] & !full_1;
  assign in_1_ready = owns_0[1] & !full_0 | owns_1[1] & !full_1;

  multiplus_switch_output #(.WIDTH(WIDTH), .DEPTH(DEPTH)) output_0 (
      .clk(clk), .rst(rst),
      .asks(asking & ~wants_1), .in_valid(in_valid), .in_0_data(in_0_data), .in_1_data(in_1_data),
      .owned_by(owns_0), .full(full_0),
      .out_valid(out_0_valid), .out_data(out_0_data), .out_ready(out_0_ready)
  );
  multiplus_switch_output #(.WIDTH(WIDTH), .DEPTH(DEPTH)) output_1 (
      .clk(clk), .rst(rst),
      .asks(asking & wants_1), .in_valid(in_valid), .in_0_data(in_0_data), .in_1_data(in_1_data),
      .owned_by(owns_1), .full(full_1),
      .out_valid(out_1_valid), .out_data(out_1_data), .out_ready(out_1_ready)
  );

`ifdef FORMAL
  `include "switch_properties.vh"
`endif
endmodule
