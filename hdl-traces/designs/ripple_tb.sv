// Whole networks of the combinational switches beside this file, which `multiplus run --replace` must agree with.
// It sends the messages of messages.hex, and prints a row of the log for each, after the depth of its network.
module ripple_tb;
  logic clk = 0, rst = 1;
  int cycle = 0;
  initial forever #1 clk = !clk;
  always @(posedge clk) begin
    rst <= 0;
    cycle <= rst ? 0 : cycle + 1;
    if (cycle == 5000) $finish;
  end
  ripple_network #(.DEPTH(0)) unbuffered (.*);
  ripple_network #(.DEPTH(2)) buffered (.*);
endmodule

module ripple_network #(parameter DEPTH = 0) (input clk, input rst, input int cycle);
  `include "lengths.vh"
  localparam PORTS = 16, MESSAGES = 240;
  typedef struct packed {logic [15:0] at; logic [3:0] from, to, size;} message_t;
  logic [$bits(message_t)-1:0] messages[MESSAGES];
  int injected[MESSAGES];
  initial $readmemh("messages.hex", messages);

  logic [PORTS-1:0] in_valid, in_ready, out_valid;
  logic [9*PORTS-1:0] in_data, out_data;
  multiplus_fabric #(.PORTS(PORTS), .DEPTH(DEPTH)) fabric (.out_ready({PORTS{1'b1}}), .*);

  function automatic int next_from(int port, int number);
    while (number < MESSAGES && messages[number][11:8] != port) number++;
    return number;
  endfunction

  for (genvar p = 0; p < PORTS; p++) begin : g_port
    int number, sent, received, arriving;
    message_t leaving, arrived;
    // The tag is the message's number.
    wire [7:0] packet = sent == 0 ? leaving.to : sent < 3 ? {2{leaving.size}} : number;
    assign leaving = messages[number%MESSAGES];
    assign in_valid[p] = !rst && number < MESSAGES && leaving.at <= cycle;
    assign in_data[9*p+:9] = {~^packet, packet};

    always @(posedge clk)
      if (rst) {number, sent, received} <= {next_from(p, 0), 64'd0};
      else begin
        if (in_valid[p] && in_ready[p]) begin
          if (sent == 0) injected[number] = cycle;
          if (sent + 1 == LENGTHS[8*leaving.size+:8]) {number, sent} <= {next_from(p, number + 1), 32'd0};
          else sent <= sent + 1;
        end
        if (out_valid[p]) begin
          if (received == 3) arriving = out_data[9*p+:8];
          arrived = messages[arriving];
          if (received >= 3 && received + 1 == LENGTHS[8*arrived.size+:8]) begin
            $display("%0d: %0d,%0d,%0d,%0d,%0d,%0d", DEPTH, arrived.at, arrived.from, p, received + 1, injected[arriving], cycle);
            received <= 0;
          end else received <= received + 1;
        end
      end
  end
endmodule

// Takes the place of the twin's switch in its fabric.
module multiplus_switch #(parameter WIDTH = 8, parameter DEPTH = 0) (
    input clk, rst, in_0_valid, in_1_valid, out_0_ready, out_1_ready,
    input [8:0] in_0_data, in_1_data,
    output in_0_ready, in_1_ready, out_0_valid, out_1_valid,
    output [8:0] out_0_data, out_1_data
);
  if (DEPTH == 0) begin : g_wire
    logic in_valid[2], in_ready[2], out_valid[2], out_ready[2];
    logic [8:0] in_data[2], out_data[2];
    assign {in_valid[0], in_valid[1], in_data[0], in_data[1]} = {in_0_valid, in_1_valid, in_0_data, in_1_data};
    assign {out_ready[0], out_ready[1], in_0_ready, in_1_ready} = {out_0_ready, out_1_ready, in_ready[0], in_ready[1]};
    assign {out_0_valid, out_1_valid, out_0_data, out_1_data} = {out_valid[0], out_valid[1], out_data[0], out_data[1]};
    wire_switch unit (.*);
  end else begin : g_input
    input_switch #(.DEPTH(DEPTH)) unit (
        .clk_i(clk), .rst_ni(!rst),
        .in_valid_i({in_1_valid, in_0_valid}), .in_data_i({in_1_data, in_0_data}), .in_ready_o({in_1_ready, in_0_ready}),
        .out_valid_o({out_1_valid, out_0_valid}), .out_data_o({out_1_data, out_0_data}),
        .out_ready_i({out_1_ready, out_0_ready})
    );
  end
endmodule
