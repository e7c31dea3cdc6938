// One output of a switch: who owns it, where its message ends, and its FIFO.
module multiplus_switch_output #(
    parameter WIDTH = 8,
    parameter DEPTH = 16
) (
    input            clk,
    input            rst,
    input  [    1:0] asks,       // by input
    input  [    1:0] in_valid,
    input  [WIDTH:0] in_0_data,
    input  [WIDTH:0] in_1_data,
    output reg [1:0] owned_by,   // one-hot, or zero
    output           full,
    output           out_valid,
    output [WIDTH:0] out_data,
    input            out_ready
);
  `include "multiplus_message.vh"
  localparam [2:0] IDLE = 3'd0, ROUTE = 3'd1, SIZE_1 = 3'd2, SIZE_2 = 3'd3, BODY = 3'd4;

  reg [2:0] state;
  reg prefer;
  reg [7:0] size_copy, remaining;

  wire owner = owned_by[1];
  wire crosses = |(owned_by & in_valid) && !full;
  wire [WIDTH:0] packet = owner ? in_1_data : in_0_data;
  // Parity is updated, not recomputed, so that an earlier error stays visible.
  wire [WIDTH:0] shifted = {packet[WIDTH] ^ packet[0] ^ owner, owner, packet[WIDTH-1:1]};
  wire [WIDTH:0] pushed = state == ROUTE ? shifted : packet;

  multiplus_fifo #(.WIDTH(WIDTH + 1), .DEPTH(DEPTH)) fifo (
      .clk(clk), .rst(rst),
      .push(crosses), .push_data(pushed), .full(full),
      .valid(out_valid), .data(out_data), .ready(out_ready)
  );

  always @(posedge clk)
    if (rst) begin
      state <= IDLE;
      owned_by <= 0;
      prefer <= 0;
      size_copy <= 0;
      remaining <= 0;
    end else if (crosses)
      case (state)
        BODY: begin
          if (remaining == 1) begin
            state <= IDLE;
            owned_by <= 0;
          end
          remaining <= remaining - 1'b1;
        end
        ROUTE: state <= SIZE_1;
        SIZE_1: begin
          state <= SIZE_2;
          size_copy <= packet[7:0];
        end
        default: begin
          state <= BODY;
          remaining <= `MULTIPLUS_LENGTH(`MULTIPLUS_VOTE(size_copy, packet)) - 8'd3;
        end
      endcase
    else if (state == IDLE && asks != 0) begin
      state <= ROUTE;
      owned_by <= &asks ? {prefer, !prefer} : asks;
      prefer <= &asks ? !prefer : asks[0];
    end

`ifdef FORMAL
  `include "switch_output_properties.vh"
`endif
endmodule
