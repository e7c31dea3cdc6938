// The module that has gone longest without the bus gets it, after a cycle with no grant.
module matrix_arbiter (
    input  logic        clk,
    input  logic        rst_n,
    input  logic [15:0] request,
    output logic [15:0] grant
);
  logic [15:0] ahead[16];  // for each module, those that come before it
  logic [15:0] winner;

  always_comb for (int m = 0; m < 16; m++) winner[m] = request[m] && (request & ahead[m]) == 0;

  always_ff @(posedge clk)
    if (!rst_n) begin
      grant <= 0;
      for (int m = 0; m < 16; m++) ahead[m] <= (16'd1 << m) - 1;
    end else if (grant != 0) grant <= grant & request;
    else begin
      grant <= winner;
      for (int m = 0; m < 16; m++) ahead[m] <= winner[m] ? ~winner : ahead[m] & ~winner;
    end
endmodule
