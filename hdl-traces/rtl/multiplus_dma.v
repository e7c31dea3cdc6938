// A cluster's DMA controller: docs/hardware/dma.md. Control inputs are synchronised.
module multiplus_dma (
    input         clk,
    input         rst,
    input  [ 6:0] cluster,
    input  [31:0] retry_wait,
    input  [31:0] watchdog,
    // Slave 9 of the data bus.
    input         seen_address_strobe,
    input         seen_data_strobe,
    input  [63:0] data_bus_ad,
    output        selected,
    output        ack,
    output [ 2:0] status,
    output [63:0] data_ad,
    // Master 10 of the instruction bus.
    output        request,
    input         seen_grant,
    output        address_strobe,
    output        data_strobe,
    input         seen_ack,
    input  [63:0] instruction_bus_ad,
    input  [ 2:0] instruction_bus_status,
    output [63:0] instruction_ad,
    input         seen_done,
    input  [ 2:0] done_status,
    output        done_ack
);
  `include "multiplus_bus.vh"
  localparam [1:0] IDLE = 2'd0, READ_1 = 2'd1, READ_2 = 2'd2, WRITE = 2'd3;
  localparam MEMBERS = 10;
  localparam [63:0] NODE_BYTES = 64'd1 << POSITION_AT;

  reg [63:0] sources[0:MEMBERS-1], destinations[0:MEMBERS-1], lengths[0:MEMBERS-1];
  reg [MEMBERS-1:0] busy;
  reg [3*MEMBERS-1:0] statuses;

  // Programming.

  wire answer;
  wire [63:0] asked;
  wire [3:0] asked_beat;
  reg [63:0] polled;

  wire [3:0] asker = asked[MODULE_AT+:4];

  function [MODULE_AT-1:0] register(input read, input [2:0] log_bytes, input [28:0] offset);
    register = {2'b01, 15'd0, log_bytes, 3'd0, read, cluster, offset};
  endfunction

  wire allowed = asker < MEMBERS && (asked[MODULE_AT-1:0] == register(1, 3, 32)
                                  || asked[MODULE_AT-1:0] == register(0, 5, 0) && !busy[asker]);

  function fits(input [63:0] from, input [63:0] length);
    fits = from >> 36 == 0 && length <= NODE_BYTES - from % NODE_BYTES;
  endfunction

  function legal(input [63:0] from, input [63:0] to, input [63:0] length);
    legal = fits(from, length) && fits(to, length) && from[CLUSTER_AT+:7] == cluster
        && (from + length <= to || to + length <= from);
  endfunction

  multiplus_slave slave (
      .clk(clk), .rst(rst), .wait_states(32'd0), .dead(1'b0),
      .answer(answer), .word(asked), .beat(asked_beat),
      .answer_status(allowed ? OK : BUS_ERROR), .read_data(polled),
      .address_strobe(seen_address_strobe), .data_strobe(seen_data_strobe), .bus_ad(data_bus_ad),
      .selected(selected), .ack(ack), .status(status), .ad(data_ad)
  );

  // Moving data.

  reg [1:0] state;
  reg [3:0] member, first;
  reg [35:0] source, destination;
  reg [26:0] remaining;
  // A byte is staged at the low 8 bits of its source address.
  reg [63:0] staging[0:31];

  wire finished, load;
  wire [2:0] outcome;
  wire [3:0] next_beat, beat;
  wire [31:0] unused_retries;
  wire [63:0] read_data;

  reg [2:0] log_block;
  reg [35:0] block, address;
  reg [63:0] word, write_data;
  reg [4:0] from_row, next_row;
  integer k;
  always @* begin
    {log_block, block, address, from_row, next_row} = 0;
    word = 0;
    write_data = 0;
    k = 0;
    if (state != IDLE) begin
      for (k = 1; k < 8; k = k + 1)
        if (remaining >> k != 0 && destination[6:0] << 7 - k == 7'd0) log_block = k[2:0];
      block = 36'd1 << log_block;
      address = state == WRITE ? destination : (source & -block) + (state == READ_2 ? block : 36'd0);
      word = {DMA_MODULE, 17'd0, log_block, 3'd0, state != WRITE, address};
      from_row = source[7:3] + {1'b0, next_beat};
      next_row = from_row + 1'b1;
      write_data = (staging[from_row] << {source[2:0], 3'd0} | staging[next_row] >> 8 >> {~source[2:0], 3'd0})
          >> {destination[2:0], 3'd0};
    end
  end

  wire [4:0] load_row = address[7:3] + {1'b0, beat};

  function [3:0] choose(input [MEMBERS-1:0] all, input [MEMBERS-1:0] upper);
    integer n;
    begin
      choose = 0;
      for (n = MEMBERS - 1; n >= 0; n = n - 1) if (upper != 0 ? upper[n] : all[n]) choose = n[3:0];
    end
  endfunction

  multiplus_master master (
      .clk(clk), .rst(rst), .retry_wait(retry_wait), .watchdog(watchdog),
      .access(state != IDLE), .word(word), .finished(finished), .status(outcome), .retries(unused_retries),
      .next_beat(next_beat), .write_data(write_data), .load(load), .beat(beat), .read_data(read_data),
      .request(request), .grant(seen_grant),
      .address_strobe(address_strobe), .data_strobe(data_strobe), .ack(seen_ack),
      .ad(instruction_ad), .bus_ad(instruction_bus_ad), .bus_status(instruction_bus_status),
      .done(seen_done), .done_status(done_status), .done_ack(done_ack)
  );

  task take(input [3:0] chosen);
    begin
      state <= READ_1;
      member <= chosen;
      first <= chosen == MEMBERS - 1 ? 4'd0 : chosen + 1'b1;
      source <= sources[chosen][35:0];
      destination <= destinations[chosen][35:0];
      remaining <= lengths[chosen][26:0];
    end
  endtask

  always @(posedge clk)
    if (rst) begin
      busy <= 0;
      statuses <= 0;
      state <= IDLE;
      member <= 0;
      first <= 0;
      source <= 0;
      destination <= 0;
      remaining <= 0;
    end else begin
      if (answer && allowed) begin
        if (asked[READ_AT]) polled <= busy[asker] ? 64'h80 : {61'd0, statuses[3*asker+:3]};
        else
          case (asked_beat)
            0: sources[asker] <= data_bus_ad;
            1: destinations[asker] <= data_bus_ad;
            2: lengths[asker] <= data_bus_ad;
            default:
              if (lengths[asker] == 0) statuses[3*asker+:3] <= OK;
              else if (legal(sources[asker], destinations[asker], lengths[asker])) begin
                statuses[3*asker+:3] <= OK;
                busy[asker] <= 1;
              end else statuses[3*asker+:3] <= BUS_ERROR;
          endcase
      end

      if (state == IDLE) begin
        if (busy != 0) take(choose(busy, busy & {MEMBERS{1'b1}} << first));
      end else if (load) staging[load_row] <= staging[load_row] & ~lanes(word) | read_data & lanes(word);
      else if (finished) begin
        if (outcome != OK || state == WRITE && remaining == block[26:0]) begin
          state <= IDLE;
          statuses[3*member+:3] <= outcome;
          busy[member] <= 0;
        end else if (state == WRITE) begin
          state <= READ_1;
          source <= source + block;
          destination <= destination + block;
          remaining <= remaining - block[26:0];
        end else state <= state == READ_1 && (source & block - 1) != 0 ? READ_2 : WRITE;
      end
    end
endmodule
