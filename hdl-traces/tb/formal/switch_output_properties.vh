// Included in multiplus_switch_output. A message holds the output for just its length, and in fair turn.

reg was_reset = 0;
always @(posedge clk) if (rst) was_reset <= 1;

// The framing, worked out again from the packets that cross, and in another way.
reg [7:0] crossed, first_size, length;
reg [3:0] majority;
reg [7:0] voted_length;
integer b;
always @* begin
  for (b = 0; b < 4; b = b + 1) majority[b] = first_size[b] + first_size[b+4] + packet[b] + packet[b+4] > 2;
  // A read's reply is a header and data, and a write has a preamble too.
  case (majority)
    0: voted_length = 4;
    1, 2, 3, 4: voted_length = 4 + (1 << majority - 1);
    5, 6, 7: voted_length = 12 + (1 << majority - 5);
    default: voted_length = (majority[0] ? 12 : 4) + (16 << majority[2:1]);
  endcase
end

wire last = crosses && crossed > 2 && crossed + 1 == length;
reg [1:0] must_own, passed_over;
reg must_be_free, was_free;
reg [1:0] asked;
always @(posedge clk) begin
  if (rst || last) crossed <= 0;
  else if (crosses) crossed <= crossed + 1;
  if (crosses && crossed == 1) first_size <= packet[7:0];
  if (crosses && crossed == 2) length <= voted_length;
  must_own <= rst || last ? 0 : owned_by;
  must_be_free <= rst || last;
  was_free <= !rst && owned_by == 0;
  asked <= asks;
  if (rst) passed_over <= 0;
  else if (was_free && owned_by != 0) passed_over <= asked & ~owned_by;
end

always @*
  if (was_reset) begin
    has_one_owner: assert (owned_by != 3);
    is_held_to_the_end: assert (must_own == 0 || owned_by == must_own);
    is_freed_at_the_end: assert (!must_be_free || owned_by == 0);
    grants_at_once: assert (!was_free || (owned_by & ~asked) == 0 && (owned_by != 0) == (asked != 0));
    passes_over_once: assert (!was_free || (asked & ~owned_by & passed_over) == 0);
    changes_only_the_route: assert (!crosses || pushed[WIDTH-1:0] ==
        (crossed == 0 ? {owner, packet[WIDTH-1:1]} : packet[WIDTH-1:0]));
    keeps_errors_visible: assert (^pushed == ^packet);

    // What induction needs besides.
    assert (state == (owned_by == 0 ? IDLE : crossed < 3 ? ROUTE + crossed : BODY));
    assert (owned_by != 0 || crossed == 0);
    assert (crossed != 2 || size_copy == first_size);
    assert (crossed < 3 || crossed < length && remaining == length - crossed);
    assert (passed_over == 0 || was_free && owned_by != 0 || passed_over == 1 << prefer);
    assert (owned_by == 0 || prefer == !owner);
  end
