//! Rows of nothing but digits, as programs write them, read with no branch for each digit.

use std::num::NonZero;

use wide::u8x16;

/// A row is plain only if it is no longer than this, with its line end.
const LONGEST: usize = 64;
/// The bytes that are compared at once.
const CHUNK: usize = 16;
/// The digits that are converted at once.
const WORD: usize = 8;
/// A row is read with the bytes before it, because a cell is read back from its end.
const BEFORE: usize = 2 * WORD;

/// The number in the last `digits` bytes of `text`, which are from 1 to 8 digits.
#[inline(always)]
fn last_digits(text: &[u8], digits: usize) -> u64 {
    const KEPT: [u64; WORD] = {
        let (mut kept, mut more) = ([0; WORD], 0);
        while more < WORD {
            kept[more] = 0x0f0f_0f0f_0f0f_0f0f << (56 - 8 * more);
            more += 1;
        }
        kept
    };
    let values = text.last_chunk().map_or(0, |&word| u64::from_le_bytes(word)) & KEPT[(digits - 1) % WORD];
    let pairs = (values.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

/// The same for 1 to 4 digits, in two thirds of the instructions.
#[inline(always)]
fn last_four_digits(text: &[u8], digits: usize) -> u64 {
    const KEPT: [u32; 4] = [0x0f00_0000, 0x0f0f_0000, 0x0f0f_0f00, 0x0f0f_0f0f];
    let values = text.last_chunk().map_or(0, |&word| u32::from_le_bytes(word)) & KEPT[(digits - 1) % 4];
    let pairs = (values.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff;
    (pairs.wrapping_mul(100 << 16 | 1) >> 16).into()
}

/// A bit for each byte of `row` that passes `test`.
#[inline(always)]
fn marks(row: &[[u8; CHUNK]], test: impl Fn(u8x16) -> u8x16) -> u64 {
    row.iter()
        .rfold(0, |marks, &chunk| marks << CHUNK | u64::from(test(u8x16::from_array(chunk)).to_bitmask()))
}

/// Fills `cells` from a line of at most `MOST` bytes, which has as many numbers of up to 16 digits.
/// Returns its length.
#[inline(always)]
fn read_row<const MOST: usize>(
    window: &[u8; BEFORE + LONGEST],
    delimiter: u8,
    cells: &mut [u64],
) -> Option<usize> {
    let row = window[BEFORE..][..MOST].as_chunks().0;
    let line_ends = NonZero::new(marks(row, |bytes| bytes.simd_eq(u8x16::splat(b'\n'))))?;
    let length = line_ends.trailing_zeros() as usize + 1;
    let within = u64::MAX >> (LONGEST - length);
    let mut ends = marks(row, |bytes| bytes.simd_eq(u8x16::splat(delimiter))) & within | 1 << (length - 1);
    let digits = marks(row, |bytes| bytes.simd_eq(bytes.max(u8x16::splat(b'0')).min(u8x16::splat(b'9'))));
    if (digits | ends) & within != within {
        return None;
    }
    let mut start = 0;
    for cell in cells {
        let end = NonZero::new(ends)?.trailing_zeros() as usize;
        let text = &window[..BEFORE + end];
        *cell = match end - start {
            digits @ 1..=4 => last_four_digits(text, digits),
            digits @ 1..=WORD => last_digits(text, digits),
            digits @ 1..=BEFORE => {
                last_digits(&text[..text.len() - WORD], digits - WORD) * 100_000_000 + last_digits(text, WORD)
            }
            _ => return None,
        };
        (start, ends) = (end + 1, ends & (ends - 1));
    }
    (ends == 0).then_some(length)
}

/// Gives `take` the rows that fill `cells`, from `start` on, for as long as they are plain and it
/// accepts them. Returns the start of the first that is left, as those near either end of `text` are.
#[inline(always)]
pub(super) fn read_rows(
    text: &[u8],
    mut start: usize,
    delimiter: u8,
    cells: &mut [u64],
    mut take: impl FnMut(&[u64]) -> bool,
) -> usize {
    while let Some(window) = start.checked_sub(BEFORE).and_then(|first| text.get(first..)?.first_chunk())
        && let Some(length) = read_row::<{ LONGEST / 2 }>(window, delimiter, cells)
            .or_else(|| read_row::<LONGEST>(window, delimiter, cells))
        && take(cells)
    {
        start += length;
    }
    start
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The rows that are read of `body`, and how much of it they are.
    fn read(body: &str, width: usize) -> (Vec<Vec<u64>>, usize) {
        let (text, mut rows) = (format!("{}{body}{}", "9".repeat(BEFORE), "#".repeat(LONGEST)), Vec::new());
        let end = read_rows(text.as_bytes(), BEFORE, b',', &mut vec![0; width], |cells| {
            rows.push(cells.to_vec());
            true
        });
        (rows, end - BEFORE)
    }

    #[test]
    fn a_number_may_have_up_to_16_digits() {
        let digits = "98765432109876543";
        for count in 1..=16 {
            let row = format!("{},7\n", &digits[..count]);
            assert_eq!(read(&row, 2), (vec![vec![digits[..count].parse().unwrap(), 7]], row.len()));
        }
        assert_eq!(read(&format!("{digits},7\n"), 2), (vec![], 0));
    }

    proptest! {
        #[test]
        fn exactly_the_short_rows_of_numbers_are_read(
            cells in prop::collection::vec(prop_oneof![8 => "[0-9]{1,16}", 1 => "[0-9/:. é]{0,3}"], 4..7),
        ) {
            let row = cells.join(",") + "\n";
            let numbers: Option<Vec<u64>> = cells.iter().map(|cell| cell.parse().ok()).collect();
            let due = numbers.filter(|numbers| numbers.len() == 5 && row.len() <= LONGEST);
            prop_assert_eq!(read(&row, 5), due.map_or((vec![], 0), |numbers| (vec![numbers], row.len())));
        }
    }
}
