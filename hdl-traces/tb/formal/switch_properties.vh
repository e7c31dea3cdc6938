// Included in multiplus_switch. It keeps the link's rules, and sends each packet the right way.

reg was_reset = 0;
always @(posedge clk) if (rst) was_reset <= 1;

wire [1:0] in_ready = {in_1_ready, in_0_ready}, out_valid = {out_1_valid, out_0_valid};
reg [1:0] in_waited, out_waited, wanted_1, begun;
reg [WIDTH:0] out_0_was, out_1_was;
always @(posedge clk) begin
  in_waited <= rst ? 0 : in_valid & ~in_ready;
  out_waited <= rst ? 0 : out_valid & ~{out_1_ready, out_0_ready};
  wanted_1 <= wants_1;
  out_0_was <= out_0_data;
  out_1_was <= out_1_data;
  // Whether an owner's route packet has crossed.
  begun <= (begun | in_valid & in_ready) & (owns_0 | owns_1);
end

always @*
  if (was_reset) begin
    // The only assumption: a sender holds `valid`, and the bit that routes, until its packet crosses.
    assume ((in_waited & (~in_valid | wants_1 ^ wanted_1)) == 0);

    owns_one_output: assert ((owns_0 & owns_1) == 0);
    ready_only_with_room: assert (in_ready == ((full_0 ? 0 : owns_0) | (full_1 ? 0 : owns_1)));
    routes_by_bit_0: assert ((~begun & (owns_0 & wants_1 | owns_1 & ~wants_1)) == 0);
    holds_valid: assert ((out_waited & ~out_valid) == 0);
    holds_data_0: assert (!out_waited[0] || out_0_data == out_0_was);
    holds_data_1: assert (!out_waited[1] || out_1_data == out_1_was);

    // What induction needs besides.
    assert (((owns_0 | owns_1) & ~begun & ~in_waited) == 0);
  end
