// A core that runs its list of accesses back to back. The lists are in machine.cpp.
module multiplus_core (
    input             clk,
    input             rst,
    input      [ 6:0] cluster,
    input      [ 3:0] module_id,
    output reg        start,
    output reg        start_bus,
    output reg [63:0] start_word,
    input             done,
    input      [ 2:0] status,
    input      [31:0] retries,
    input      [ 3:0] write_beat,
    output     [63:0] write_data,
    input             load,
    input      [ 3:0] read_beat,
    input      [63:0] read_data
);
  import "DPI-C" function void multiplus_end(input int id, input int status);
  // Moves on to the next access, or back to the first. Returns {bus, whether there is one}.
  import "DPI-C" function int multiplus_next(input int id, input bit rewind);
  import "DPI-C" function longint multiplus_word(input int id);
  import "DPI-C" function longint multiplus_written(input int id, input int beat);
  import "DPI-C" function void multiplus_read(input int id, input int beat, input longint data);

  /* verilator tracing_off */
  wire [31:0] id = {21'd0, cluster, module_id};
  reg [63:0] burst[0:15], word;
  int next, beat;

  assign write_data = burst[write_beat];

  // Blocking: nothing uses `burst` between one access and the next.
  always @(posedge clk)
    if (rst || done) begin
      if (!rst) multiplus_end(id, {29'd0, status});
      next = multiplus_next(id, rst);
      word = multiplus_word(id);
      start <= next[0];
      start_bus <= next[1];
      start_word <= word;
      if (next[0] && !word[36])
        for (beat = 0; 8 * beat < 1 << word[42:40]; beat++) burst[beat] = multiplus_written(id, beat);
    end else begin
      start <= 0;
      if (load) multiplus_read(id, {28'd0, read_beat}, read_data);
    end
endmodule
