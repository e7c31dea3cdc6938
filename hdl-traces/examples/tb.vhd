-- The traffic of tb.v, with the levels that only VHDL has: '-' for idle data, and weak `ready` lines.
library ieee;
use ieee.std_logic_1164.all;

entity tb is
end;

architecture test of tb is
  type packets is array (0 to 1) of std_logic_vector(8 downto 0);
  type seeds is array (0 to 1) of std_logic_vector(15 downto 0);
  constant SEED : seeds := (x"ace1", x"cf70");

  signal clock, reset_n     : std_logic := '0';
  signal valid, ready, whim : std_logic_vector(0 to 1);
  signal data               : packets;
  -- The same ports as rising vectors.
  signal in_valid, in_ready, out_valid, out_ready : std_logic_vector(1 to 2);
  signal in_data, out_data                        : std_logic_vector(1 to 18);
begin
  in_valid  <= valid;
  in_ready  <= ready;
  in_data   <= data(0) & data(1);
  out_ready <= whim;

  clock   <= not clock after 20 ns when now < 4860 ns;
  reset_n <= '1' after 80 ns;

  sources : for p in 0 to 1 generate
    process (clock)
      variable random         : std_logic_vector(15 downto 0);
      variable payload, bits  : std_logic_vector(7 downto 0);
      variable sent, messages : natural;
      variable size, offering : std_logic;
    begin
      if rising_edge(clock) then
        if reset_n = '0' then
          random := SEED(p); offering := '0'; messages := 0;
        else
          if not offering or ready(p) then payload := random(15 downto 8); end if;
          if not offering then
            if messages < 6 and random(1 downto 0) = "00" then offering := '1'; end if;
            size := random(5);
            sent := 0;
          elsif ready(p) then
            if sent = 4 or (sent = 3 and size = '0') then offering := '0'; messages := messages + 1; end if;
            sent := sent + 1;
          end if;
          random := random(14 downto 0) & (random(15) xor random(13) xor random(12) xor random(10));
        end if;
        bits := "000" & size & "000" & size when sent = 1 or sent = 2 else payload;
        valid(p) <= offering;
        data(p)  <= (xnor bits) & bits when offering else (others => '-');
        whim(p)  <= 'H' when random(3) or random(9) else 'L';
      end if;
    end process;
  end generate;

  dut : entity work.My_Switch port map (
    Clock => clock, Reset_N => reset_n,
    Out_0_Valid => out_valid(1), Out_0_Data => out_data(1 to 9),
    Out_1_Valid => out_valid(2), Out_1_Data => out_data(10 to 18),
    In_0_Valid => valid(0), In_0_Data => data(0), In_0_Ready => ready(0), Out_0_Ready => whim(0),
    In_1_Valid => valid(1), In_1_Data => data(1), In_1_Ready => ready(1), Out_1_Ready => whim(1));
end;
