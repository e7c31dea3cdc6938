-- An arbiter in VHDL, which looks at one module in each cycle. Its reset is asynchronous, and active low.
library ieee;
use ieee.std_logic_1164.all;
use ieee.numeric_std.all;

entity ring_arbiter is
  port (
    Clock, Reset_N : in  std_logic;
    Request        : in  std_logic_vector(15 downto 0);
    Grant          : out std_logic_vector(15 downto 0));
end;

architecture rtl of ring_arbiter is
  signal turn : unsigned(15 downto 0);
begin
  process (Clock, Reset_N)
  begin
    if Reset_N = '0' then
      turn  <= to_unsigned(1, 16);
      Grant <= (others => '0');
    elsif rising_edge(Clock) then
      Grant <= Request and std_logic_vector(turn);
      if unsigned(Request) /= 0 and (unsigned(Request) and turn) = 0 then
        turn <= turn(14 downto 0) & turn(15);
      end if;
    end if;
  end process;
end;
