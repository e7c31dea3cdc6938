//! Whole numbers, as spreadsheets and programs write them.

/// Digits, a spreadsheet's `12.0` or `12,00`, or R's `1e+05`. `1.000` may mean a thousand, so it is refused.
#[inline]
pub fn whole_number(cell: &str) -> Option<u64> {
    cell.parse().ok().or_else(|| with_zeros(cell)).or_else(|| with_exponent(cell))
}

#[cold]
fn with_zeros(cell: &str) -> Option<u64> {
    let (digits, zeros) = cell.split_once(['.', ','])?;
    digits.parse().ok().filter(|_| zeros.len() != 3 && zeros.bytes().all(|byte| byte == b'0'))
}

/// From twelve digits on, a spreadsheet rounds numbers into this form, so there every digit must be written.
#[cold]
fn with_exponent(cell: &str) -> Option<u64> {
    let text = cell.replace(',', ".");
    let written = text.split_once(['e', 'E'])?.0.bytes().filter(u8::is_ascii_digit).count();
    let number =
        text.parse().ok().filter(|number: &f64| number.fract() == 0.0 && (0.0..=1e15).contains(number))?;
    (number < 1e11 || written > (number as u64).ilog10() as usize).then_some(number as u64)
}
