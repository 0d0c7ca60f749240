#![no_main]

use cch_top::invariants;
use libfuzzer_sys::fuzz_target;

fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let (specifier, operand) = text.split_once('\n').unwrap_or((&text, ""));
    invariants::condition(specifier, operand);
});
