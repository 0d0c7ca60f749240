//! Prices a request, at list price and at a negotiated one.

use cch_top::cost::{Call, Prices, Tokens};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let call =
        Call::new("claude-opus-5-5", Tokens::new(10, 1000).with_cache_writes(2000, 3000).with_cache_reads(100_000));
    for prices in [Prices::builtin(), Prices::builtin().with_toml("claude-opus-5-5.output = 15")?] {
        println!("{:.5}", prices.price(&call, cch_top::Timestamp::now()).ok_or("the model has no price")?);
    }
    Ok(())
}
