// A token goes round the modules, and rests with one for as long as that asks. `grant` is combinational.
module token_arbiter (
    input         clock,
    input         reset,
    input  [15:0] request,
    output [15:0] grant
);
  reg [3:0] token;
  assign grant = request & 16'd1 << token;
  always @(posedge clock)
    if (reset) token <= 0;
    else if (request != 0 && grant == 0) token <= token + 4'd1;
endmodule
