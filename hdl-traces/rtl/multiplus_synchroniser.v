// A level on `lines` in cycle t is `seen` in cycle t + STAGES.
module multiplus_synchroniser #(
    parameter WIDTH  = 1,
    parameter STAGES = 2   // from 1
) (
    input              clk,
    input              rst,
    input  [WIDTH-1:0] lines,
    output [WIDTH-1:0] seen
);
  reg  [    WIDTH*STAGES-1:0] flops;
  wire [WIDTH*(STAGES+1)-1:0] chain = {flops, lines};

  assign seen = flops[WIDTH*(STAGES-1)+:WIDTH];

  /* verilator lint_off WIDTH */
  always @(posedge clk) flops <= rst ? 0 : chain;  // the oldest stage falls off the top
  /* verilator lint_on WIDTH */
endmodule
