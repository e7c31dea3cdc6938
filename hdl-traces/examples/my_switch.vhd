-- my_switch.v in VHDL, with the same bug, and an asynchronous reset that is active low.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;

entity My_Switch is
  generic (DEPTH : positive := 16);
  port (
    Clock, Reset_N           : in  std_logic;
    In_0_Valid, In_1_Valid   : in  std_logic;
    In_0_Data, In_1_Data     : in  std_logic_vector(8 downto 0);
    In_0_Ready, In_1_Ready   : out std_logic;
    Out_0_Valid, Out_1_Valid : out std_logic;
    Out_0_Data, Out_1_Data   : out std_logic_vector(8 downto 0);
    Out_0_Ready, Out_1_Ready : in  std_logic);
end;

architecture rtl of My_Switch is
  type packets is array (natural range <>) of std_logic_vector(8 downto 0);
  type output is record
    owned                     : std_logic_vector(0 to 1);  -- by input
    prefer                    : natural range 0 to 1;
    head, count, sent, length : natural;
    size                      : std_logic_vector(7 downto 0);
    fifo                      : packets(0 to DEPTH - 1);
  end record;
  type outputs is array (0 to 1) of output;
  constant LENGTHS : integer_vector(0 to 15) := (4, 5, 6, 8, 12, 13, 14, 16, 20, 28, 36, 44, 68, 76, 132, 140);

  signal r                  : outputs;
  signal valid, ready, room : std_logic_vector(0 to 1);
  signal data               : packets(0 to 1);
begin
  valid <= In_0_Valid & In_1_Valid;
  ready <= to_x01(Out_0_Ready) & to_x01(Out_1_Ready);
  data  <= (In_0_Data, In_1_Data);

  room(0)     <= '1' when r(0).count < DEPTH else '0';
  room(1)     <= '1' when r(1).count < DEPTH else '0';
  In_0_Ready  <= (r(0).owned(0) and room(0)) or (r(1).owned(0) and room(1));
  In_1_Ready  <= (r(0).owned(1) and room(0)) or (r(1).owned(1) and room(1));
  Out_0_Valid <= '1' when r(0).count > 0 else '0';
  Out_1_Valid <= '1' when r(1).count > 0 else '0';
  Out_0_Data  <= r(0).fifo(r(0).head);
  Out_1_Data  <= r(1).fifo(r(1).head);

  process (Clock, Reset_N)
    variable v          : output;
    variable asks       : std_logic_vector(0 to 1);
    variable winner     : natural range 0 to 1;
    variable p          : std_logic_vector(8 downto 0);
    variable a, b, c, d : unsigned(3 downto 0);
  begin
    for o in 0 to 1 loop
      v := r(o);
      if Reset_N = '0' then
        v.owned := "00"; v.prefer := 0; v.head := 0; v.count := 0;
      elsif rising_edge(Clock) then
        asks := data(0)(0) & data(1)(0);
        if o = 0 then asks := not asks; end if;
        asks := asks and valid and not (r(0).owned or r(1).owned);
        if v.owned = "00" and asks /= "00" then
          winner := v.prefer when asks = "11" else 1 when asks(1) else 0;
          v.owned(winner) := '1';
          v.sent := 0;
          if asks = "11" then v.prefer := 1 - winner; end if;
        elsif (v.owned and valid) /= "00" and v.count < DEPTH then
          p := data(1) when v.owned(1) else data(0);
          if v.sent = 0 then
            p := (p(8) xor p(0) xor v.owned(1)) & v.owned(1) & p(7 downto 1);
          elsif v.sent = 1 then
            v.size := p(7 downto 0);
          elsif v.sent = 2 then
            a := unsigned(v.size(7 downto 4)); b := unsigned(v.size(3 downto 0));
            c := unsigned(p(7 downto 4)); d := unsigned(p(3 downto 0));
            v.length := LENGTHS(to_integer((a and b and (c or d)) or (c and d and (a or b))));
          elsif v.sent + 1 = v.length then
            v.owned := "00";
          end if;
          v.fifo((v.head + v.count) mod DEPTH) := p;
          v.sent := v.sent + 1;
          v.count := v.count + 1;
        end if;
        if r(o).count > 0 and ready(o) = '1' then
          v.head := (v.head + 1) mod DEPTH;
          v.count := v.count - 1;
        end if;
      end if;
      r(o) <= v;
    end loop;
  end process;
end;
