// The slots of modules 0 to 10, and their timers: docs/hardware/interface.md.
// Each vector holds one field of every slot, with slot 0 in the low bits.
module multiplus_slots (
    input             clk,
    input             rst,
    input      [31:0] timeout,  // from 1
    input      [ 1:0] command,
    /* verilator lint_off UNUSED */
    input      [63:0] word,
    /* verilator lint_on UNUSED */
    input             sending,
    input      [ 3:0] sending_module,
    input      [10:0] done_ack,
    // While `ask` is high, `awaited` says whether this reply's slot awaits it.
    input             ask,
    input      [ 6:0] reply_source,
    input      [ 7:0] reply_tag,
    input      [ 3:0] reply_code,
    output reg        awaited,
    input             arrived,
    input      [ 2:0] outcome,
    output     [10:0] pending,   // QUEUED or SENT
    output reg [10:0] finished,  // DONE
    output reg [32:0] status,
    output reg [10:0] epoch,
    output reg [32:0] kind,
    output reg [10:0] queued,
    output     [10:0] done
);
  `include "multiplus_bus.vh"
  `include "multiplus_message.vh"
  `include "multiplus_interface.vh"

  // One mask for each state but FREE, so that all the slots step at once.
  reg [10:0] opened, sent, posted;
  reg [76:0] peer;
  reg [32:0] log_bytes;
  reg [31:0] now, deadline[0:SLOTS-1];

  wire [3:0] module_id = word[MODULE_AT+:4], reply_module = reply_tag[3:0];
  wire [2:0] reply_kind = reply_tag[7:5];
  wire [10:0] running = opened | queued | sent, free = ~(running | finished);

  assign pending = queued | sent;
  assign done = finished & posted;

  // The states by number, for waveforms.
  /* verilator lint_off UNUSED */
  wire [32:0] state;
  /* verilator lint_on UNUSED */
  genvar g;
  generate
    for (g = 0; g < SLOTS; g = g + 1) begin : slot
      assign state[3*g+:3] = {finished[g], pending[g], opened[g] | sent[g]};
    end
  endgenerate

  always @* begin
    awaited = 0;
    if (ask && reply_module < SLOTS)
      awaited = sent[reply_module] && peer[7*reply_module+:7] == reply_source
          && epoch[reply_module] == reply_tag[4]
          && (reply_kind[1:0] == 0 || reply_kind == reply_to(kind[3*reply_module+:3]))
          && reply_code == reply_size(reply_kind, log_bytes[3*reply_module+:3]);
  end

  // The slots to which each row of the table applies. They live within one clock edge.
  reg [10:0] answered, expired, opening, accepted, taken, freed;
  integer m;

  /* verilator lint_off BLKSEQ */
  always @(posedge clk)
    if (rst) begin
      opened <= 0;
      queued <= 0;
      sent <= 0;
      finished <= 0;
      posted <= 0;
      epoch <= 0;
      status <= 0;
      kind <= 0;
      peer <= 0;
      log_bytes <= 0;
      now <= 0;
    end else if (command != NONE || !(&free)) begin
      answered = {10'd0, arrived && awaited} << reply_module;
      expired  = 0;
      for (m = 0; m < SLOTS; m = m + 1) expired[m] = deadline[m] == now;
      expired  = expired & running & ~answered;
      opening  = {10'd0, command == OPEN} << module_id;
      accepted = {10'd0, command == ACCEPT} << module_id;
      taken    = {10'd0, sending} << sending_module & queued;
      freed    = ({10'd0, command == COLLECT} << module_id | posted & done_ack) & finished;

      opened <= (opened & ~accepted | free & opening) & ~expired;
      queued <= (queued & ~taken | (free | opened) & accepted) & ~expired;
      sent <= (sent & ~answered | taken) & ~expired;
      finished <= finished & ~freed | answered | expired;
      posted <= (word[READ_AT] ? posted & ~accepted : posted | accepted) & ~freed;
      epoch <= epoch ^ expired;
      // Time matters only while a slot is in use, so it stands still otherwise.
      now <= now + 1;

      if ((free & (opening | accepted)) != 0) deadline[module_id] <= now + timeout;
      if (answered != 0) status[3*reply_module+:3] <= outcome;
      if (expired != 0) for (m = 0; m < SLOTS; m = m + 1) if (expired[m]) status[3*m+:3] <= TIMEOUT;
      if (command == ACCEPT) begin
        kind[3*module_id+:3] <= word[READ_AT] ? KIND_READ : module_id == DMA_MODULE ? KIND_DMA : KIND_WRITE;
        peer[7*module_id+:7] <= word[CLUSTER_AT+:7];
        log_bytes[3*module_id+:3] <= word[SIZE_AT+:3];
      end
    end
  /* verilator lint_on BLKSEQ */
endmodule
