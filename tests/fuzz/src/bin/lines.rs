#![no_main]

use cch_top::invariants;
use libfuzzer_sys::fuzz_target;

fuzz_target!(|bytes: &[u8]| {
    let [lead, cap, text @ ..] = bytes else { return };
    // A long first line moves the end of the first read into the text.
    let lead = if lead % 2 == 0 { 0 } else { (64 << 10) - usize::from(*lead) };
    let file = [&vec![b'x'; lead], &b"\n"[..], text].concat();
    let scratch = tempfile::Builder::new().suffix(".jsonl").tempfile().unwrap();
    invariants::lines(scratch.path(), &file, usize::from(*cap).pow(2));
});
