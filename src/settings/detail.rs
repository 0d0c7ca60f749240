//! The kinds of problem that have a fix of their own.

/// What exactly is wrong with a file or an item. Lint chooses its help by this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ProblemDetail {
    /// The file or folder cannot be read, or is too large.
    Unreadable,
    /// The file is not in an encoding that Claude Code accepts.
    WrongEncoding,
    /// The content is nested too deeply, or expands too far.
    TooComplex,
    /// A JSON string has a backslash that starts no valid escape.
    InvalidEscape,
    InvalidYaml,
    /// The frontmatter does not start on the first line, or is never closed.
    BadFrontmatterFence,
    MissingField,
    /// A file or folder that should have been installed does not exist.
    MissingFile,
    /// A skill is not in `<name>/SKILL.md`.
    MisplacedSkill,
    /// An MCP server is defined in a settings file.
    MisplacedServer,
    /// A file of MCP servers has no `mcpServers` key.
    MissingServerList,
    /// An MCP server has a `url` but no `type`.
    MissingTransport,
    /// The problem comes with its own help.
    Help(&'static str),
    /// The file does not load, but may have another use, such as documentation. It comes with its own help.
    MaybeDeliberate(&'static str),
    Other,
}
