//! A short name for a handler. This is in `analysis` because finding a command's script needs the shell parser.

use super::launch;
use crate::hook::{Handler, HandlerType};
use crate::text::{self, secret, url};

const LABEL_COLUMNS: usize = 40;

impl Handler {
    /// A few words that distinguish this handler from others: the script's file name, the URL's host, or the start of
    /// its text.
    pub fn label(&self) -> String {
        let field = |name| self.text(name).unwrap_or_default();
        let label = match (self.kind(), self.command()) {
            (Some(HandlerType::Http), _) => url::host_of(&secret::mask(field("url"))).to_owned(),
            (Some(HandlerType::McpTool), _) => format!("{}:{}", field("server"), field("tool")),
            (Some(HandlerType::Prompt | HandlerType::Agent), _) => field("prompt").to_owned(),
            (_, Some(command)) => launch::script_name(&Self::new(self.json())).unwrap_or_else(|| command.to_owned()),
            (_, None) => "(malformed)".to_owned(),
        };
        text::excerpt_without(&self.secrets, &label, LABEL_COLUMNS)
    }
}
