//! Finds the script or program that an argument list starts, even behind wrappers and interpreters.

use super::expansion::ExpandedWord;

#[rustfmt::skip]
const BUILT_INS: &[&str] = &[
    ":", ".", "[", "[[", "alias", "break", "cd", "continue", "declare", "echo", "eval", "exit", "export", "false",
    "getopts", "hash", "kill", "let", "local", "popd", "printf", "pushd", "pwd", "read", "readonly", "return", "set",
    "shift", "shopt", "source", "test", "trap", "true", "type", "ulimit", "umask", "unset", "wait",
];
const SHELL_PREFIXES: &[&str] = &["exec", "command", "time"];
const WRAPPERS: &[&str] = &["env", "nohup", "nice", "setsid", "timeout"];
const SHELLS: &[&str] = &["sh", "bash", "dash", "zsh", "ksh"];
#[rustfmt::skip]
const INTERPRETERS: &[&str] = &[
    "python", "py", "node", "ruby", "perl", "php", "pwsh", "powershell", "tsx", "ts-node", "lua", "osascript",
];
/// These programs also take subcommands and task names, so a word counts as a script only if it looks like one.
const RUNNERS: &[&str] = &["uv", "bun", "deno"];
/// These find a program among a project's packages, and start it in the same folder.
#[rustfmt::skip]
const PACKAGE_RUNNERS: &[&[&str]] = &[
    &["npx"], &["bunx"], &["pnpm", "exec"], &["pnpm", "dlx"], &["uv", "run"], &["poetry", "run"], &["pipenv", "run"],
];
/// Options that take the next word, and do not change where a script is looked for.
const VALUED_OPTIONS: &[&str] =
    &["--with", "--python", "--env-file", "--import", "--require", "--loader", "-ExecutionPolicy"];
const EXTENSIONS: &[&str] = &[".sh", ".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".ps1"];
/// Options that take no value, so the next word can still be the script.
#[rustfmt::skip]
const PLAIN_OPTIONS: &[&str] = &[
    "--", "-u", "-B", "-I", "-S", "-q", "-A", "--quiet", "--script", "--no-project", "--no-warnings", "--allow-all",
    "-NoProfile", "-File", "-y", "--yes", "--no-install", "--no-sync", "--frozen", "--offline", "--login", "-l",
    "--experimental-strip-types", "-NonInteractive", "-NoLogo",
];

pub enum Started<'a> {
    Program(&'a ExpandedWord),
    Script {
        field: &'a ExpandedWord,
        interpreter: &'a str,
    },
    /// The argument of `sh -c`, `python -c` or `node -e`.
    Inline {
        code: &'a ExpandedWord,
        interpreter: &'a str,
    },
}

/// Whether the program only exists to start something else.
pub fn is_runner(program: &str) -> bool {
    [WRAPPERS, SHELLS, INTERPRETERS, RUNNERS].iter().any(|names| names.contains(&without_version(program)))
}

/// Whether the program's first operand is usually a script.
pub fn is_interpreter(program: &str) -> bool {
    [SHELLS, INTERPRETERS].iter().any(|names| names.contains(&without_version(program)))
}

/// Whether the program's operands are paths, in which it expands nothing itself.
pub fn takes_plain_paths(program: &str) -> bool {
    ["cd", "mkdir", "touch", "tee", "cat", "rm", "cp", "mv"].contains(&program.rsplit('/').next().unwrap_or_default())
}

pub fn is_shell(program: &str) -> bool {
    SHELLS.contains(&without_version(program))
}

fn without_version(program: &str) -> &str {
    program.trim_end_matches(".exe").trim_end_matches(|character: char| character.is_ascii_digit() || character == '.')
}

/// Everything that a program with these arguments starts, from the outermost wrapper inwards.
pub fn started(mut fields: &[ExpandedWord]) -> Vec<Started<'_>> {
    let mut started = Vec::new();
    while let [program, operands @ ..] = fields {
        let name = program.text.as_str();
        if matches!(name, "." | "source") {
            let script = operands.first().filter(|field| field.text.contains('/'));
            started.extend(script.map(|field| Started::Script { field, interpreter: "." }));
        }
        if BUILT_INS.contains(&name) {
            break;
        }
        if !SHELL_PREFIXES.contains(&name) {
            started.push(Started::Program(program));
            if program.program_name() == "xargs" {
                fields = after_xargs_options(operands);
                continue;
            }
            if !WRAPPERS.contains(&program.program_name()) {
                started.extend(
                    run_by_package_runner(fields).or_else(|| run_by_interpreter(program.program_name(), operands)),
                );
                break;
            }
        }
        let is_setting =
            |field: &&ExpandedWord| field.text.contains('=') || field.text.starts_with(|c: char| c.is_ascii_digit());
        let (settings, rest) = operands.split_at(operands.iter().take_while(is_setting).count());
        let sets_path = settings.iter().any(|field| field.text.starts_with("PATH="));
        if sets_path || rest.first().is_some_and(|field| field.text.starts_with('-')) {
            break;
        }
        fields = rest;
    }
    started
}

/// The command that `xargs` runs. It is empty after an option that is not known.
fn after_xargs_options(mut fields: &[ExpandedWord]) -> &[ExpandedWord] {
    const VALUED: [&str; 5] = ["-I", "-n", "-d", "-P", "-L"];
    while let Some((option, rest)) = fields.split_first().filter(|(first, _)| first.text.starts_with('-')) {
        fields = match option.text.as_str() {
            "-r" | "-0" | "-t" | "--" | "--no-run-if-empty" | "--null" => rest,
            text if VALUED.contains(&text) => rest.get(1..).unwrap_or_default(),
            text if VALUED.iter().any(|valued| text.starts_with(valued)) => rest,
            _ => &[],
        };
    }
    // What `xargs` fills in may be the name of a script.
    let is_filled_in = |field: &ExpandedWord| field.text.contains(['{', '%', '@']) || field.text == "_";
    let has_placeholder = fields.iter().take(2).any(is_filled_in);
    if fields.first().is_some_and(is_filled_in) {
        &[]
    } else if has_placeholder {
        &fields[..1]
    } else {
        fields
    }
}

/// Handles commands such as `npx tsx guard.ts`. The interpreter need not be on `PATH`, so only the script or code that
/// it runs is returned.
fn run_by_package_runner(fields: &[ExpandedWord]) -> Option<Started<'_>> {
    let names = || fields.iter().map(ExpandedWord::program_name);
    let runner = PACKAGE_RUNNERS.iter().find(|words| names().take(words.len()).eq(words.iter().copied()))?;
    let (program, operands) = skip_options(&fields[runner.len()..], |_| false).split_first()?;
    run_by_interpreter(&program.text, operands).filter(|_| !is_shell(&program.text))
}

fn skip_options(mut fields: &[ExpandedWord], is_plain: impl Fn(&str) -> bool) -> &[ExpandedWord] {
    loop {
        fields = match fields {
            [option, _, rest @ ..] if VALUED_OPTIONS.contains(&option.text.as_str()) => rest,
            [option, rest @ ..] if PLAIN_OPTIONS.contains(&option.text.as_str()) || is_plain(&option.text) => rest,
            _ => return fields,
        }
    }
}

fn run_by_interpreter<'a>(interpreter: &'a str, operands: &'a [ExpandedWord]) -> Option<Started<'a>> {
    let family = without_version(interpreter);
    let (is_shell, is_runner) = (SHELLS.contains(&family), RUNNERS.contains(&family));
    if !is_shell && !is_runner && !INTERPRETERS.contains(&family) {
        return None;
    }
    let is_plain = |text: &str| {
        let is_shell_option =
            text.strip_prefix('-').is_some_and(|characters| characters.chars().all(|c| "eux".contains(c)));
        is_shell && is_shell_option || is_runner && text == "run"
    };
    let mut rest = skip_options(operands, is_plain).iter();
    let field = rest.next()?;
    if matches!((family, field.text.as_str()), ("python", "-c") | ("node", "-e")) || is_shell && field.text == "-c" {
        // A login shell has a `PATH` of its own.
        let is_login = operands.iter().any(|field| matches!(field.text.as_str(), "-l" | "--login"));
        return rest.next().filter(|_| !is_login).map(|code| Started::Inline { code, interpreter });
    }
    let has_extension = EXTENSIONS.iter().any(|extension| field.text.ends_with(extension));
    // For these programs a word counts as a script only if it has a known extension. Node adds an extension when there
    // is none, and Windows PowerShell treats any other word as a command.
    let takes_other_words = is_runner || matches!(family, "node" | "tsx" | "ts-node" | "powershell");
    let needs_extension = takes_other_words && !field.is_split;
    if family == "powershell" && field.text.contains([';', '&', '$', '\'']) {
        return None;
    }
    let is_script = !field.text.starts_with('-') && !field.text.contains("://") && (has_extension || !needs_extension);
    is_script.then_some(Started::Script { field, interpreter })
}
