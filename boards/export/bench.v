// Checks @name against the golden model's output, with random stalls on every stream. Run it in
// the folder of its .hex files; it prints PASS, or FAIL and stops with an error.
module @{name}_bench;
  localparam WEIGHTS = @weights, INPUTS = @inputs, OUTPUTS = @outputs, PATIENCE = 1 << 18;

  reg [7:0] weights[0:WEIGHTS];
  reg [@i_bits-1:0] inputs[0:INPUTS-1];
  reg [@o_bits-1:0] expected[0:OUTPUTS-1];
  initial begin
    if (WEIGHTS > 0) $readmemh("@{name}_weights.hex", weights, 0, WEIGHTS - 1);
    $readmemh("@{name}_input.hex", inputs);
    $readmemh("@{name}_expected.hex", expected);
  end

  reg clk = 0, rst = 1;
  always #5 clk = !clk;

  integer loaded = 0, sent = 0, checked = 0, idle = 0;
  reg [31:0] dice = 0;
  reg load_valid = 0, i_valid = 0, o_ready = 0;
  wire load_ready, i_ready, o_valid;
  wire [@o_bits-1:0] o_payload;
  wire loads = load_valid && load_ready, sends = i_valid && i_ready, gives = o_valid && o_ready;

  @name dut (
      @{optional_ports}.i__payload(inputs[sent]), .i__valid(i_valid), .i__ready(i_ready),
      .o__payload(o_payload), .o__valid(o_valid), .o__ready(o_ready)
  );

  always @@(posedge clk) begin
    rst <= 0;
    dice <= $random;
    if (!rst) begin
      if (loads) loaded <= loaded + 1;
      if (sends) sent <= sent + 1;
      if (gives) checked <= checked + 1;
      idle <= loads || sends || gives ? 0 : idle + 1;
      load_valid <= !loads && (load_valid || loaded < WEIGHTS && dice[0]);
      i_valid <= !sends && (i_valid || loaded == WEIGHTS && sent < INPUTS && dice[1]);
      o_ready <= dice[2] || dice[3];

      if (gives && (checked == OUTPUTS || o_payload !== expected[checked])) begin
        $display("FAIL: output %0d of %0d is %h, not %h", checked, OUTPUTS, o_payload, expected[checked]);
        $fatal;
      end
      if (idle == PATIENCE) begin
        $display("FAIL: stopped after %0d inputs and %0d outputs", sent, checked);
        $fatal;
      end
      if (sent == INPUTS && checked == OUTPUTS && idle == 4096) begin  // and nothing more came
        $display("PASS: %0d outputs", checked);
        $finish;
      end
    end
  end
endmodule
