// A core that makes the accesses that the model's processor made, each in the same cycle.
//
// Its file, in the folder +stimulus=FOLDER, has for each access: cycle, bus, word, a count of beats,
// and their data, all in hex. The file is open only while it is read, as a machine has 1280 cores.
module multiplus_core (
    /* verilator tracing_off */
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
  string folder;
  integer file, place, ignored, bus, beats, beat;
  reg [63:0] cycle, due, word, lines, burst[0:15];

  assign write_data = burst[write_beat];

  always @(posedge clk) begin
    cycle = rst ? 0 : cycle + 1;
    start <= 0;
    if (rst || cycle == due) begin
      if (rst) place = 0;
      ignored = $value$plusargs("stimulus=%s", folder);
      file = $fopen($sformatf("%s/core_%0d", folder, {cluster, module_id}), "r");
      ignored = $fseek(file, place, 0);
      if (rst) ignored = $fscanf(file, "%h", due);
      if (cycle == due) begin
        ignored = $fscanf(file, "%h %h %h", bus, word, beats);
        start <= 1;
        start_bus <= bus[0];
        start_word <= word;
        for (beat = 0; beat < beats; beat = beat + 1) begin
          ignored = $fscanf(file, "%h", lines);
          burst[beat] = lines;
        end
        ignored = $fscanf(file, "%h", due);
      end
      place = $ftell(file);
      $fclose(file);
    end
  end

  // Stands for the burst RAM after a read: the sum of each beat times an odd number of its own.
  /* verilator tracing_on */
  reg [63:0] burst_sum;
  always @(posedge clk)
    if (rst || start) burst_sum <= 0;
    else if (load) burst_sum <= burst_sum + read_data * {59'd0, read_beat, 1'b1};
endmodule
