// Included in multiplus_fifo. Nothing is lost, repeated, changed or reordered.

reg was_reset = 0;
always @(posedge clk) if (rst) was_reset <= 1;

// Follows one entry, of the solver's choice, from push to pop.
(* anyseq *) wire pick;
reg following;
reg [WIDTH-1:0] followed;
reg [COUNT_BITS-1:0] before_it;
wire popped = valid && ready;
always @(posedge clk)
  if (rst) following <= 0;
  else if (following) begin
    if (popped) following <= before_it != 0;
    before_it <= before_it - popped;
  end else if (push && pick) begin
    following <= 1;
    followed <= push_data;
    before_it <= count - popped;
  end

wire [COUNT_BITS:0] end_at = head + count, followed_at = head + before_it;

always @*
  if (was_reset) begin
    never_overflows: assert (count <= DEPTH && !(push && full));
    comes_out_in_turn: assert (!following || before_it != 0 || valid && data == followed);

    // What induction needs besides.
    assert (head < DEPTH && tail == (end_at < DEPTH ? end_at : end_at - DEPTH));
    if (following) begin
      assert (before_it < count);
      assert (entries[followed_at < DEPTH ? followed_at : followed_at - DEPTH] == followed);
    end
  end
