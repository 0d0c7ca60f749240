//! The inputs of the tools that work on files, the shell and the web.

use crate::hook::wire::{Object, wire_structs};

wire_structs! {
    /// Runs a shell command.
    Bash {
        /// The command.
        command: String,
        /// What the model says that it does.
        description: Option<String>,
        /// The time limit, in milliseconds.
        timeout: Option<u64>,
        /// Whether it is left running.
        run_in_background: Option<bool>,
        /// Whether it asks to run outside the sandbox.
        dangerously_disable_sandbox as "dangerouslyDisableSandbox": Option<bool>,
        /// The hosts that it asks to reach.
        allowed_domains: Option<Vec<String>>,
    }

    /// Runs a PowerShell command. On Windows without Git Bash there is no `Bash`.
    PowerShell {
        /// The command.
        command: String,
        /// What the model says that it does.
        description: Option<String>,
        /// The time limit, in milliseconds.
        timeout: Option<u64>,
        /// Whether it is left running.
        run_in_background: Option<bool>,
    }

    /// Watches a command's output, or a WebSocket.
    Monitor {
        /// What is watched.
        description: String,
        /// How long it is watched, in milliseconds.
        timeout_ms: Option<u64>,
        /// The command.
        command: Option<String>,
        /// The hosts that it asks to reach.
        allowed_domains: Option<Vec<String>>,
        /// The socket's `url` and `protocols`.
        ws: Option<Object>,
    }

    /// Reads a file.
    Read {
        /// An absolute path.
        file_path: String,
        /// The first line.
        offset: Option<u64>,
        /// How many lines.
        limit: Option<u64>,
        /// The pages of a PDF.
        pages: Option<String>,
        /// Whether a large file is read whole.
        allow_large: Option<bool>,
    }

    /// Writes a whole file.
    Write {
        /// An absolute path.
        file_path: String,
        /// What it is to hold.
        content: String,
    }

    /// Replaces text in a file.
    Edit {
        /// An absolute path.
        file_path: String,
        /// The text to replace.
        old_string: String,
        /// What replaces it.
        new_string: String,
        /// Whether every occurrence is replaced.
        replace_all: Option<bool>,
    }

    /// Changes a cell of a notebook.
    NotebookEdit {
        /// An absolute path.
        notebook_path: String,
        /// The cell's text.
        new_source: String,
        /// The cell.
        cell_id: Option<String>,
        /// `code` or `markdown`.
        cell_type: Option<String>,
        /// `replace`, `insert` or `delete`.
        edit_mode: Option<String>,
    }

    /// Finds files by name.
    Glob {
        /// The glob.
        pattern: String,
        /// Where to look.
        path: Option<String>,
    }

    /// Searches in files.
    Grep {
        /// The regular expression.
        pattern: String,
        /// Where to look.
        path: Option<String>,
        /// Which files.
        glob: Option<String>,
        /// Which kind of file.
        file_type as "type": Option<String>,
        /// `content`, `files_with_matches` or `count`.
        output_mode: Option<String>,
        /// Lines to show after a match.
        lines_after as "-A": Option<u64>,
        /// Lines to show before a match.
        lines_before as "-B": Option<u64>,
        /// Lines to show on both sides.
        lines_around as "-C": Option<u64>,
        /// The same as `lines_around`.
        context: Option<u64>,
        /// The most results to show.
        head_limit: Option<u64>,
        /// The results to pass over.
        offset: Option<u64>,
        /// Whether case is ignored.
        ignore_case as "-i": Option<bool>,
        /// Whether lines are numbered.
        line_numbers as "-n": Option<bool>,
        /// Whether only the match is shown.
        only_matching as "-o": Option<bool>,
        /// Whether a match can span lines.
        multiline: Option<bool>,
    }

    /// Fetches a page.
    WebFetch {
        /// The page.
        url: String,
        /// What to find in it.
        prompt: String,
        /// Where in the page to start.
        offset: Option<u64>,
    }

    /// Searches the web.
    WebSearch {
        /// The search.
        query: String,
        /// The only sites to include.
        allowed_domains: Option<Vec<String>>,
        /// The sites to leave out.
        blocked_domains: Option<Vec<String>>,
    }

    /// Moves the session into a worktree.
    EnterWorktree {
        /// The name of a new worktree.
        name: Option<String>,
        /// The path of an existing worktree.
        path: Option<String>,
    }

    /// Leaves a worktree.
    ExitWorktree {
        /// `keep` or `remove`.
        action: String,
        /// Whether to remove it despite changes.
        discard_changes: Option<bool>,
    }
}
