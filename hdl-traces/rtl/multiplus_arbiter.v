// Round robin over the 16 module ids: docs/hardware/bus.md.
module multiplus_arbiter (
    input             clk,
    input             rst,
    input      [15:0] request,
    output reg [15:0] grant
);
  reg [3:0] first;

  // The lowest request from `first` upwards, or failing that the lowest of all.
  function [15:0] choose(input [15:0] all, input [15:0] upper);
    choose = upper != 0 ? upper & -upper : all & -all;
  endfunction

  function [3:0] number(input [15:0] hot);
    number = {|(hot & 16'hff00), |(hot & 16'hf0f0), |(hot & 16'hcccc), |(hot & 16'haaaa)};
  endfunction

  always @(posedge clk)
    if (rst) begin
      grant <= 0;
      first <= 0;
    end else if (request == 0) grant <= 0;
    else if ((request & grant) == 0) begin
      grant <= choose(request, request & 16'hffff << first);
      first <= number(choose(request, request & 16'hffff << first)) + 1'b1;
    end
endmodule
