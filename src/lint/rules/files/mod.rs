//! Rules about whole files, their keys, and the switches that turn hooks off.

pub mod broken_item;
pub mod duplicate_key;
pub mod ignored_key;
pub mod literal_secret;
pub mod managed_only_setting;
pub mod rejected_file;
pub mod silenced_hooks;
pub mod unexpanded_env;
pub mod unread_file;
pub mod untrusted_folder;

use crate::lint::Rule;

pub const RULES: &[Rule] = &[
    broken_item::RULE,
    duplicate_key::RULE,
    ignored_key::RULE,
    literal_secret::RULE,
    managed_only_setting::RULE,
    rejected_file::RULE,
    silenced_hooks::RULE,
    unexpanded_env::RULE,
    unread_file::RULE,
    untrusted_folder::RULE,
];
