//! What `cch-top` knows about Claude Code, as a library.

mod secret;
mod text;
