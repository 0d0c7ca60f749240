//! Methods of library types that only the program needs. They are here so that the library has no dead code.

mod finding;
mod inventory;
mod listing;
mod places;
mod settings;

pub(crate) use inventory::ItemKind;
