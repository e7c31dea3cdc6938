// A switch that stores no packet: `valid`, `data` and `ready` all pass through it within the cycle.
module wire_switch (
    input  logic       clk,
    input  logic       rst,
    input  logic       in_valid [2],
    input  logic [8:0] in_data  [2],
    output logic       in_ready [2],
    output logic       out_valid[2],
    output logic [8:0] out_data [2],
    input  logic       out_ready[2]
);
  logic [1:0] busy, owner, prefer;  // by output
  logic [1:0] holds[2];  // by output, and then by input

  for (genvar o = 0; o < 2; o++) begin : g_output
    logic [1:0] asks;
    logic source, is_first, is_last;
    logic [8:0] packet;

    for (genvar i = 0; i < 2; i++) begin : g_input
      assign asks[i] = in_valid[i] && in_data[i][0] == o && !(busy[1-o] && owner[1-o] == i);
      assign holds[o][i] = (busy[o] || asks != 0) && source == i;
    end
    assign source = busy[o] ? owner[o] : &asks ? prefer[o] : asks[1];
    assign packet = in_data[source];
    assign out_valid[o] = holds[o] != 0 && in_valid[source];
    assign out_data[o] = is_first ? {packet[8] ^ packet[0] ^ source, source, packet[7:1]} : packet;
    assign in_ready[o] = holds[0][o] && out_ready[0] || holds[1][o] && out_ready[1];

    framer framer (.clk, .rst, .crosses(out_valid[o] && out_ready[o]), .data(packet[7:0]), .is_first, .is_last);

    always_ff @(posedge clk)
      if (rst) {busy[o], owner[o], prefer[o]} <= 0;
      else if (out_valid[o]) {busy[o], owner[o], prefer[o]} <= {!(is_last && out_ready[o]), source, !source};
  end
endmodule
