// Takes messages off the link, into the receive memory or a module's reply RAM: docs/hardware/interface.md.
module multiplus_deserialiser #(
    parameter STAGES        = 1,
    parameter RECEIVE_SLOTS = 22,
    // This follows from RECEIVE_SLOTS.
    parameter SLOT_BITS     = RECEIVE_SLOTS > 1 ? $clog2(RECEIVE_SLOTS) : 1
) (
    input             clk,
    input             rst,
    input      [15:0] receive_slots,    // how many are used: from 1 to RECEIVE_SLOTS
    input             stall_when_full,
    input             rx_valid,
    input      [ 8:0] rx_data,
    output            rx_ready,
    // The slots.
    output            ask,
    output reg [ 6:0] source,
    output     [ 7:0] asked_tag,
    output reg [ 3:0] size,
    input             awaited,
    output reg        arrived,
    output     [ 2:0] outcome,
    // The acceptor's port on the reply RAM. Data are stored from their first byte.
    input      [ 3:0] reply_module,
    input      [ 3:0] reply_beat,
    output     [63:0] reply_data,
    // The server's ports on the receive memory. A header is {damaged, size, tag, source}.
    output reg [15:0] received,
    input      [15:0] served,
    input      [SLOT_BITS-1:0] oldest,
    input      [ 3:0] oldest_beat,
    output     [19:0] oldest_header,
    output     [63:0] oldest_word,
    output     [63:0] oldest_data
);
  `include "multiplus_bus.vh"
  `include "multiplus_message.vh"
  `include "multiplus_interface.vh"
  localparam [2:0] ROUTE = 3'd0, SIZE_1 = 3'd1, SIZE_2 = 3'd2, TAG = 3'd3, STALLED = 3'd4,
                   TRANSACTION = 3'd5, REPLY = 3'd6, DISCARD = 3'd7;
  localparam ROOM = RECEIVE_SLOTS > 1 ? RECEIVE_SLOTS : 2;

  reg [19:0] headers[0:ROOM-1];
  reg [63:0] words[0:ROOM-1], data[0:16*ROOM-1], replies[0:16*SLOTS-1];

  reg [2:0] state;
  reg [8:0] size_copy;
  reg [7:0] tag;
  reg [7:0] index;  // of the packet after the header that comes next
  reg [55:0] gathered;  // the bytes before it
  reg damaged;
  reg [SLOT_BITS-1:0] newest;
  reg [31:0] outvoted, dropped_damaged, dropped_unmatched, dropped_overflowed;

  wire bad_parity = ~^rx_data;
  wire [3:0] voted = `MULTIPLUS_VOTE(size_copy, rx_data);
  wire [63:0] beat_so_far = {gathered, rx_data[7:0]} << {~index[2:0], 3'd0};
  wire [3:0] data_beat = index[6:3] - 1'b1;  // the preamble comes first

  assign rx_ready = state != STALLED;
  assign ask = state == TAG || arrived;
  assign asked_tag = state == TAG ? rx_data[7:0] : tag;
  assign outcome = tag[7:5] == KIND_REFUSED ? BUS_ERROR
                 : tag[7:5] == KIND_DAMAGED || damaged ? PARITY_ERROR : OK;
  assign reply_data = replies[{reply_module, reply_beat}];
  assign oldest_header = headers[oldest];
  assign oldest_word = words[oldest];
  assign oldest_data = data[{oldest, oldest_beat}];

  // Where this cycle's packet, or a stalled transaction, leads if more packets follow.
  reg [2:0] body;
  reg ends;
  always @* begin
    body = state;
    ends = 0;
    if (state == STALLED || state == TAG && rx_valid) begin
      if (state == TAG && (damaged || bad_parity)) body = DISCARD;
      else if (!is_transaction(asked_tag[7:5])) body = awaited ? REPLY : DISCARD;
      else if (received - served < receive_slots) body = TRANSACTION;
      else body = stall_when_full ? STALLED : DISCARD;
      ends = size == HEADER_SIZE && body != STALLED;
    end else if (state > STALLED && rx_valid) ends = index == `MULTIPLUS_LENGTH(size) - 8'd5;
  end

  wire spoilt = damaged || state != STALLED && bad_parity;

  always @(posedge clk)
    if (rst) begin
      state <= ROUTE;
      source <= 0;
      size <= 0;
      size_copy <= 0;
      tag <= 0;
      index <= 0;
      gathered <= 0;
      damaged <= 0;
      arrived <= 0;
      newest <= 0;
      received <= 0;
      outvoted <= 0;
      dropped_damaged <= 0;
      dropped_unmatched <= 0;
      dropped_overflowed <= 0;
    end else begin
      arrived <= ends && body == REPLY;
      if (arrived && !awaited) dropped_unmatched <= dropped_unmatched + 1;

      if (rx_valid || state == STALLED) begin
        state <= ends ? ROUTE : state < TAG ? state + 1'b1 : body;
        case (state)
          ROUTE: begin
            source  <= rx_data[7:1] >> 7 - STAGES;
            damaged <= bad_parity;
          end
          SIZE_1: size_copy <= rx_data;
          SIZE_2: begin
            size <= voted;
            if (size_copy != rx_data || rx_data != with_parity({voted, voted})) outvoted <= outvoted + 1;
          end
          TAG, STALLED: begin
            tag <= asked_tag;
            index <= 0;
            damaged <= spoilt;
            if (spoilt) dropped_damaged <= dropped_damaged + 1;
            else if (body == DISCARD) begin
              if (is_transaction(asked_tag[7:5])) dropped_overflowed <= dropped_overflowed + 1;
              else dropped_unmatched <= dropped_unmatched + 1;
            end
          end
          default: begin
            index <= index + 1'b1;
            gathered <= {gathered[47:0], rx_data[7:0]};
            damaged <= spoilt;
            if (state == REPLY) replies[{tag[3:0], index[6:3]}] <= beat_so_far;
            if (state == TRANSACTION && index < 8) words[newest] <= beat_so_far;
            if (state == TRANSACTION && index >= 8) data[{newest, data_beat}] <= beat_so_far;
          end
        endcase

        if (ends && body == TRANSACTION) begin
          headers[newest] <= {spoilt, size, asked_tag, source};
          newest <= {{16 - SLOT_BITS{1'b0}}, newest} == receive_slots - 1'b1 ? 0 : newest + 1'b1;
          received <= received + 1'b1;
        end
      end
    end
endmodule
