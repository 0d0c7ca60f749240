#![no_main]

use cch_top::app::invariants;
use libfuzzer_sys::fuzz_target;

fuzz_target!(|bytes: &[u8]| invariants::sdk(&String::from_utf8_lossy(bytes)));
