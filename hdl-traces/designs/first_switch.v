// A first attempt at a switch with two packets of buffer on each input. It has one bug, which docs/verilog.md finds.
module first_switch (
    input         clk,
    input         rst,
    input  [ 1:0] in_valid,
    input  [17:0] in_data,
    output [ 1:0] in_ready,
    output [ 1:0] out_valid,
    output [17:0] out_data,
    input  [ 1:0] out_ready
);
  wire [1:0] waiting, taken_by_0, taken_by_1;
  wire [8:0] head[0:1];
  reg [1:0] busy, owner;  // by output

  genvar n;
  for (n = 0; n < 2; n = n + 1) begin : buffer
    reg [8:0] front, back;
    reg [1:0] count;
    wire push = in_valid[n] && in_ready[n], pop = taken_by_0[n] || taken_by_1[n];

    assign {waiting[n], head[n], in_ready[n]} = {count != 0, front, count != 2};
    always @(posedge clk) begin
      count <= rst ? 0 : count + push - pop;
      if (pop) front <= back;
      if (push && count == pop) front <= in_data[9*n+:9];
      if (push) back <= in_data[9*n+:9];
    end
  end

  for (n = 0; n < 2; n = n + 1) begin : port
    wire is_first, is_last, crosses = out_valid[n] && out_ready[n];
    wire [1:0] is_elsewhere = busy[1-n] << owner[1-n];
    wire [1:0] asks = waiting & ~is_elsewhere & {head[1][0] == n, head[0][0] == n};
    wire [8:0] packet = head[owner[n]];
    wire [7:0] route = {owner[n], packet[7:1]};
    wire parity = ~^route;

    assign out_valid[n] = busy[n] && waiting[owner[n]];
    assign out_data[9*n+:9] = is_first ? {parity, route} : packet;
    framer framer (clk, rst, crosses, packet[7:0], is_first, is_last);

    always @(posedge clk)
      if (rst) {busy[n], owner[n]} <= 0;
      else if (busy[n]) busy[n] <= !(crosses && is_last);
      else if (asks != 0) {busy[n], owner[n]} <= {1'b1, &asks ? !owner[n] : asks[1]};
  end
  assign taken_by_0 = port[0].crosses << owner[0];
  assign taken_by_1 = port[1].crosses << owner[1];
endmodule
