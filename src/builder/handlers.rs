//! The five types of handler, each with the options that it takes.

use std::fmt;

use serde_json::{Map, Value, json};

use crate::text::secret;

/// A handler of any type.
#[derive(Clone)]
pub struct Handler(pub(super) Value);

impl fmt::Debug for Handler {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}", secret::mask_json(&self.0))
    }
}

macro_rules! handlers {
    ($($(#[$about:meta])* $name:ident)*) => {$(
        $(#[$about])*
        #[derive(Clone, Debug)]
        #[must_use]
        pub struct $name(Handler);

        impl From<$name> for Handler {
            fn from(handler: $name) -> Self {
                handler.0
            }
        }

        impl $name {
            fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
                self.0.0[key] = value.into();
                self
            }

            /// How long Claude Code waits for it.
            pub fn timeout(self, seconds: u32) -> Self {
                self.with("timeout", seconds)
            }

            /// Sets `if` to one permission rule, such as `Bash(git push *)`, that a call must match.
            pub fn only_if(self, rule: &str) -> Self {
                self.with("if", rule)
            }

            /// What the user sees while it runs.
            pub fn status_message(self, text: &str) -> Self {
                self.with("statusMessage", text)
            }
        }
    )*};
}

handlers! {
    /// Starts a program.
    Command
    /// Posts the event to a URL.
    Http
    /// Calls a tool of an MCP server.
    McpTool
    /// Asks a model once.
    Prompt
    /// Starts an agent.
    Agent
}

impl Command {
    /// A command line for `sh`.
    pub fn shell(line: &str) -> Self {
        Self(Handler(json!({"type": "command", "command": line})))
    }

    /// A command line for PowerShell.
    pub fn powershell(line: &str) -> Self {
        Self::shell(line).with("shell", "powershell")
    }

    /// A program that is started with no shell, so nothing needs quoting.
    pub fn program<'a>(path: &str, arguments: impl IntoIterator<Item = &'a str>) -> Self {
        Self::shell(path).with("args", Value::from_iter(arguments))
    }

    /// Sets `async`. Claude Code does not wait for the hook, so the hook cannot block or decide anything.
    pub fn in_background(self) -> Self {
        self.with("async", true)
    }

    /// Sets `asyncRewake`. The hook runs in the background, and exit status 2 wakes the model.
    pub fn rewaking(self) -> Self {
        self.with("asyncRewake", true)
    }

    /// A failure or a timeout blocks the action.
    pub fn block_on_failure(self) -> Self {
        self.with("onFailure", "block")
    }
}

impl Http {
    /// The URL is used as it is written: variables in it are not expanded.
    pub fn post(url: &str) -> Self {
        Self(Handler(json!({"type": "http", "url": url})))
    }

    /// A header. Name a secret by its variable, as in `Bearer $TOKEN`, and it is added to `allowedEnvVars`.
    /// A secret that is written out is refused.
    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.0.0["headers"][name] = value.into();
        let values = self.0.0["headers"].as_object().into_iter().flat_map(Map::values).filter_map(Value::as_str);
        let variables: indexmap::IndexSet<_> = values.flat_map(variables_in).map(str::to_owned).collect();
        if variables.is_empty() { self } else { self.with("allowedEnvVars", Value::from_iter(variables)) }
    }

    /// A failure or a timeout blocks the action.
    pub fn block_on_failure(self) -> Self {
        self.with("onFailure", "block")
    }
}

fn variables_in(text: &str) -> impl Iterator<Item = &str> {
    let is_outside_name = |character: char| !character.is_ascii_alphanumeric() && character != '_';
    let names =
        text.split('$').skip(1).filter_map(move |rest| rest.trim_start_matches('{').split(is_outside_name).next());
    names.filter(|name| name.starts_with(|first: char| !first.is_ascii_digit()))
}

impl McpTool {
    /// `server` is its name in the configuration.
    pub fn call(server: &str, tool: &str) -> Self {
        Self(Handler(json!({"type": "mcp_tool", "server": server, "tool": tool})))
    }

    /// One of the tool's arguments. In a string, `${tool_input.file_path}` and the like stand for parts of the event.
    pub fn input(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.0.0["input"][name] = value.into();
        self
    }
}

impl Prompt {
    /// `$ARGUMENTS` stands for the event.
    pub fn new(prompt: &str) -> Self {
        Self(Handler(json!({"type": "prompt", "prompt": prompt})))
    }

    /// The model that is asked.
    pub fn model(self, model: &str) -> Self {
        self.with("model", model)
    }

    /// After a block the turn goes on, with the reason, instead of ending.
    pub fn continue_on_block(self) -> Self {
        self.with("continueOnBlock", true)
    }
}

impl Agent {
    /// `$ARGUMENTS` stands for the event.
    pub fn new(prompt: &str) -> Self {
        Self(Handler(json!({"type": "agent", "prompt": prompt})))
    }

    /// The agent's model.
    pub fn model(self, model: &str) -> Self {
        self.with("model", model)
    }
}
