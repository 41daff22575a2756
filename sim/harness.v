// Clock, stimulus and recording for a Probe, so that the testbench need not wake on every clock.
module harness;
  /* verilator public_flat_rw_on */
  reg clk = 0;
  always #5 clk = ~clk;

  // Set by the testbench.
  reg rst = 1;
  reg [31:0] words = 0, bytes = 0, most = 0;  // `most` is the values that golden makes
  reg [7:0] stall = 0;  // of 256: the chance that an end of a stream waits another clock
  // Read by the testbench.
  reg [31:0] sent = 0, loaded = 0, idle = 0, made = 0;
  reg broken = 0;  // the output was withdrawn or changed before it was taken
  wire finished = idle >= `PATIENCE || made > most;
  /* verilator public_off */

  reg [31:0] input_words[0:(1<<18)-1];
  reg [7:0] image[0:(1<<17)-1];
  integer log = 0;
  initial begin
    $readmemh("input.hex", input_words);
    $readmemh("image.hex", image);
  end

  reg i_valid = 0, load_valid = 0, o_ready = 0, waiting = 0;
  reg [31:0] junk = 0;
  reg [63:0] offered = 0;
  wire i_ready, load_ready, o_valid;
  wire [63:0] moved, o_payload;
  wire [31:0] next_word = sent + (i_valid && i_ready);
  wire [31:0] next_byte = loaded + (load_valid && load_ready);

  probe probe (
      .clk, .rst, .moved, .o_ready, .o_valid, .o_payload,
      .i__valid(i_valid), .i__ready(i_ready), .i__payload(i_valid ? input_words[sent] : junk),
      .load__valid(load_valid), .load__ready(load_ready),
      .load__payload(load_valid ? image[loaded] : junk[7:0])
  );

  function automatic go;
    go = $urandom % 256 >= stall;
  endfunction

  always @(posedge clk) begin
    junk <= $urandom;
    o_ready <= go();
    if (!i_valid || i_ready) i_valid <= next_word < words && next_byte == bytes && go();
    if (!load_valid || load_ready) load_valid <= next_byte < bytes && go();
    sent <= next_word;
    loaded <= next_byte;
    idle <= moved || o_valid || next_word != sent || next_byte != loaded ? 0 : idle + 1;

    made <= made + $countones(moved);

    waiting <= o_valid && !o_ready;
    offered <= o_payload;
    if (waiting && (!o_valid || o_payload != offered)) broken <= 1;

    if (rst) begin
      {i_valid, load_valid, waiting, broken, sent, loaded, idle, made} <= 0;
      if (log) $fclose(log);
      log = $fopen("taps.bin", "wb");
    end else begin
      `RECORD
      if (idle == `PATIENCE - 1 || made + $countones(moved) > most) $fflush(log);
    end
  end
endmodule
